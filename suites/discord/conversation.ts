import { newTask } from '../../acp.ts';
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
} from '../../layer.ts';
import { startedWith, watchForAgent } from './agent-processes.ts';
import { type DiscordCheck, defineScenario, defineTopic, stop } from './layer.ts';
import { deployed } from './start.ts';

interface Opening {
  mention: ChatTurn;
  /** The threads that the channel had once the mention was dealt with. */
  threads: string[];
  /** The driver, once it is known to answer. */
  working: GatewayDriver;
  /** The variables and arguments of the agent's processes. */
  agentStart: string[];
  second: ChatTurn;
}

export const opening = defineScenario<Opening>('conversation', 'mention.one-reply', async (context, record) => {
  const driver = await context.observation(deployed, 'driver');
  const direct = await context.observation(deployed, 'direct');
  const { model } = driver.prepared;
  if (direct.stopped?.gap) throw stop(direct.stopped);
  if (!model && context.target.model !== 'live') {
    throw stop(lacking('model', 'The adapter knows no way to a scripted model.', 'Run with CANARY_MODEL=live.'));
  }

  await driver.run('conversation', async () => {
    const agentProcesses = await watchForAgent(driver);
    const mention = record('mention', await driver.say());
    if (!record('threads', driver.chat.threads()).includes(mention.thread)) {
      const text = `The mention started no thread. ${mention.account}`.trim();
      const advice = 'Check the allow-lists, and that the gateway starts a thread on the message.';
      throw stop(fail(text, advice, ...mention.proof.slice(1), mention.entry), 'mention.one-thread');
    }
    const missing = withCause(NO_REPLY, mention.unanswered('The mention'));
    if (missing.length > 0 && context.adapter.generic && model?.requests.length === 0 && mention.prompts.length > 0) {
      throw stop(
        lacking(
          'model',
          'The agent never called the scripted model.',
          'Give it an adapter, or run with CANARY_MODEL=live.',
        ),
      );
    }
    if (missing.length > 0)
      throw stop(fromFindings(missing, 'If the `acp` layer passes, look at how the gateway starts the agent.'));
    record('working', driver);
    record('agentStart', await startedWith(driver, await agentProcesses()));
    record('second', await recall(driver, mention));
  });
});

/** A scenario that has the gateway to itself. It runs only if a plain mention works. */
export function defineGatewayScenario<Observations>(
  name: string,
  owner: DiscordCheck,
  run: (driver: GatewayDriver, record: Recorder<Observations>, context: ScenarioContext) => Promise<void>,
  needs: { scriptedModel?: true; fakeDiscord?: true } = {},
): Scenario<Observations> {
  return defineScenario<Observations>(name, owner, async (context, record) => {
    const { prepared, chat } = await context.observation(deployed, 'driver');
    if (needs.scriptedModel && context.target.model === 'live' && !prepared.model) {
      throw stop(notApplicable('It needs control of the model, which is live.'));
    }
    if (needs.fakeDiscord && !chat.fake) throw stop(notApplicable('It needs control of Discord, which is live.'));
    const driver = await context.observation(opening, 'working');
    await driver.run(name, () => run(driver, record, context));
  });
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
