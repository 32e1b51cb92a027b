import { joinWords } from '../../base/shell-words.ts';
import { isConclusive } from '../../engine/run-command.ts';
import { excerpt } from '../../evidence/excerpt.ts';
import { runToEnd } from '../../runtime/run-to-end.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import { type Explanation, explainFailure } from './explain-failure.ts';
import type { SandboxFacts } from './sandbox-facts.ts';
import { type SandboxTrial, trySandbox } from './try-sandbox.ts';

const LIMIT_MS = 20_000;
const MAX_OUTPUT = 16 * 1024;

/** A sandbox that starts has a cause and a fix only if it can have no /proc of its own, which some agents need. */
export interface SandboxDiagnosis extends Partial<Explanation> {
  /** Undefined if that cannot be told. */
  starts: boolean | undefined;
  text: string;
  facts: SandboxFacts;
}

/** Whether a sandbox can start in this environment, and if not, why and what to do. Nothing in it is redacted. */
export async function diagnoseSandbox(
  environment: TargetEnvironment,
  { pod, limitMs = LIMIT_MS }: { pod: boolean; limitMs?: number },
): Promise<SandboxDiagnosis> {
  const tried = await trySandbox(async (command) => {
    const { code, merged } = await runToEnd(environment, command, { limitMs, limitBytes: MAX_OUTPUT });
    return { commandLine: joinWords(command), code, output: String(merged).trim() };
  });
  return diagnose(tried, pod);
}

export function diagnose({ facts, trial }: SandboxTrial, pod: boolean): SandboxDiagnosis {
  if (!trial) {
    return {
      starts: undefined,
      text: 'There is neither `bwrap` nor `unshare` to try a sandbox with.',
      fix: `Install the package bubblewrap ${pod ? 'in the image' : 'on this machine'}.`,
      facts,
    };
  }
  const { program, basic, withProc } = trial;
  if (!isConclusive(basic)) {
    const outcome = basic.code === null ? 'did not finish' : 'could not be run';
    return {
      starts: undefined,
      text: `\`${program}\` ${outcome}.`,
      fix: `Try \`${basic.commandLine}\` by hand.`,
      facts,
    };
  }
  if (basic.code !== 0) {
    const explanation = explainFailure([basic.output], facts, pod);
    const error = excerpt(basic.output) || `${program} exited ${basic.code}`;
    return { ...explanation, starts: false, text: `${explanation.text} The error: ${error}`, facts };
  }
  const started = `A sandbox starts with \`${program}\`.`;
  const limit = withProc?.code ? explainFailure([withProc.output], facts, pod) : undefined;
  if (!limit) return { starts: true, text: started, facts };
  const text = `${started} It cannot mount its own /proc, which Codex does without and other agents may need. ${limit.text}`;
  return { ...limit, starts: true, text, facts };
}
