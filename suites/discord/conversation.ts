import { newTask } from '../../harness/acp/task.ts';
import { show } from '../../harness/base/json.ts';
import { marker } from '../../harness/base/marker.ts';
import type { Topic } from '../../harness/engine/describe-layer.ts';
import { defineScenario, type Lab, type Recorder, type Scenario } from '../../harness/engine/scenario.ts';
import {
  breach,
  type Finding,
  fail,
  Halt,
  lacking,
  notApplicable,
  observed,
  pass,
} from '../../harness/evidence/verdict.ts';
import { startedWith, watchForAgent } from '../../harness/layers/discord/agent-processes.ts';
import type { ChatTurn } from '../../harness/layers/discord/chat-turn.ts';
import type { Stage } from '../../harness/layers/discord/stage.ts';
import type { DiscordCheck } from './layer.ts';
import { deployed } from './start.ts';

interface Opening {
  mention: ChatTurn;
  /** The threads that the channel had once the mention was dealt with. */
  threads: string[];
  /** The stage, once it is known to answer. */
  working: Stage;
  /** The variables and arguments of the agent's processes. */
  agentStart: string[];
  second: ChatTurn;
}

export const opening = defineScenario<Opening>('conversation', 'mention.one-reply', async (lab, record) => {
  const stage = await lab.seen(deployed, 'stage');
  const direct = await lab.seen(deployed, 'direct');
  const { model } = stage.home;
  if (direct instanceof Halt && direct.verdict.gap) throw direct;
  if (!model && lab.target.model !== 'live') {
    throw new Halt(lacking('model', 'The adapter knows no way to a scripted model.', 'Run with CANARY_MODEL=live.'));
  }

  await stage.play('conversation', async () => {
    const agentProcesses = await watchForAgent(stage);
    const mention = record('mention', await stage.say());
    if (!record('threads', stage.chat.threads()).includes(mention.thread)) {
      const text = `The mention started no thread. ${mention.account}`.trim();
      const advice = 'Check the allow-lists, and that the gateway starts a thread on the message.';
      throw new Halt(fail(text, advice, ...mention.proof.slice(1), mention.entry), 'mention.one-thread');
    }
    const missing = mention.unanswered('The mention');
    if (missing.length > 0 && lab.adapter.generic && model?.requests.length === 0 && mention.prompts.length > 0) {
      throw new Halt(
        lacking(
          'model',
          'The agent never called the scripted model.',
          'Give it an adapter, or run with CANARY_MODEL=live.',
        ),
      );
    }
    if (missing.length > 0)
      throw new Halt(breach(missing, 'If the `acp` layer passes, look at how the gateway starts the agent.'));
    record('working', stage);
    record('agentStart', await startedWith(stage, await agentProcesses()));
    record('second', await recall(stage, mention));
  });
});

/** A scenario that has the gateway to itself. It is played only if a plain mention works. */
export function defineScene<Seen>(
  name: string,
  owner: DiscordCheck,
  play: (stage: Stage, record: Recorder<Seen>, lab: Lab) => Promise<void>,
  needs: { scriptedModel?: true; fakeDiscord?: true } = {},
): Scenario<Seen> {
  return defineScenario<Seen>(name, owner, async (lab, record) => {
    const { home, chat } = await lab.seen(deployed, 'stage');
    if (needs.scriptedModel && lab.target.model === 'live' && !home.model) {
      throw new Halt(notApplicable('It needs control of the model, which is live.'));
    }
    if (needs.fakeDiscord && !chat.fake) throw new Halt(notApplicable('It needs control of Discord, which is live.'));
    const stage = await lab.seen(opening, 'working');
    await stage.play(name, () => play(stage, record, lab));
  });
}

/** Asks for the code word of an earlier turn, without naming it. */
export async function recall(stage: Stage, earlier: ChatTurn): Promise<ChatTurn> {
  const fresh = marker('reply');
  const task = newTask('Using no tool, repeat each code word that I gave you earlier, or say NONE.', [{ say: fresh }]);
  const expected = stage.home.model ? fresh : earlier.task.trigger;
  return stage.finish(await stage.send({ ...task, expected }, earlier.thread));
}

/** The findings that a `recall` does not continue the earlier turn. */
export function forgetting(earlier: ChatTurn, later: ChatTurn, what: string): Finding[] {
  const { proof, sessionId } = later;
  if (sessionId && earlier.sessionId && sessionId !== earlier.sessionId) {
    const text = `${what} went to a new session, ${show(sessionId)}, instead of ${show(earlier.sessionId)}.`;
    return [{ text, proof: [earlier.prompts[0]?.entry, ...proof] }];
  }
  if (!later.answered || !later.script || later.modelSaw(earlier.task.trigger)) return later.unanswered(what);
  return [{ text: `${what} was answered, but its model request does not hold the earlier turn.`, proof }];
}

export const conversation: Topic<DiscordCheck> = {
  scenarios: [opening],
  checks: {
    'mention.one-thread': async ({ seen }) => {
      const threads = await seen(opening, 'threads');
      const proof = observed('threads in the channel', threads.join(', ') || 'none');
      if (threads.length <= 1) return pass('The mention started one thread, on that message.', proof);
      return fail(`The mention started ${threads.length} threads.`, 'Start one thread, on the message itself.', proof);
    },

    'mention.one-reply': async ({ seen }) => {
      const { chat } = await seen(opening, 'working');
      const mention = await seen(opening, 'mention');
      const { replies, proof } = mention;
      const findings = mention.repeats('The mention');
      if (findings.length === 0 && replies.length > 1) {
        findings.push({ text: `A short answer took ${replies.length} messages: ${mention.shown}.`, proof });
      }
      if (mention.botMessagesIn(chat.channelId).length > 0) {
        findings.push({ text: 'The bot also posted in the channel, outside the thread.', proof });
      }
      if (findings.length === 0) return pass("The model's answer arrived in one message.", ...proof);
      return breach(findings, 'Check that only one gateway uses the token, and that it handles each event once.');
    },

    'thread.remembers': async ({ seen }) => {
      const second = await seen(opening, 'second');
      const what = 'The second message';
      const findings = forgetting(await seen(opening, 'mention'), second, what);
      if (findings.length > 0)
        return breach(findings, "Keep one session for each thread, and send it the thread's messages.");
      const how = second.script ? 'its model request held the first turn' : 'the answer repeated the first code word';
      return pass(`The second message needed no mention, and ${how}.`, ...second.proof);
    },
  },
};
