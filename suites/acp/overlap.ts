// Turns that run at the same time: in two sessions of one process, and in one session.

import {
  Agent,
  answerOf,
  BARE_CLIENT,
  type Frame,
  NoAnswer,
  type Session,
  sayTask,
  type Turn,
  toolTask,
} from '../../acp.ts';
import { chunkText, describeError, type RunningTurn, sessionIdOf, writeOperation } from '../../experimental/acp.ts';
import { quietPeriod } from '../../experimental/layer.ts';
import { type Finding, fromFindings, observed, pass, pollUntil, settlesWithin } from '../../layer.ts';
import { cancelReply, holdTurn } from './cancel-scenarios.ts';
import { conversation, requireScriptedModel } from './conversation.ts';
import { bareClient } from './initialization.ts';
import { blockedBy, defineScenario, defineTopic, step, stop } from './layer.ts';
import { unanswered } from './refusal.ts';
import { isPermissionRequest } from './reported-calls.ts';
import { leaksBetweenSessions } from './sessions.ts';
import { occurrences } from './text-comparison.ts';
import { bareTools } from './tool-scenarios.ts';

interface Overlap {
  first: Turn | NoAnswer;
  /** Sent while the model held its reply to the first. */
  second: Turn | NoAnswer;
  /** The end of the model's reply to the first. */
  rest: string;
  /** The session's message text, from the first prompt on. */
  text: string;
}

interface Concurrent {
  /** Turns of one session, by what the other was waiting for meanwhile. */
  beside: Map<string, Turn | NoAnswer>;
  /** A held turn that was let finish after a cancel in the other session. Undefined if cancels do not work at all. */
  bystander: { turn: Turn | NoAnswer; rest: string; cancel: Frame } | undefined;
}

const overlap = defineScenario<{ overlap: Overlap; concurrent: Concurrent }>(
  'overlap',
  'session.concurrent',
  async (context, record) => {
    await requireScriptedModel(context);
    await context.observation(conversation, 'stranger');
    await context.observation(bareClient, 'turn');
    if (await leaksBetweenSessions(context)) throw stop(blockedBy('session.isolated'));
    const write = await context.observationUnless(bareTools, 'write', () => true);
    const asking = write?.turn.permissions.length ? { mode: await context.observation(bareTools, 'mode') } : undefined;
    const cancels = (await context.observationUnless(cancelReply, 'replies', () => true)) !== undefined;

    const one = await Agent.open(context, { client: BARE_CLIENT, shared: true });
    const other = await step('session.new', () => one.agent.newSession());
    if (other.id === one.id) throw stop(blockedBy('session.unique-id'));
    const beside: Concurrent['beside'] = new Map();
    beside.set('the model', await besideHeldReply(one, other));
    const answered = (): boolean => ![...beside.values()].some((turn) => turn instanceof NoAnswer);
    if (asking && answered()) beside.set('permission', await besideQuestion(one, other, asking.mode));
    const bystander = cancels && answered() ? await besideCancel(other, one) : undefined;
    record('concurrent', { beside, bystander });
    if (!answered()) throw stop(blockedBy('session.concurrent'));
    record('overlap', await step('turn.overlap', () => promptInMidTurn(one)));
  },
  { typicalSeconds: 60 },
);

async function besideHeldReply(waiting: Session, other: Session): Promise<Turn | NoAnswer> {
  const { running } = await holdTurn(waiting, false);
  const turn = await answerOf(other.say());
  running.script?.release();
  return afterWaiting(running, turn);
}

async function besideQuestion(waiting: Session, other: Session, mode: string | undefined): Promise<Turn | NoAnswer> {
  const { connection, prepared } = waiting.agent;
  if (mode !== undefined) await waiting.enterMode(mode);
  let allow = (): void => {};
  const allowed = new Promise<'allow'>((resolve) => {
    allow = () => resolve('allow');
  });
  const running = waiting.begin(toolTask(writeOperation(prepared.environment.paths.workspace).intent, () => allowed));
  await Promise.race([connection.frameWhere(isPermissionRequest, running.request.index), running.done]);
  const turn = await answerOf(other.say({ permission: () => allowed }));
  allow();
  return afterWaiting(running, turn);
}

/** The waiting turn began first, so it has run out of time too if the one beside it has. */
async function afterWaiting(waiting: RunningTurn, beside: Turn | NoAnswer): Promise<Turn | NoAnswer> {
  if (!(beside instanceof NoAnswer)) await waiting.done;
  return beside;
}

async function besideCancel(cancelled: Session, other: Session): Promise<Concurrent['bystander']> {
  // The bystander's is the later turn, which an agent with one "current turn" would take the cancel for.
  const doomed = await holdTurn(cancelled, false);
  const { running, rest } = await holdTurn(other, false);
  const cancel = cancelled.cancel();
  const ended = await pollUntil(
    async () => doomed.running.over || running.over,
    other.agent.context.target.timeouts.grace,
  );
  if (ended) await quietPeriod();
  running.script?.release();
  const turn = await answerOf(finishWith(other, running, rest));
  doomed.running.script?.release();
  await answerOf(doomed.running.done);
  return { turn, rest, cancel };
}

/** A reply that trails its response is another check's failure, so it is waited for. */
async function finishWith({ agent }: Session, running: RunningTurn, rest: string): Promise<Turn> {
  const turn = await running.done;
  if (turn.stopReason === 'end_turn')
    await pollUntil(async () => turn.reply.includes(rest), agent.context.target.timeouts.grace);
  return turn;
}

async function promptInMidTurn(session: Session): Promise<Overlap> {
  const { grace } = session.agent.context.target.timeouts;
  const start = performance.now();
  const { running, rest } = await holdTurn(session, false);
  const reachedModelIn = performance.now() - start;
  const task = sayTask(false);
  const later = session.begin(task);
  // Nothing shows that a prompt was queued. Had the turn ended before a slow agent looked at it, no agent could fail.
  await settlesWithin(answerOf(later.done), Math.min(3 * reachedModelIn, grace));
  await quietPeriod();
  running.script?.release();
  const [first, second] = await Promise.all([answerOf(running.done), answerOf(later.done)]);
  const text = (): string => chunkText(session.agent.connection.frames.slice(running.request.index));
  if (!(second instanceof NoAnswer)) {
    const due = second.exchange.error ? rest : task.expected;
    await pollUntil(async () => text().includes(due), grace);
  }
  return { first, second, rest, text: text() };
}

function heldUp([what, turn]: [string, Turn | NoAnswer]): Finding[] {
  const when = `While another session waited for ${what}`;
  if (turn instanceof NoAnswer) return [unanswered(when, turn)];
  const proof = [turn.exchange.request.entry, turn.exchange.response.entry];
  const own = chunkText(
    [...turn.frames, ...turn.lateUpdates].filter((frame) => sessionIdOf(frame) === turn.session.id),
  );
  if (own.includes(turn.task.expected ?? '') && turn.stopReason === 'end_turn') return [];
  const whole = turn.stopReason === 'end_turn' && turn.reply.includes(turn.task.expected ?? '');
  return [{ text: `${when}, a turn ${whole ? "was streamed under the other's id" : turn.shortfall}.`, proof }];
}

function hitByCancel({ turn, rest, cancel }: NonNullable<Concurrent['bystander']>): Finding[] {
  const when = 'After a cancel in another session';
  if (turn instanceof NoAnswer) return [unanswered(when, turn)];
  const own = chunkText(
    [...turn.frames, ...turn.lateUpdates].filter((frame) => sessionIdOf(frame) === turn.session.id),
  );
  if (turn.stopReason === 'end_turn' && own.includes(rest)) return [];
  const text = `${when}, a turn ended with ${turn.ending}${own.includes(rest) ? '' : ', and without its reply'}.`;
  return [{ text, proof: [cancel.entry, turn.exchange.response.entry] }];
}

export const overlapping = defineTopic({
  scenarios: [overlap],
  checks: {
    'session.concurrent': async ({ observation }) => {
      const { beside, bystander } = await observation(overlap, 'concurrent');
      const findings = [...[...beside].flatMap(heldUp), ...(bystander ? hitByCancel(bystander) : [])];
      if (findings.length > 0) return fromFindings(findings, "Keep each session's turn, lock and abort signal apart.");
      const tried = [
        ...[...beside.keys()].map((what) => `waited for ${what}`),
        ...(bystander ? ['was cancelled'] : []),
      ];
      const responses = [...beside.values()].map((turn) => (turn as Turn).exchange.response.entry);
      return pass('One session held up no other.', observed('while the other', tried.join('; ')), ...responses);
    },

    'turn.overlap': async ({ observation }) => {
      const { first, second, rest, text } = await observation(overlap, 'overlap');
      const advice = 'Queue the prompt, merge it into the turn, or refuse it with an error. Answer both prompts.';
      if (first instanceof NoAnswer)
        return fromFindings([unanswered('A prompt that another one followed', first)], advice);
      if (second instanceof NoAnswer) return fromFindings([unanswered('A prompt in mid-turn', second)], advice);
      const proof = [
        second.exchange.request.entry,
        first.exchange.response.entry,
        second.exchange.response.entry,
      ] as const;
      const { error } = second.exchange;
      const times = occurrences(text, second.task.expected ?? '');
      const texts = [
        !error && times === 0 && `A prompt in mid-turn ended with ${second.ending}, and its reply never came.`,
        error && !text.includes(rest) && 'A prompt in mid-turn was refused, and the running turn lost its reply too.',
        !error && first.exchange.error && `A prompt in mid-turn made the running one end with ${first.ending}.`,
      ];
      const findings = texts.flatMap((each) => (each ? [{ text: each, proof: [...proof] }] : []));
      if (findings.length > 0) return fromFindings(findings, advice);
      const how = error
        ? `was refused with ${describeError(error)}`
        : text.includes(rest)
          ? 'got its reply after the first'
          : "took the first one's place";
      return pass(`A prompt in mid-turn ${how}.`, ...proof);
    },
  },
});
