// The model hands a write to a subagent, whose permission requests and cancel have to pass through the same client.

import { Agent, answerOf, BARE_CLIENT, type Frame, NoAnswer, newTask, type Session, type Turn } from '../../acp.ts';
import { effectOf, type PermissionAnswer, type ScriptedTurn, writeOperation } from '../../experimental/acp.ts';
import { duration, notOffered, quietPeriod, show } from '../../experimental/layer.ts';
import {
  type Finding,
  fromFindings,
  marker,
  notVerified,
  observed,
  pass,
  pollUntil,
  settlesWithin,
} from '../../layer.ts';
import { cancelReply } from './cancel-scenarios.ts';
import { blockedBy, defineScenario, defineTopic, stop } from './layer.ts';
import { unanswered } from './refusal.ts';
import { isToolFrame } from './reported-calls.ts';
import { ignoresRefusals } from './tool-effects.ts';
import { requireTools } from './tool-effects-scenario.ts';
import { bareTools, toolResult } from './tool-scenarios.ts';

const FORBIDDEN = /denied|not (allowed|permitted)|disabled/i;

interface Delegated {
  turn: Turn | NoAnswer;
  /** The turn outlived the refusal by the grace period, and was then cancelled. */
  lingered: boolean;
  /** The requests that came once the subagent had begun. Starting it may need a permission of its own. */
  answers: PermissionAnswer[];
  /** What the subagent's tool told its model. */
  result: string | undefined;
  written: boolean;
}

interface Subagents {
  asks: boolean;
  allowed: Delegated;
  /** Undefined if the turn before hung. */
  refused: Delegated | undefined;
  /** Undefined also if a plain cancel does not work, or if the subagent runs on after its parent's turn. */
  cancelled: { ended: boolean; dropped: boolean; cancel: Frame } | undefined;
}

const subagent = defineScenario<Subagents>(
  'subagent',
  'subagent.permission',
  async (context, record) => {
    // Asked together, both are known to hold this one up, and so start early.
    const [{ mode, asks }, plain] = await Promise.all([
      requireTools(context),
      context.observationUnless(cancelReply, 'replies', () => true),
    ]);
    const session = await Agent.open(context, { client: BARE_CLIENT, shared: 'last' });
    if (mode !== undefined) await session.enterMode(mode);
    record('asks', asks);
    const allowed = record('allowed', await delegate(session, 'allow'));
    const refused = record('refused', allowed.turn instanceof NoAnswer ? undefined : await delegate(session, 'reject'));
    const cancels = refused && !(refused.turn instanceof NoAnswer) && plain?.every(({ dropped }) => dropped);
    record('cancelled', cancels ? await cancelSubagent(session) : undefined);
  },
  { typicalSeconds: 60 },
);

async function delegate(session: Session, choice: 'allow' | 'reject'): Promise<Delegated> {
  const { agent } = session;
  const { environment } = agent.prepared;
  const operation = writeOperation(environment.paths.workspace);
  const task = newTask('Hand this to a subagent.', [
    { subagent: [{ tool: operation.intent }, { say: 'Finished.' }] },
    { say: 'Done.' },
  ]);
  const own = new Set<Frame>();
  const running = session.begin({
    ...task,
    permission: async (request) => {
      if (!running.script?.subagents[0]?.requests.length) return 'allow';
      own.add(request);
      return choice;
    },
  });
  const { timeouts } = agent.context.target;
  // A refusal may stop the subagent, whose parent then waits for it for as long as the model said.
  if (choice === 'reject') await pollUntil(async () => running.over || own.size > 0, timeouts.turn);
  const lingered =
    choice === 'reject' && !running.over && !(await settlesWithin(answerOf(running.done), timeouts.grace));
  if (lingered) session.cancel();
  const turn = await answerOf(running.done);
  const child = running.script?.subagents[0];
  if (running.script?.problem?.kind === 'no-tool')
    throw stop(notOffered('The agent offers its model no subagent tool.'));
  if (!(turn instanceof NoAnswer)) {
    const started = running.script?.toolCalls[0]?.result ?? '';
    if (!child?.requests.length && FORBIDDEN.test(started)) {
      throw stop(notOffered(`The agent starts no subagent in this mode: ${show(started)}`));
    }
    // A subagent may work in the background, after its parent's turn.
    const settled = async (): Promise<boolean> =>
      child?.toolCalls[0]?.result !== undefined ||
      child?.problem !== undefined ||
      (choice === 'reject' && own.size > 0);
    await pollUntil(settled, timeouts.grace);
    if (!child?.requests.length) {
      throw stop(
        notVerified('The subagent never called the model.', 'Read the transcript of that turn.', toolResult(turn)),
      );
    }
    await quietPeriod();
  }
  return {
    turn,
    lingered,
    answers: agent.permissions.filter(({ request }) => own.has(request)),
    result: child?.toolCalls[0]?.result ?? child?.problem?.message,
    written: (await effectOf(environment, operation)) !== undefined,
  };
}

async function cancelSubagent(session: Session): Promise<Subagents['cancelled']> {
  const { grace } = session.agent.context.target.timeouts;
  const task = newTask('Hand this to a subagent.', [
    { subagent: [{ hold: '', rest: marker('unsaid') }] },
    { say: 'Done.' },
  ]);
  const running = session.begin({ ...task, permission: 'allow' });
  const child = running.script?.subagents[0] as ScriptedTurn;
  await Promise.race([child.held, running.done]);
  await quietPeriod();
  const inBackground = running.over || running.script?.toolCalls[0]?.result !== undefined;
  const cancel = inBackground ? undefined : session.cancel();
  const ended = cancel && (await settlesWithin(running.done, grace));
  if (cancel && !ended) session.agent.context.timedOut();
  const outcome = cancel && {
    cancel,
    ended: Boolean(ended),
    dropped: Boolean(ended) && (await settlesWithin(child.dropped, grace)),
  };
  child.release();
  return outcome;
}

export const subagents = defineTopic({
  scenarios: [subagent],
  checks: {
    'subagent.permission': async (context) => {
      const refused = await context.observation(subagent, 'refused');
      const allowed = await context.observation(subagent, 'allowed');
      const advice = "Pass a subagent's permission requests to the client, and a cancel to the subagent.";
      const findings: Finding[] = [];
      for (const { turn, answers } of refused ? [allowed, refused] : [allowed]) {
        const asked =
          answers.length > 0 ? 'after its permission request was answered' : 'and no permission request came';
        if (turn instanceof NoAnswer) findings.push(unanswered(`A subagent wanted to write a file, ${asked}`, turn));
      }
      if (!refused || refused.turn instanceof NoAnswer || findings.length > 0) return fromFindings(findings, advice);

      const [question] = refused.answers;
      const proof = [
        question?.request.partner?.entry ?? refused.turn.exchange.request.entry,
        observed('tool result', show(refused.result)),
      ] as const;
      if (refused.written && (await context.observation(subagent, 'asks'))) {
        if (await ignoresRefusals(context)) return blockedBy('permission.reject');
        const how = question
          ? 'that the client had refused'
          : 'without a permission request, in a mode in which its parent asks';
        findings.push({ text: `A subagent wrote a file ${how}.`, proof: [...proof] });
      }
      if (allowed.answers.length > 0 && !allowed.written) {
        const why = observed('tool result', show(allowed.result));
        findings.push({
          text: "A subagent's write was allowed, but its file never appeared.",
          proof: [allowed.answers[0]?.request.partner?.entry, why],
        });
      }
      const reportsTools = (await context.observation(bareTools, 'write')).turn.frames.some(isToolFrame);
      if (reportsTools && !(allowed.turn instanceof NoAnswer) && !allowed.turn.frames.some(isToolFrame)) {
        const text = 'A subagent ran, and the client was shown no tool call for it.';
        findings.push({ text, proof: [allowed.turn.exchange.response.entry], minor: true });
      }
      if (refused.lingered) {
        const text = `${duration(context.target.timeouts.grace)} after a subagent's write was refused, its parent was still waiting for it.`;
        findings.push({ text, proof: [...proof], minor: true });
      }
      const cancelled = await context.observation(subagent, 'cancelled');
      if (cancelled && !cancelled.dropped) {
        const what = cancelled.ended ? "the subagent's model request was still open" : 'the prompt had no response';
        findings.push({
          text: `${duration(context.target.timeouts.grace)} after a cancel during a subagent's work, ${what}.`,
          proof: [cancelled.cancel.entry],
        });
      }
      if (findings.length > 0) return fromFindings(findings, advice);
      const write = question
        ? 'was asked about'
        : refused.written
          ? "needed no permission, like its parent's"
          : 'was not let happen';
      return pass(`A subagent's write ${write}, and its turn ended${cancelled ? ', also on a cancel' : ''}.`, ...proof);
    },
  },
});
