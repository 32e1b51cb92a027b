import { newTask } from '../../acp.ts';
import type { ChatTurn } from '../../experimental/discord.ts';
import { quietPeriod, stringAt } from '../../experimental/layer.ts';
import { causedBy, type Entry, fail, marker, pass, warn } from '../../layer.ts';
import { killAll, watchForAgent } from './agent-processes.ts';
import { longTask } from './cancel.ts';
import { defineGatewayScenario } from './conversation.ts';
import { defineTopic } from './layer.ts';

const ERROR_REPLY = /⚠|❌|\berror\b|\bfailed\b/iu;
/** How long the start of a held reply gets to reach the gateway. An agent that holds text back never sends it. */
const PARTIAL_MS = 2000;

export function showsError(turn: ChatTurn, text = turn.text): boolean {
  return text.search(turn.driver.adapter.errorReply ?? ERROR_REPLY) >= 0;
}

/** A warning that the agent gave before it died is no notice of its death. */
function addsError(turn: ChatTurn): boolean {
  const said = turn.updates('agent_message_chunk').map((update) => stringAt(update, 'content', 'text') ?? '');
  const lines = said.join('').split('\n');
  return showsError(
    turn,
    lines.reduce((rest, line) => rest.replace(line.trim(), ''), turn.text),
  );
}

const refused = defineGatewayScenario<{ refusal: { turn: ChatTurn; cause: string } }>(
  'provider-error',
  'thread.provider-error',
  async (driver, record) => {
    const cause = marker('cause');
    driver.provoke('the model will answer 400');
    const turn = await driver.send(
      newTask('Say hello.', [{ fail: 400, message: `The request was refused: ${cause}` }]),
    );
    record('refusal', { cause, turn: await driver.finish(turn, () => showsError(turn) || turn.text.includes(cause)) });
    // What the log says of the error a moment later still belongs to this scenario.
    await quietPeriod();
  },
  { scriptedModel: true },
);

const crashing = defineGatewayScenario<{ turn: ChatTurn; kill: Entry }>(
  'agent-crash',
  'thread.agent-crash',
  async (driver, record) => {
    const agentProcesses = await watchForAgent(driver);
    const turn = await driver.send(longTask());
    try {
      await driver.underway(turn);
      if (turn.script) await driver.until(() => turn.updates('agent_message_chunk').length, PARTIAL_MS);
      const pids = await agentProcesses();
      record('kill', driver.provoke("SIGKILL for the thread's agent"));
      await killAll(driver, pids);
      record('turn', await driver.finish(turn, () => addsError(turn)));
      await quietPeriod();
    } finally {
      turn.script?.release();
    }
  },
);

export const errors = defineTopic({
  scenarios: [refused, crashing],
  checks: {
    'thread.provider-error': async ({ observation }) => {
      const { turn, cause } = await observation(refused, 'refusal');
      const { shown, account } = turn;
      const proof = [...turn.proof, turn.script?.lastReply] as const;
      if (!turn.script?.requests.length) {
        return fail(
          `The message never reached the model. The thread shows ${shown}. ${account}`,
          'Read the transcript.',
          ...proof,
        );
      }
      if (turn.text.includes(cause)) return pass("The thread shows the provider's own message.", ...proof);
      if (showsError(turn)) {
        const text = `The thread shows an error without the provider's message: ${shown}. ${account}`;
        const error = turn.prompts[0]?.response?.error;
        const advice =
          error && !JSON.stringify(error).includes(cause)
            ? "The agent's error does not hold that message either. Run the `acp` layer."
            : "Show the error's `data` as well as its `message`.";
        return warn(text, advice, ...proof);
      }
      const text = `The provider answered 400, and the thread shows no error, but ${shown}. ${account}`;
      const response = turn.prompts[0]?.response;
      if (response?.error) return fail(text, "Post the agent's error.", ...proof);
      const advice = response
        ? 'The agent gave the gateway no error to post. Run the `acp` layer.'
        : "Post the agent's error. If the agent gave none, run the `acp` layer.";
      const ofAgent = response && { side: 'agent' as const, explainedBy: ['turn.failure-visible'] };
      return causedBy(ofAgent, fail(text, advice, ...proof));
    },

    'thread.agent-crash': async ({ observation }) => {
      const turn = await observation(crashing, 'turn');
      const proof = [...turn.proof, await observation(crashing, 'kill')] as const;
      if (addsError(turn)) return pass('The thread shows an error.', ...proof);
      const text = `The agent was killed in the middle of a turn, and the thread shows no error, but ${turn.shown}.`;
      return fail(text, "Post an error when the agent's output ends before its response.", ...proof);
    },
  },
});
