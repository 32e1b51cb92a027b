import { type Check, fromFindings, notApplicable, notVerified, observed, pass, type Scenario } from '../../layer.ts';
import { type Agents, backendDriverFor, callsIn, callsTheFunction, Exchange } from './compat-exchange.ts';
import { defineScenario, defineTopic, stop } from './layer.ts';
import { describeRate, percent, type Rate, rateOf } from './rate.ts';

/** With these, 20 of 20 passes. */
const DEFAULTS = { runs: 20, threshold: 0.8 };

type Trials = Scenario<{ rates: Record<string, Rate> }>;

function trials(agents: Agents): Trials {
  return defineScenario(`rate-${agents}`, `compat.${agents}.rate`, async (context, record) => {
    if (context.target.model !== 'live')
      throw stop(notApplicable('A scripted model always complies, so only a live run has a rate.'));
    const driver = await backendDriverFor(context, agents);
    const runs = context.target.openclaw?.runs ?? DEFAULTS.runs;
    let [envelopes, answers] = [0, 0];
    for (let trial = 0; trial < runs; trial++) {
      const exchange = new Exchange(driver);
      const first = await exchange.ask();
      const second = await exchange.bringResult(first);
      // An outage says nothing about how a model complies.
      const failed = [first, second].find(({ state }) => state !== 'completed');
      if (failed)
        throw stop(
          notVerified(
            `In run ${trial + 1} of ${runs}, a task ${failed.outcome}.`,
            'Fix that, and run again.',
            failed.proof,
          ),
        );
      if (callsTheFunction(first)) envelopes++;
      if (callsIn(second).length === 0 && second.text && !second.text.includes('"tool_calls"')) answers++;
    }
    const rates = record('rates', {
      'Envelope in turn 1': rateOf(envelopes, runs),
      'Plain answer in turn 2': rateOf(answers, runs),
    });
    const rows = Object.entries(rates).map(([what, rate]) => [what, describeRate(rate)]);
    context.notes.sections.push({
      kind: 'table',
      title: `openai-compat compliance, ${agents.replace('-', ' ')}`,
      columns: ['Behaviour', 'Rate'],
      rows,
    });
  });
}

/** `minor` is for the baseline, where a model that prefers its own tools is to be expected. */
const evaluate =
  (scenario: Trials, minor: boolean): Check =>
  async ({ observation, target }) => {
    const threshold = target.openclaw?.threshold ?? DEFAULTS.threshold;
    const rates = Object.entries(await observation(scenario, 'rates')).map(([what, rate]) => ({
      ...rate,
      text: `${what}: ${describeRate(rate)}`,
    }));
    const all = rates.map(({ text }) => text).join('. ');
    const proof = observed('rates', all);
    if (rates.every(({ low }) => low >= threshold)) return pass(`${all}. Both are above ${percent(threshold)}.`, proof);
    const below = rates
      .filter(({ high }) => high < threshold)
      .map(({ text }) => ({ text: `${text}, below ${percent(threshold)}.`, proof: [proof], minor }));
    if (below.length > 0)
      return fromFindings(
        below,
        'Route these tasks to an agent with no tools, or select a model that follows instructions better.',
      );
    const open = `${all}. That does not settle whether both are above ${percent(threshold)}.`;
    const advice = 'Raise `openclaw.runs`.';
    return minor ? fromFindings([{ text: open, proof: [proof], minor }], advice) : notVerified(open, advice, proof);
  };

const [oneAgent, twoAgents] = [trials('one-agent'), trials('two-agents')];

export const compatRates = defineTopic({
  scenarios: [oneAgent, twoAgents],
  checks: { 'compat.one-agent.rate': evaluate(oneAgent, true), 'compat.two-agents.rate': evaluate(twoAgents, false) },
});
