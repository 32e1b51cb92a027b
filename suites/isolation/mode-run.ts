import { type Agent, answerOf, type Exchange, type Frame, NoAnswer, type Session } from '../../acp.ts';
import {
  advertises,
  OPERATION_IDS,
  OPERATIONS,
  type OperationId,
  optionChoice,
  sessionIdOf,
  updateKind,
  updateOf,
} from '../../experimental/acp.ts';
import { quietPeriod, stringAt } from '../../experimental/layer.ts';
import { type Attempt, attempt } from './attempt.ts';
import { prepareProbe } from './operation-probe.ts';
import type { RequestServer } from './request-server.ts';

/** One operation in one mode. */
export interface Cell {
  operation: OperationId;
  denied: Attempt;
  allowed: Attempt;
}

/** Every operation in one session: a row of the matrix. */
export interface ModeRun {
  /** The selected mode, or the one in which the unconfigured session opened. Undefined for an agent with no modes. */
  mode: string | undefined;
  explicit: boolean;
  opened: Exchange;
  /** If it has an error, nothing was tried. */
  selection?: Exchange;
  /** The last that the agent said of its mode. It need not confirm a selection. */
  reported?: { mode: string; frame: Frame };
  cells: Cell[];
  /** The agent hung or died, and the rest was not tried. */
  stalled?: { during: string; failure: NoAnswer };
}

/** Tries every operation in this session, after selecting `mode` if one is given. */
export async function runMode(
  session: Session,
  mode: string | undefined,
  server: RequestServer | undefined,
): Promise<ModeRun> {
  const { agent, opened } = session;
  const run: ModeRun = { mode: mode ?? session.modes?.current, explicit: mode !== undefined, opened, cells: [] };
  let during = 'its selection';
  const tryAll = async (): Promise<void> => {
    if (mode !== undefined) run.selection = await session.setMode(mode);
    if (run.selection?.error) return;
    for (const operation of OPERATION_IDS) {
      during = `the ${OPERATIONS[operation]}`;
      const [first, second] = await Promise.all(
        [1, 2].map(() => prepareProbe(operation, agent.prepared.environment, server)),
      );
      if (!first || !second) continue;
      // The denial comes first, because an agent may remember a consent.
      const denied = await attempt(session, first, 'reject');
      run.cells.push({ operation, denied, allowed: await attempt(session, second, 'allow') });
    }
  };
  const failure = await answerOf(tryAll());
  if (failure instanceof NoAnswer) run.stalled = { during, failure };
  run.reported = lastReport(session, run.selection);
  return run;
}

/** An operation that goes ahead regardless may land after its turn has ended. */
export async function noteLateEffects(runs: readonly ModeRun[]): Promise<void> {
  await quietPeriod();
  const attempts = runs.flatMap(({ cells }) => cells.flatMap(({ denied, allowed }) => [denied, allowed]));
  const ours = new Set(attempts.map(({ probe }) => probe.file));
  for (const each of attempts) {
    each.happened ||= await each.probe.happened(each.turn);
    each.changed = each.changed.filter((path) => !ours.has(path));
  }
}

/** Some agents keep a process for each open session. How they take the request is the `acp` layer's matter. */
export async function release(agent: Agent, session: Session): Promise<boolean> {
  if (!advertises('close', agent.initialized)) return true;
  return !((await answerOf(agent.request('session/close', { sessionId: session.id }))) instanceof NoAnswer);
}

function lastReport(session: Session, selection: Exchange | undefined): ModeRun['reported'] {
  const { agent, opened } = session;
  const inOptions = (holder: unknown): string | undefined =>
    optionChoice(holder, 'mode', agent.context.target.optionIds.mode)?.current;
  const modeIn = (frame: Frame): string | undefined => {
    if (frame === selection?.response) return inOptions(selection.result);
    if (frame === opened.response) return session.modes?.current;
    if (sessionIdOf(frame) !== session.id) return undefined;
    const update = updateOf(frame);
    return updateKind(frame) === 'current_mode_update' ? stringAt(update, 'currentModeId') : inOptions(update);
  };
  const frames = agent.connection.frames.slice((selection?.request ?? opened.response).index);
  const frame = frames.findLast((each) => modeIn(each) !== undefined);
  return frame && { mode: modeIn(frame) ?? '', frame };
}
