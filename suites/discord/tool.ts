import { posix } from 'node:path';
import { toolTask } from '../../acp.ts';
import { sandboxCause } from '../../experimental/acp.ts';
import type { ChatTurn } from '../../experimental/discord.ts';
import { at, show, stringAt } from '../../experimental/layer.ts';
import { causedBy, fail, fromFindings, marker, notVerified, observed, pass } from '../../layer.ts';
import { defineGatewayScenario } from './conversation.ts';
import { defineTopic } from './layer.ts';

interface Write {
  write: { turn: ChatTurn; name: string; wanted: string; found: string | undefined };
}

const writing = defineGatewayScenario<Write>(
  'tool',
  'thread.tool',
  async (driver, record) => {
    const { files, paths } = driver.prepared.environment;
    const wanted = marker('content');
    const name = `${marker('file').toLowerCase()}.txt`;
    const path = posix.join(paths.workspace, name);
    const task = toolTask({ kind: 'write', path, content: `${wanted}\n` }, 'allow');
    const expected = marker('reply');
    // What a live model says after its tool call is its own affair.
    const scripted = driver.prepared.model && { expected, steps: [...task.steps.slice(0, 1), { say: expected }] };
    const turn = await driver.finish(await driver.send({ ...task, ...scripted }));
    record('write', { turn, name, wanted, found: (await files.read(path))?.toString() });
  },
  { realAgent: true },
);

/** Whether the answer selects an option of the permission request that allows the tool. */
function allows(request: unknown, answer: unknown): boolean {
  const [options, outcome] = [at(request, 'params', 'options'), at(answer, 'result', 'outcome')];
  if (!Array.isArray(options) || at(outcome, 'outcome') !== 'selected') return false;
  const chosen = options.find((option) => at(option, 'optionId') === at(outcome, 'optionId'));
  return stringAt(chosen, 'kind')?.startsWith('allow') ?? false;
}

export const tool = defineTopic({
  scenarios: [writing],
  checks: {
    'thread.tool': async ({ observation }) => {
      const { turn, name, wanted, found } = await observation(writing, 'write');
      if (turn.script?.problem)
        return notVerified(turn.script.problem.message, "Map the tool in the adapter's `dialect`.");
      const lines = turn.driver.log
        .since(turn.entry)
        .filter(({ entry }) => entry.line < (turn.prompts[0]?.response?.entry.line ?? Infinity));
      const request = lines.find(({ acp }) => stringAt(acp?.message, 'method') === 'session/request_permission');
      const asked = request?.entry;
      const answer = lines.find(
        ({ acp }) =>
          request &&
          acp?.from === 'client' &&
          !at(acp.message, 'method') &&
          at(acp.message, 'id') === at(request.acp?.message, 'id'),
      );
      if (!found?.includes(wanted)) {
        const result = turn.script?.toolCalls[0]?.result;
        const text = [
          `The workspace ${found === undefined ? 'has no' : 'has the wrong content in'} ${name}.`,
          asked ? 'The agent had asked the gateway for permission.' : turn.account,
          result === undefined ? '' : `The tool's result was ${show(result)}.`,
        ];
        const advice =
          "Answer a permission request with `{ outcome: { outcome: 'selected', optionId } }` and an id that it offers.";
        const verdict = fail(
          text.join(' ').trim(),
          asked && !allows(request.acp?.message, answer?.acp?.message) ? advice : "Check the agent's mode and sandbox.",
          asked,
          answer?.entry,
          ...turn.proof,
        );
        const unheard = asked && { explainedBy: ['gateway.request-ids'] };
        return causedBy(sandboxCause(turn.driver.context, turn.script) ?? unheard, verdict);
      }
      if (turn.script ? !turn.answered : turn.replies.length === 0)
        return fromFindings(turn.unanswered('The turn that wrote the file'), 'Post the text that follows a tool call.');
      const approval = asked ? 'after the gateway approved it' : 'and no permission request was seen';
      return pass(`The agent wrote ${name}, ${approval}.`, observed(`workspace/${name}`, found), asked, ...turn.proof);
    },
  },
});
