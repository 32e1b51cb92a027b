import { fromFindings, observed, pass, type Scenario } from '../../layer.ts';
import { exits, starts } from './failures.ts';
import { defineTopic } from './layer.ts';
import { crowding, evicting, idling } from './pool.ts';
import { stalling } from './resuming.ts';
import { defineScriptedScenario } from './scripted-gateway.ts';
import { close, open } from './scripted-turns.ts';
import { abandoning } from './timeouts.ts';
import { impatientGateway } from './tuned-gateway.ts';
import { type Left, leftBy, withChild } from './watch-processes.ts';

const stopping = defineScriptedScenario<Left>(
  'leftovers',
  'process.none-left',
  { on: impatientGateway },
  async (gateway, record) => {
    const opened = await open(gateway);
    const family = await withChild(gateway, opened.prompt.process);
    await close(opened);
    gateway.note('stopping the gateway');
    await gateway.host.terminate();
    const hasStopped = await gateway.soon(() => !gateway.running);
    record('left', await leftBy(gateway, 'a clean stop', ...(hasStopped ? [family] : [])));
  },
);

const ENDINGS = [exits, starts, abandoning, stalling, evicting, crowding, idling] as unknown as Scenario<Left>[];

export const leftovers = defineTopic({
  scenarios: [stopping],
  checks: {
    'process.none-left': async ({ observation, observationIfAny, observationUnless }) => {
      const all = await Promise.all([stopping, ...ENDINGS].map((scenario) => observationIfAny(scenario, 'left')));
      const seen = all.filter((left) => left !== undefined);
      const findings = seen.flatMap((left) => left.findings);
      const advice = 'Start each agent in a process group of its own, and end the group: SIGTERM, and then SIGKILL.';
      if (findings.length > 0) return fromFindings(findings, advice);
      // A pass needs every ending that the gateway has.
      await observation(stopping, 'left');
      for (const scenario of ENDINGS)
        await observationUnless(scenario, 'left', ({ result }) => result === 'not-applicable');
      return pass(
        'No agent and no child of one was left.',
        observed('after', seen.map(({ after }) => after).join(', ')),
      );
    },
  },
});
