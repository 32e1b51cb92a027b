import { newTask, sayTask } from '../../acp.ts';
import { initAdvice, tlsObstacle, whatWasSeen } from '../../experimental/acp.ts';
import type { ChatTurn, GatewayDriver } from '../../experimental/discord.ts';
import { lacking, NO_REPLY, show, withCause } from '../../experimental/layer.ts';
import {
  type Finding,
  fail,
  fromFindings,
  marker,
  notApplicable,
  observed,
  pass,
  type Recorder,
  type Scenario,
  type ScenarioContext,
  type Verdict,
} from '../../layer.ts';
import { startedWith, watchForAgent } from './agent-processes.ts';
import { type DiscordCheck, defineScenario, defineTopic, stop } from './layer.ts';
import { startScriptedGateway } from './scripted-gateway.ts';
import { deployed } from './start.ts';
import { noteFallback } from './tested-against.ts';

const UNANSWERED = { explainedBy: [...(NO_REPLY.explainedBy ?? []), 'start.stock-command'] };

interface Opening {
  /** The first mention on the gateway that has the target's own agent. With no model, it is not answered. */
  realMention: ChatTurn;
  /** That gateway, once it is known to answer. */
  real: GatewayDriver;
  /** This and the rest stand on the scripted agent if the real one can complete no turn here. */
  mention: ChatTurn;
  /** The threads that the channel had once the mention was dealt with. */
  threads: string[];
  /** The driver, once it is known to answer. */
  working: GatewayDriver;
  /** The variables and arguments of the agent's processes. */
  agentStart: string[];
  second: ChatTurn;
}

/** Waits until the agent has answered `initialize`, or the gateway has finished with the message. */
export function awaitHandshake(turn: ChatTurn): Promise<ChatTurn> {
  const { driver } = turn;
  const isGreeted = (): boolean => driver.log.callsSince(turn.entry, 'initialize').some(({ response }) => response);
  return driver.finish(turn, () => turn.answered || isGreeted(), { waitsForEnd: false });
}

/** Plays the first two messages. Gives the reason, if the real agent turns out to have no model. */
async function converse(driver: GatewayDriver, record: Recorder<Opening>): Promise<Verdict | undefined> {
  const agentProcesses = await watchForAgent(driver);
  const mention = await driver.say();
  if (!driver.agent) record('realMention', mention);
  const missing = withCause(UNANSWERED, mention.unanswered('The mention'));
  const isUncalled = driver.prepared.model?.requests.length === 0 && mention.prompts.length > 0;
  if (missing.length > 0 && !driver.agent && isUncalled) {
    const obstacle = tlsObstacle(driver, mention.entry);
    if (obstacle) return obstacle;
    if (driver.context.adapter.generic) {
      const advice = `${initAdvice(driver.context)} Or run with CANARY_MODEL=live.`;
      return lacking('model', `The agent never called the scripted model.${whatWasSeen(driver)}`, advice);
    }
  }
  record('mention', mention);
  if (!record('threads', driver.chat.threads()).includes(mention.thread)) {
    const text = `The mention started no thread. ${mention.account}`.trim();
    const advice = 'Check the allow-lists, and that the gateway starts a thread on the message.';
    throw stop(fail(text, advice, ...mention.proof.slice(1), mention.entry), 'mention.one-thread');
  }
  if (missing.length > 0)
    throw stop(fromFindings(missing, 'If the `acp` layer passes, look at how the gateway starts the agent.'));
  record('working', driver);
  if (!driver.agent) record('real', driver);
  record('agentStart', await startedWith(driver, await agentProcesses()));
  record('second', await recall(driver, mention));
  return undefined;
}

export const opening: Scenario<Opening> = {
  ...defineScenario<Opening>('conversation', 'mention.one-reply', async (context, record) => {
    const driver = await context.observation(deployed, 'driver');
    const direct = await context.observation(deployed, 'direct');
    let gap = direct.stopped?.gap && direct.stopped;
    if (!driver.prepared.model && context.target.model !== 'live')
      gap ??= lacking('model', 'The adapter knows no way to a scripted model.', 'Run with CANARY_MODEL=live.');
    // In real Discord, each message is a person's work.
    if (gap && !driver.chat.fake) throw stop(gap);
    await driver.run('conversation', async () => {
      if (gap) record('realMention', await awaitHandshake(await driver.send(sayTask(true))));
      else gap = await converse(driver, record);
    });
    if (!gap) return;

    await driver.stop('kill');
    if (driver.settings.scriptedAgent !== false) {
      noteFallback(context, 'conversation');
      const scripted = await startScriptedGateway(context, 'conversation');
      await scripted.run('conversation', async () => void (await converse(scripted, record)));
    }
    // What needs the real agent ends here.
    throw stop(gap);
  }),
  lasting: true,
};

/** Each scenario that takes its turn on the gateway of `opening`. */
export const gatewayScenarios: Scenario<unknown>[] = [];

/** A scenario that has the gateway to itself. It runs only if a plain mention works. */
export function defineGatewayScenario<Observations>(
  name: string,
  owner: DiscordCheck,
  run: (driver: GatewayDriver, record: Recorder<Observations>, context: ScenarioContext) => Promise<void>,
  needs: { scriptedModel?: true; fakeDiscord?: true; realAgent?: true } = {},
): Scenario<Observations> {
  const scenario = defineScenario<Observations>(name, owner, async (context, record) => {
    const { prepared, chat } = await context.observation(deployed, 'driver');
    if (needs.scriptedModel && context.target.model === 'live' && !prepared.model) {
      throw stop(notApplicable('It needs control of the model, which is live.'));
    }
    if (needs.fakeDiscord && !chat.fake) throw stop(notApplicable('It needs control of Discord, which is live.'));
    const driver = await context.observation(opening, needs.realAgent ? 'real' : 'working');
    if (driver.agent) noteFallback(context, name);
    await driver.run(name, () => run(driver, record, context));
  });
  gatewayScenarios.push(scenario as Scenario<unknown>);
  return scenario;
}

/** Asks for the code word of an earlier turn, without naming it. */
export async function recall(driver: GatewayDriver, earlier: ChatTurn): Promise<ChatTurn> {
  const fresh = marker('reply');
  const task = newTask('Using no tool, repeat each code word that I gave you earlier, or say NONE.', [{ say: fresh }]);
  const expected = driver.prepared.model ? fresh : earlier.task.trigger;
  return driver.finish(await driver.send({ ...task, expected }, earlier.thread));
}

/** The findings that a `recall` does not continue the earlier turn. `alsoForgotten` are checks whose failure explains a lost history. */
export function forgetting(earlier: ChatTurn, later: ChatTurn, what: string, alsoForgotten: string[] = []): Finding[] {
  const { proof, sessionId } = later;
  if (sessionId && earlier.sessionId && sessionId !== earlier.sessionId) {
    const text = `${what} went to a new session, ${show(sessionId)}, instead of ${show(earlier.sessionId)}.`;
    return [{ text, proof: [earlier.prompts[0]?.entry, ...proof] }];
  }
  if (!later.answered || !later.script || later.modelSaw(earlier.task.trigger)) return later.unanswered(what);
  const text = `${what} was answered, but its model request does not hold the earlier turn.`;
  return [{ text, proof, cause: { explainedBy: ['turn.second', 'thread.remembers', ...alsoForgotten] } }];
}

export const conversation = defineTopic({
  scenarios: [opening],
  checks: {
    'mention.one-thread': async ({ observation }) => {
      const threads = await observation(opening, 'threads');
      const proof = observed('threads in the channel', threads.join(', ') || 'none');
      if (threads.length <= 1) return pass('The mention started one thread, on that message.', proof);
      return fail(`The mention started ${threads.length} threads.`, 'Start one thread, on the message itself.', proof);
    },

    'mention.one-reply': async ({ observation }) => {
      const { chat } = await observation(opening, 'working');
      const mention = await observation(opening, 'mention');
      const { replies, proof } = mention;
      const findings = mention.repeats('The mention');
      const advice =
        findings.length > 0
          ? 'Check that only one gateway uses the token, and that it handles each event once.'
          : 'Post the answer as one message, in the thread alone, and edit that message as more text comes.';
      if (findings.length === 0 && replies.length > 1) {
        findings.push({ text: `A short answer took ${replies.length} messages: ${mention.shown}.`, proof });
      }
      if (mention.botMessagesIn(chat.channelId).length > 0) {
        findings.push({ text: 'The bot also posted in the channel, outside the thread.', proof });
      }
      if (findings.length === 0) return pass("The model's answer arrived in one message.", ...proof);
      return fromFindings(findings, advice);
    },

    'thread.remembers': async ({ observation }) => {
      const second = await observation(opening, 'second');
      const what = 'The second message';
      const mention = await observation(opening, 'mention');
      const findings = forgetting(mention, second, what);
      const advice =
        second.answered && second.sessionId && second.sessionId === mention.sessionId
          ? 'The gateway sent both messages to one session, so look at the agent. Run the `acp` layer.'
          : "Keep one session for each thread, and send it the thread's messages.";
      if (findings.length > 0) return fromFindings(findings, advice);
      const how = second.script ? 'its model request held the first turn' : 'the answer repeated the first code word';
      return pass(`The second message needed no mention, and ${how}.`, ...second.proof);
    },
  },
});
