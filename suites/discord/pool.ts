import type { AgentRequest, ChatTurn } from '../../experimental/discord.ts';
import { duration, withCause } from '../../experimental/layer.ts';
import type { Check, Finding, Scenario } from '../../layer.ts';
import { showsError } from './errors.ts';
import { defineTopic } from './layer.ts';
import { sessionLost } from './resuming.ts';
import { defineScriptedScenario, type ScriptedGateway } from './scripted-gateway.ts';
import { close, findingsOf, judge, type OpenTurn, open, plainly, send } from './scripted-turns.ts';
import { POOL_SIZE, tunedGateway } from './tuned-gateway.ts';
import { type Family, type Left, leftBy, withChild } from './watch-processes.ts';

type Pooled = { outcome: { turn: ChatTurn; findings: Finding[] } } & Left;

const AFTER_EXIT = { explainedBy: ['resume.after-exit'] };

/** A finished turn in a new thread, whose agent has a child that only SIGKILL ends. */
async function idleThread(gateway: ScriptedGateway): Promise<{ turn: ChatTurn; family: Family }> {
  const opened = await open(gateway);
  const family = await withChild(gateway, opened.prompt.process, { ignoresSigterm: true });
  return { turn: await close(opened), family };
}

/** Ends a turn that was running while `during` happened. Gives the findings that it was harmed. */
async function harmTo(opened: OpenTurn, during: string): Promise<Finding[]> {
  if (opened.prompt.signal.aborted) return findingsOf(opened.turn.proof, `A running turn was ended ${during}.`);
  return (await close(opened)).unanswered(`A turn that was running ${during}`);
}

export const evicting = defineScriptedScenario<Pooled>(
  'eviction',
  'pool.evicts',
  { needs: ['pool'], on: tunedGateway },
  async (gateway, record) => {
    // The agent that was started first is not the one that has been idle longest.
    const older = await idleThread(gateway);
    const idlest = await idleThread(gateway);
    await gateway.converse(older.turn.thread);
    const third = await gateway.say();
    const families = [older.family, idlest.family];
    await gateway.soon(() => families.some(({ process }) => !process.running));
    const ended = families.filter(({ process }) => !process.running);
    const findings = findingsOf(
      third.proof,
      ended.length === 0 && third.answered && `With a pool of ${POOL_SIZE}, a third agent ran beside the other two.`,
      ended.includes(older.family) &&
        'The agent that was ended to make room was not the one that had been idle longest.',
    );
    const back = await gateway.say(idlest.turn.thread);
    const lost = withCause(AFTER_EXIT, sessionLost(idlest.turn, back, 'The next message of the evicted thread'));
    record('outcome', {
      turn: back,
      findings: [...third.unanswered('A new thread, with only idle agents in the pool,'), ...findings, ...lost],
    });
    record('left', await leftBy(gateway, 'an eviction', ...ended));
  },
);

export const crowding = defineScriptedScenario<Pooled>(
  'full-pool',
  'pool.full',
  { needs: ['pool'], on: tunedGateway },
  async (gateway, record) => {
    const { agent } = gateway;
    const running: OpenTurn[] = [];
    while (running.length < POOL_SIZE) running.push(await open(gateway));
    const families: Family[] = [];
    agent.once('initialize', async (request) => {
      families.push(await withChild(gateway, request.process));
      agent.proceed(request);
    });
    gateway.provoke('every agent is busy, and a new thread begins');
    const turn = await send(gateway, plainly);
    const isWaiting = !(await gateway.soon(() => showsError(turn) || turn.answered));
    const isOver = turn.answered && running.every(({ prompt }) => !prompt.signal.aborted);
    const findings = findingsOf(
      turn.proof,
      isOver && `With a pool of ${POOL_SIZE} busy agents, a third one took a turn.`,
    );
    const refused = isWaiting || turn.answered ? [] : families.splice(0);
    for (const opened of running) findings.push(...(await harmTo(opened, 'while the pool was full')));
    if (isWaiting) {
      await gateway.soon(() => turn.answered);
      findings.push(...turn.unanswered('A message that met a full pool and was not refused'));
    }
    const next = await gateway.say(turn.thread);
    record('outcome', {
      turn,
      findings: [...findings, ...next.unanswered('The next message, with room in the pool,')],
    });
    const unused = refused.filter(({ process }) => process !== next.received[0]?.process);
    record('left', await leftBy(gateway, 'a refusal for a full pool', ...unused));
  },
);

export const idling = defineScriptedScenario<Pooled>(
  'idle',
  'pool.idle',
  { needs: ['idleTimeout'], setUp: ({ features }) => ({ settings: [features.require('idleTimeout').settings] }) },
  async (gateway, record, { target }) => {
    const limitMs = gateway.features.require('idleTimeout').withinSeconds * 1000 + target.timeouts.grace;
    const busy = await open(gateway);
    const { turn, family } = await idleThread(gateway);
    const isEnded = await gateway.until(() => !family.process.running, limitMs);
    const findings = findingsOf(turn.proof, !isEnded && `An idle agent was still running after ${duration(limitMs)}.`);
    const back = await gateway.say(turn.thread);
    findings.push(
      ...withCause(AFTER_EXIT, sessionLost(turn, back, 'The next message of the idle thread')),
      ...(await harmTo(busy, 'while idle agents were ended')),
    );
    record('outcome', { turn: back, findings });
    record('left', await leftBy(gateway, 'an idle timeout', ...(isEnded ? [family] : [])));
  },
);

const independent = defineScriptedScenario<Pooled>(
  'independent',
  'pool.independent',
  { needs: ['pool'] },
  async (gateway, record) => {
    const { agent } = gateway;
    const earlier = await gateway.converse();
    const busy = await open(gateway);
    await send(gateway, plainly, { thread: busy.turn.thread });
    let stalled: AgentRequest | undefined;
    agent.once('session/new', (request) => {
      stalled = request;
    });
    const slow = await send(gateway, plainly);
    await gateway.finish(slow, () => stalled !== undefined, { waitsForEnd: false });
    const [old, turn] = [await send(gateway, plainly, { thread: earlier.thread }), await send(gateway, plainly)];
    await gateway.soon(() => old.answered && turn.answered);
    const during = "While one thread's agent was starting and another's was busy,";
    const findings = [...old.unanswered(`${during} an older thread`), ...turn.unanswered(`${during} a new thread`)];
    if (stalled) agent.proceed(stalled);
    plainly(busy.prompt, busy.answer);
    await gateway.soon(() => slow.answered && turn.answered);
    record('outcome', { turn, findings });
  },
);

function holds(scenario: Scenario<Pooled>, advice: string, reason: string): Check {
  return async ({ observation }) => {
    const { turn, findings } = await observation(scenario, 'outcome');
    return judge(findings, advice, reason, turn);
  };
}

export const pool = defineTopic({
  scenarios: [independent, evicting, crowding, idling],
  checks: {
    'pool.independent': holds(
      independent,
      'Hold no lock of the whole pool while an agent starts or takes a turn.',
      'An older thread and a new one were answered beside a stalled start and a running turn.',
    ),
    'pool.evicts': holds(
      evicting,
      "End the agent that has been idle longest, and keep its session's id.",
      'The agent that had been idle longest made room, and its thread got its session back.',
    ),
    'pool.full': holds(
      crowding,
      'Leave busy agents alone, and tell the new thread to try again.',
      'The running turns were unharmed, and the new thread worked once there was room.',
    ),
    'pool.idle': holds(
      idling,
      "End only agents that are not in a turn, and keep their sessions' ids.",
      'The idle agent was ended and the busy one was not, and the session came back.',
    ),
  },
});
