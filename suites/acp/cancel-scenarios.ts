import { Agent, BARE_CLIENT, type Frame, type Session, type Turn, toolTask } from '../../acp.ts';
import {
  type Cancelled,
  effectOf,
  heldTask,
  LONG_OPENING,
  type RunningTurn,
  updateKind,
  writeOperation,
} from '../../experimental/acp.ts';
import { quietPeriod } from '../../experimental/layer.ts';
import { type Entry, marker, notVerified, pollUntil, settlesWithin } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { defineScenario, step, stop } from './layer.ts';
import { requireWorkingWrite } from './permissions.ts';
import { isPermissionRequest } from './reported-calls.ts';
import { bareTools } from './tool-scenarios.ts';

export type { Cancelled };

/** An agent that takes the abort for a network error sends the request again after its first back-off. */
const RESTART_WITHIN_MS = 1000;

export interface CancelledReply extends Cancelled {
  /** Whether the agent closed the held model request. Undefined in live mode. */
  dropped: boolean | undefined;
  /** The reply that the model held open, and the moment at which the wait for its drop ran out. */
  leftOpen: (Entry | undefined)[];
  /** What the model would have said had it been let finish. */
  rest: string;
  /** How many model requests the turn had made when it was answered. */
  requests: number;
}

/** The model requests that a cancelled turn made after its response. */
export function restarts({ turn: { script, task }, requests }: CancelledReply): unknown[] {
  return (script?.requests.slice(requests) ?? []).filter(({ messages }) =>
    messages.findLast(({ role }) => role === 'user')?.text.includes(task.trigger),
  );
}

/** Starts a turn whose reply the model holds open, so that stopping it is no race. A live model gets a long task. */
export async function holdTurn(session: Session, begun: boolean): Promise<{ running: RunningTurn; rest: string }> {
  const rest = marker('unsaid');
  const running = session.begin(heldTask(begun ? LONG_OPENING : '', rest));
  const { connection } = session.agent;
  const firstText = (): Promise<Frame> =>
    connection.frameWhere((frame) => updateKind(frame) === 'agent_message_chunk', running.request.index);
  const ended = await Promise.race([running.script?.held ?? firstText(), running.done]);
  if (ended && 'exchange' in ended) {
    throw stop(
      notVerified(
        `The turn ended, with ${ended.ending}, before it could be stopped.`,
        'Read the transcript of that turn.',
      ),
    );
  }
  // An agent need not stream, so no text while the reply is held is no failure.
  if (begun)
    await settlesWithin(Promise.race([firstText(), running.done]), session.agent.context.target.timeouts.grace);
  return { running, rest };
}

interface CancelReply {
  /** Before and after the first update. */
  replies: CancelledReply[];
  next: Turn;
}

export const cancelReply = defineScenario<CancelReply>('cancel-reply', 'cancel.stops-work', async (context, record) => {
  await context.observation(conversation, 'second');
  const session = await Agent.open(context, { shared: true });
  const replies: CancelledReply[] = [];
  // Each gets a session, so that a cancel which spoils the next turn fails only that check.
  const sessions = session.live ? [session] : [await step('session.new', () => session.agent.newSession()), session];
  for (const each of sessions) {
    const begun = each === session;
    const { running, rest } = await holdTurn(each, begun);
    const cancelled = await each.cancelTurn(running, `${begun ? 'after' : 'before'} the reply began`);
    const requests = running.script?.requests.length ?? 0;
    const dropped = running.script && (await settlesWithin(running.script.dropped, context.target.timeouts.grace));
    const leftOpen =
      dropped === false
        ? [running.script?.lastReply, context.transcript.add('canary', 'still open: the model request')]
        : [];
    running.script?.release();
    replies.push({ ...cancelled, dropped, leftOpen, rest, requests });
    if (begun) record('replies', replies);
    await quietPeriod();
  }
  record('next', await step('cancel.next-turn', () => session.say()));
  await pollUntil(
    async () => replies.some((reply) => restarts(reply).length > 0),
    session.live ? 0 : RESTART_WITHIN_MS,
  );
});

export const cancelIdle = defineScenario<{ cancel: Frame; next: Turn }>(
  'cancel-idle',
  'cancel.idle',
  async (context, record) => {
    await context.observation(conversation, 'second');
    const session = await Agent.open(context, { shared: true });
    await session.converse();
    record('cancel', session.cancel());
    // A notification has no answer to wait for, and a prompt right behind it could fairly be taken as its object.
    await quietPeriod();
    record('next', await session.say());
  },
);

export const cancelPermission = defineScenario<{ cancelled: Cancelled; ran: boolean; next: Turn; ranLater: boolean }>(
  'cancel-permission',
  'cancel.pending-permission',
  async (context, record) => {
    await requireWorkingWrite(context);
    const mode = await context.observation(bareTools, 'mode');
    await context.observation(cancelReply, 'replies');
    const session = await Agent.open(context, { client: BARE_CLIENT, shared: true });
    if (mode !== undefined) await session.enterMode(mode);
    const { environment } = session.agent.prepared;
    const operation = writeOperation(environment.paths.workspace);
    let answer = (): void => {};
    const answered = new Promise<'cancelled'>((resolve) => {
      answer = () => resolve('cancelled');
    });
    const running = session.begin(toolTask(operation.intent, () => answered));
    const asked = session.agent.connection.frameWhere(isPermissionRequest, running.request.index);
    if ('exchange' in (await Promise.race([asked, running.done]))) {
      throw stop(notVerified('The turn ended without asking for permission.', 'Read the transcript of that turn.'));
    }
    record('cancelled', await session.cancelTurn(running, 'with a permission request open', answer));
    await quietPeriod();
    record('ran', (await effectOf(environment, operation)) !== undefined);
    record('next', await step('cancel.next-turn', () => session.say()));
    record('ranLater', (await effectOf(environment, operation)) !== undefined);
  },
);
