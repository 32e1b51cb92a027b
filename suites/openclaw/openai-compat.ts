// With the scripted model, this proves the plumbing only. Whether a model obeys is measured in compat-rates.ts.
import { isDeepStrictEqual } from 'node:util';
import { at, show } from '../../experimental/layer.ts';
import { parseFrame, type TaskRun } from '../../experimental/openclaw.ts';
import { type Check, type Finding, fail, fromFindings, observed, pass, type Scenario } from '../../layer.ts';
import { type Agents, backendDriverFor, callsIn, Exchange } from './compat-exchange.ts';
import { blockedBy, defineScenario, defineTopic, step } from './layer.ts';
import { FOREIGN_TEXT, requireCompleted, requireScriptedModel } from './tasks.ts';

type Turns = Scenario<{ exchange: Exchange; first: TaskRun; second: TaskRun }>;

function turns(agents: Agents): Turns {
  return defineScenario(`compat-${agents}`, `compat.${agents}.call`, async (context, record) => {
    // A live run needs the first turn with two agents, to see where it is routed.
    if (agents === 'one-agent') requireScriptedModel(context);
    const exchange = record('exchange', new Exchange(await backendDriverFor(context, agents)));
    const first = record('first', await exchange.ask());
    requireScriptedModel(context);
    requireCompleted(first);
    const second = await step(`compat.${agents}.answer`, () => exchange.bringResult(first));
    record('second', second);
  });
}

const oneAgent = turns('one-agent');
export const twoAgents = turns('two-agents');

/** Each part's words have to be in the text of one message. */
function missingFrom(run: TaskRun, parts: Record<string, string | string[]>): Finding[] {
  const proof = [run.sent?.entry, observed('model request', run.prompt.slice(0, 600))];
  const messages = run.turn?.requests[0]?.messages ?? [];
  return Object.entries(parts).flatMap(([what, words]) =>
    messages.some(({ text }) => [words].flat().every((word) => text.includes(word)))
      ? []
      : [{ text: `${what} did not reach the model.`, proof, cause: { key: 'openclaw.extension-lost' } }],
  );
}

const evaluateCall =
  (scenario: Turns): Check =>
  async (context) => {
    requireScriptedModel(context);
    const [run, { words, call }] = await Promise.all([
      context.observation(scenario, 'first'),
      context.observation(scenario, 'exchange'),
    ]);
    requireCompleted(run);
    const findings = missingFrom(run, {
      'The system prompt': words.system,
      'The function': words.function,
      "The function's parameters": words.parameter,
      // The gateway's own prompt may have the word too.
      'The `tool_calls` contract': [words.function, 'tool_calls'],
    });
    const proof = run.artifacts[0]?.entry ?? run.proof;
    const [received, ...more] = callsIn(run);
    const given = at(received, 'function', 'arguments');
    // OpenAI's own format has the arguments as a string.
    const called = {
      name: at(received, 'function', 'name'),
      arguments: typeof given === 'string' ? parseFrame(given) : given,
    };
    if (more.length > 0 || at(received, 'id') !== call.id || !isDeepStrictEqual(called, call.function)) {
      findings.push({
        text: received
          ? `The calls came as ${show(callsIn(run))}. The model had made ${show([call])}.`
          : 'The envelope did not come as a data part.',
        proof: [proof],
        cause: { key: 'openclaw.envelope-not-lifted' },
      });
    } else if (run.text.includes(call.id))
      findings.push({
        text: 'The envelope came as text too.',
        proof: [proof, run.proof],
        cause: { key: 'openclaw.envelope-as-text' },
      });
    if (findings.length === 0)
      return pass('The function reached the model, and its envelope came back as data.', proof);
    return fromFindings(
      findings,
      'Fold the extension into the message and lift the envelope out, or list `openai-compat` under `openclaw.without`.',
    );
  };

const evaluateAnswer =
  (scenario: Turns): Check =>
  async (context) => {
    requireScriptedModel(context);
    const [run, { words, answer }] = await Promise.all([
      context.observation(scenario, 'second'),
      context.observation(scenario, 'exchange'),
    ]);
    requireCompleted(run);
    const findings = missingFrom(run, { "The function's result": words.result });
    if (!run.text.includes(answer) || run.textBesides(answer) || callsIn(run).length > 0) {
      findings.push({
        text: "The model's answer did not come as text alone.",
        cause: { key: 'openclaw.answer-not-text', explainedBy: [FOREIGN_TEXT] },
        proof: [run.artifacts[0]?.entry, run.proof],
      });
    }
    if (findings.length === 0)
      return pass(
        'The result reached the model, and its answer came back as text.',
        run.artifacts[0]?.entry ?? run.proof,
      );
    return fromFindings(
      findings,
      "Put the extension's history in the message, and pass any reply that is not an envelope on as text.",
    );
  };

export const openaiCompat = defineTopic({
  scenarios: [oneAgent, twoAgents],
  checks: {
    'compat.one-agent.call': evaluateCall(oneAgent),
    'compat.one-agent.answer': evaluateAnswer(oneAgent),
    'compat.two-agents.call': evaluateCall(twoAgents),
    'compat.two-agents.answer': evaluateAnswer(twoAgents),

    async 'compat.no-tools'(context) {
      requireScriptedModel(context);
      const runs = await Promise.all([
        context.observation(twoAgents, 'first'),
        context.observation(twoAgents, 'second'),
      ]);
      if (runs.some(({ gatewayEnding }) => gatewayEnding?.sessionKey.startsWith('agent:main:')))
        return blockedBy('routing.extension');
      const requests = runs.flatMap(({ turn }) => turn?.requests ?? []);
      if (requests.length === 0) return blockedBy('compat.two-agents.call');
      const offered = [...new Set(requests.flatMap(({ tools }) => tools.map(({ name }) => name)))];
      const proof = observed('model requests', `${requests.length} requests, with the tools ${show(offered, 500)}`);
      if (offered.length === 0) return pass('Its model requests offered no tools.', proof);
      return fail(
        `The second agent was offered tools: ${show(offered)}.`,
        'Its config should have `tools.deny: ["*"]`.',
        proof,
      );
    },
  },
});
