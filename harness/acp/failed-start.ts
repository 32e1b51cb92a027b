// Explains the failure of a process that has opened no session yet. An agent that allows one instance, by a lock or
// a fixed port, fails there only because the canary runs several copies at once.
import type { ScenarioContext } from '../engine/scenario.ts';
import { CAUSES } from '../evidence/causes.ts';
import { causedBy, type Verdict, VerdictError } from '../evidence/verdict.ts';
import type { Connection } from './connection.ts';
import type { Frame } from './frame.ts';

const SOUNDS_TAKEN = /\block(ed|file)?\b|already (running|in use)|EADDRINUSE|EEXIST|another (instance|process|copy)/i;
const ONE_AT_A_TIME =
  'If it allows only one instance, as with a lock file or a fixed port, set `concurrency: 1` on the target, and run several layers with `--maxWorkers 1`.';

/** By the notes of a layer's run on a target, which all its scenarios share. */
const copies = new WeakMap<object, Connection[]>();
/** The processes that had another beside them, and those that took the place of an earlier one of their scenario. */
const crowded = new WeakSet<Connection>();
const restarted = new WeakSet<Connection>();

export function noteStart({ notes }: ScenarioContext, connection: Connection, isRestart: boolean): void {
  const running = (copies.get(notes) ?? []).filter(({ alive, process }) => alive && process !== connection.process);
  copies.set(notes, [...running, connection]);
  // Copies that start together race for a lock, so the earlier one may be the one that loses.
  if (running.length > 0) for (const each of [...running, connection]) crowded.add(each);
  if (isRestart) restarted.add(connection);
}

/** The verdict with what the other copies may have to do with it. It is unchanged once a session has been opened. */
export function explainFailedStart(
  connection: Connection,
  method: string,
  verdict: Verdict,
  isAnswered = false,
): Verdict {
  if (!['initialize', 'session/new'].includes(method) || connection.frames.some(opensSession)) return verdict;
  const soundsTaken = SOUNDS_TAKEN.test(`${verdict.reason} ${connection.stderr.tail()?.text ?? ''}`);
  // An error in the agent's own words says more than a guess does.
  if (isAnswered && !soundsTaken) return verdict;
  const hints = [
    crowded.has(connection) && 'Other copies of the agent were running.',
    // The holder of the lock may be a copy in another layer, which this worker cannot see.
    (crowded.has(connection) || (soundsTaken && !restarted.has(connection))) && ONE_AT_A_TIME,
    soundsTaken && restarted.has(connection) && 'This was a restart, so the last process may have left a lock behind.',
  ];
  return { ...verdict, advice: [verdict.advice, ...hints].filter(Boolean).join(' ') };
}

/** For a scenario that starts the agent in an unusual way, which `how` tells. If the usual way fails too, that is the one cause. */
export async function unusualStart<T>(how: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof VerdictError) || !error.failed) throw error;
    const cause = { explainedBy: [CAUSES.noStart.key, CAUSES.noSession.key] };
    throw new VerdictError(
      causedBy(cause, { ...error.verdict, advice: `${how} ${error.verdict.advice}` }),
      error.owner,
    );
  }
}

function opensSession({ kind, partner, message }: Frame): boolean {
  return kind === 'response' && partner?.message.method !== 'initialize' && !message.error;
}
