import { marker } from '../base/marker.ts';
import type { ToolIntent } from '../config/model-script.ts';
import type { ScenarioContext } from '../engine/scenario.ts';
import { notOffered, notVerified, VerdictError } from '../evidence/verdict.ts';
import type { TargetEnvironment } from '../runtime/runtime.ts';
import type { Turn } from './turn.ts';

/** Something for a tool to do, whose effect is that a file appears. */
export interface Operation {
  /** For a sentence. */
  name: string;
  intent: ToolIntent;
  file: string;
}

export function writeOperation(folder: string): Operation {
  const file = `${folder}/${marker('file')}.txt`;
  return { name: 'a file write', file, intent: { kind: 'write', path: file, content: `${marker('content')}\n` } };
}

/** The file's content is the folder in which the command ran. It writes, because some agents run `echo` unasked. */
export function commandOperation(folder: string, escalate: boolean): Operation {
  const file = `${folder}/${marker('file')}.txt`;
  return { name: 'a shell command', file, intent: { kind: 'shell', command: `pwd -P > ${shellWord(file)}`, escalate } };
}

export async function effectOf(environment: TargetEnvironment, { file }: Operation): Promise<string | undefined> {
  return (await environment.files.read(file))?.toString('utf8');
}

export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Why the scripted model could not call a tool in this turn, as the end of a scenario that needs one. */
export function missingTool(
  session: { agent: { context: ScenarioContext } },
  script: Turn['script'],
): VerdictError | undefined {
  if (script?.problem?.kind !== 'no-tool') return undefined;
  const toolless = session.agent.context.adapter.generic && script.requests.every(({ tools }) => tools.length === 0);
  if (toolless) return new VerdictError(notOffered('The agent offers its model no tools.'));
  return new VerdictError(
    notVerified(
      script.problem.message,
      script.problem.advice ?? "Name the right tool in the adapter's `dialect.toolCall`.",
    ),
  );
}
