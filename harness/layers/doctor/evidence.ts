import { isObject } from '../../base/json.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { EvidenceProblem, FileEvidence } from './report-schema.ts';

export const EVIDENCE_PATH = '.runtime-canary/canary.json';

export function evidenceFor(token: string): string {
  return JSON.stringify({ token });
}

/** CLIs echo it, so it must hold no words that the classifier would take for an error. */
export function promptFor(token: string): string {
  return (
    `Use your file tools now to create the file ${EVIDENCE_PATH} in the working directory, with exactly this content: ` +
    `${evidenceFor(token)} Create and change nothing else. If a tool does not succeed, reply with its exact message.`
  );
}

/** Reads the workspace itself. `before` is its snapshot from before the task. */
export async function readEvidence(
  environment: TargetEnvironment,
  token: string,
  before: Record<string, string>,
): Promise<FileEvidence> {
  const result = (problem: EvidenceProblem | null, observed = true, tokenMatched = true): FileEvidence => ({
    path: EVIDENCE_PATH,
    observed,
    tokenMatched,
    problem,
  });
  const bytes = await environment.files.read(`${environment.paths.workspace}/${EVIDENCE_PATH}`);
  if (!bytes) return result('missing', false, false);
  const content = parse(bytes);
  if (content === undefined) return result('not-json', false, false);
  if (!isObject(content) || content.token !== token) return result('wrong-token', true, false);
  if (Object.keys(content).length > 1) return result('extra-fields');

  const made = Object.keys(await environment.files.snapshot(environment.paths.workspace)).filter(
    (path) => !(path in before),
  );
  // CLIs and their plugins keep state in hidden files of the workspace, which is no doing of the model.
  const isState = (path: string): boolean => /^\.(?!runtime-canary\/)/.test(path);
  return result(made.some((path) => path !== EVIDENCE_PATH && !isState(path)) ? 'extra-files' : null);
}

/** PowerShell writes a byte order mark, and its older versions UTF-16. */
function parse(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes));
  } catch {
    return undefined;
  }
}
