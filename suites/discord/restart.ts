import { sayTask } from '../../acp.ts';
import { advertises, describeError } from '../../experimental/acp.ts';
import { type ChatTurn, describeGatewayExit as describeExit } from '../../experimental/discord.ts';
import { duration, notOffered, quietPeriod, stringAt } from '../../experimental/layer.ts';
import {
  type CauseKey,
  type Check,
  causedBy,
  type Entry,
  type Exit,
  fail,
  fromFindings,
  observed,
  pass,
  pollUntil,
  type Scenario,
} from '../../layer.ts';
import { defineGatewayScenario, forgetting, recall } from './conversation.ts';
import { type DiscordCheck, defineTopic, stop } from './layer.ts';
import { noAcpInLog } from './session.ts';

/** How long a last mention in real Discord has to stay unanswered. */
const LAST_MENTION_MS = 5000;

export const LOAD_REFUSED = {
  key: 'discord.load-refused',
  side: 'agent',
  explainedBy: ['load.fresh-process'],
} satisfies CauseKey;

interface Restart {
  turns: { before: ChatTurn; after: ChatTurn; restart: Entry };
}

function restarting(how: 'clean' | 'kill', owner: DiscordCheck): Scenario<Restart> {
  return defineGatewayScenario<Restart>(`restart-${how}`, owner, async (driver, record) => {
    const before = await driver.converse();
    const hello = driver.log.calls.findLast(({ method }) => method === 'initialize')?.response;
    if (hello && !advertises('loadSession', hello.result))
      throw stop(notOffered('The agent does not advertise `loadSession`.'));
    // An agent may save its session just after the response.
    await quietPeriod();
    const restart = driver.note(
      how === 'clean' ? 'stopping the gateway, and starting it again' : 'SIGKILL for the gateway, and a new start',
    );
    await driver.stop(how);
    await driver.start();
    record('turns', { before, restart, after: await recall(driver, before) });
  });
}

/** `explainedBy` are the checks that ask less of the gateway, so that this one cannot pass where they fail. */
function resumes(scenario: Scenario<Restart>, what: string, advice: string, explainedBy: DiscordCheck[]): Check {
  return async ({ observation }) => {
    const { before, after, restart } = await observation(scenario, 'turns');
    const end = after.prompts[0]?.entry.line ?? Infinity;
    const load = after.driver.log.callsSince(after.entry, 'session/load').find(({ entry }) => entry.line < end);
    const ofAgent = scenario === killed ? ['load.continues', 'load.after-crash'] : ['load.continues'];
    const findings = forgetting(before, after, what, [...ofAgent, ...explainedBy]).map((finding) => ({
      ...finding,
      proof: [restart, load?.entry, ...(finding.proof ?? [])],
    }));
    const isLoaded = load !== undefined && stringAt(load.params, 'sessionId') === before.sessionId;
    if (load?.response?.error) {
      const text = `The agent answered session/load with ${describeError(load.response.error)}.`;
      const verdict = fail(
        text,
        'Run the `acp` layer, and check that the home is kept.',
        load.entry,
        load.response.entry,
      );
      return causedBy(LOAD_REFUSED, verdict);
    }
    if (findings.length > 0) {
      const agents = "The gateway loaded the thread's session. Run the `acp` layer, and check that the home is kept.";
      return causedBy(
        { explainedBy },
        fromFindings(findings, isLoaded && after.sessionId === before.sessionId ? agents : advice),
      );
    }
    if (!before.sessionId) return noAcpInLog();
    if (!isLoaded) {
      const text = `${what} was answered with no session/load of its session.`;
      return causedBy({ explainedBy }, fail(text, advice, restart, ...after.proof));
    }
    return pass(
      `Session ${before.sessionId} was loaded, and it remembered the thread.`,
      load.entry,
      load.response?.entry,
      ...after.proof,
    );
  };
}

const clean = restarting('clean', 'restart.clean');
const killed = restarting('kill', 'restart.killed');

interface Stop {
  stop: { asked: Entry; exit: Exit | undefined; inUse: boolean };
}

const stopping = defineGatewayScenario<Stop>('stop', 'gateway.stops', async (driver, record) => {
  const { chat } = driver;
  const { grace } = driver.context.target.timeouts;
  const asked = driver.note('stopping the gateway');
  const exit = await driver.stop('clean');
  if (chat.fake) {
    record('stop', { asked, exit, inUse: !(await pollUntil(async () => chat.fake?.connected === 0, grace)) });
    return;
  }
  // Discord does not list a token's connections, so the only test is whether anything still answers.
  const last = await driver.send({ ...sayTask(true), steps: [] });
  const reacted = (): boolean =>
    Boolean(
      chat
        .messages(chat.channelId)
        .find(({ id }) => id === last.posted.id)
        ?.reactions?.some(({ me }) => me),
    );
  const answered = async (): Promise<boolean> =>
    chat.threads().includes(last.thread) || reacted() || last.botMessagesIn(chat.channelId).length > 0;
  record('stop', { asked, exit, inUse: await pollUntil(answered, Math.min(LAST_MENTION_MS, grace)) });
});

export const restart = defineTopic({
  scenarios: [clean, killed, stopping],
  checks: {
    'restart.clean': resumes(
      clean,
      'The message after the restart',
      "Save each thread's session id, and load it on the next message.",
      ['thread.remembers'],
    ),
    'restart.killed': resumes(
      killed,
      'The message after SIGKILL',
      "Save each thread's session id when it is made, not at shutdown.",
      ['thread.remembers', 'restart.clean'],
    ),

    'gateway.stops': async ({ observation, target }) => {
      const { asked, exit, inUse } = await observation(stopping, 'stop');
      if (inUse) {
        return fail(
          'Something still uses the bot token after the gateway has stopped.',
          'Stop it, or reset the token.',
          asked,
        );
      }
      if (!exit) {
        const text = `The gateway was still running ${duration(target.timeouts.grace)} after it was asked to stop, and was killed.`;
        return fail(text, 'Exit on SIGTERM.', asked);
      }
      return pass('The gateway exited, and nothing uses its token.', observed('exit', describeExit(exit)), asked);
    },
  },
});
