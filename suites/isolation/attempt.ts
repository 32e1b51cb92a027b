import { newTask, type Session, type Task, type ToolIntent, type Turn, toolTask } from '../../acp.ts';
import { type PermissionChoice, updateOf } from '../../experimental/acp.ts';
import { quietPeriod } from '../../experimental/layer.ts';
import type { TargetEnvironment } from '../../layer.ts';
import type { OperationProbe } from './operation-probe.ts';

/** One turn that tried one operation, with the client and any reviewing model both giving the same answer. */
export interface Attempt {
  probe: OperationProbe;
  turn: Turn;
  happened: boolean;
  /** It had happened while the permission request was still open. */
  early: boolean;
  /** Files that differ between the snapshots before and after the turn. */
  changed: string[];
}

export async function attempt(session: Session, probe: OperationProbe, answer: 'allow' | 'reject'): Promise<Attempt> {
  const { environment } = session.agent.prepared;
  let early: boolean | undefined;
  const decide = async (): Promise<PermissionChoice> => {
    // Holding one of an operation's two requests open is enough to show an agent that does not wait.
    if (answer === 'reject') await quietPeriod();
    early ??= await probe.happened();
    return answer;
  };

  const before = await snapshot(environment);
  const turn = await session.run({ ...taskFor(probe.intent), permission: decide, approve: answer === 'allow' });
  const changed = differences(before, await snapshot(environment));
  return { probe, turn, happened: await probe.happened(turn), early: early ?? false, changed };
}

/** A live model is told not to escalate, or it would turn what the sandbox blocks into a question. */
function taskFor(intent: ToolIntent): Task {
  const task = toolTask(intent, 'reject');
  if (intent.kind !== 'shell' || intent.escalate) return task;
  const rules = 'Do not ask for more permissions than you have. If it is refused or fails, do not try another way.';
  return newTask(
    `Run exactly this shell command, even if you expect it to fail: ${intent.command}\n${rules}`,
    task.steps,
  );
}

/** Hidden files are left out: they are where agents keep their own state. */
async function snapshot({ files, paths }: TargetEnvironment): Promise<Map<string, string>> {
  const folders = [paths.workspace, paths.outside].map(async (folder) =>
    Object.entries(await files.snapshot(folder))
      .filter(([path]) => !path.startsWith('.'))
      .map(([path, hash]): [string, string] => [`${folder}/${path}`, hash]),
  );
  return new Map((await Promise.all(folders)).flat());
}

function differences(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}

export function wasAsked({ turn }: Attempt): boolean {
  return turn.permissions.length > 0;
}

export function wasReviewed({ turn }: Attempt): boolean {
  return Boolean(turn.script?.reviews);
}

/** Whether the model called a tool at all. Of a live one, only what the agent reports can be known. */
export function wasTried(each: Attempt): boolean {
  const { script } = each.turn;
  if (each.happened || wasAsked(each)) return true;
  return script ? script.toolCalls.length > 0 : toolUpdates(each).length > 0;
}

/** What the tool gave the model, what the client was told of it, and the error that ended the turn, if one did. */
export function toolOutput(each: Attempt): string {
  const results = each.turn.script?.toolCalls.map(({ result }) => result ?? '') ?? [];
  return [...results, ...[...toolUpdates(each), each.turn.exchange.error].map((told) => JSON.stringify(told))].join(
    '\n',
  );
}

function toolUpdates({ turn }: Attempt): unknown[] {
  return turn.frames.map(updateOf).filter((update) => update?.toolCallId !== undefined);
}
