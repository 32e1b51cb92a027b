import { marker } from '../../harness/base/marker.ts';
import { defineScenario } from '../../harness/engine/scenario.ts';
import { breach, fail, notApplicable, observed, pass, type Verdict, warn } from '../../harness/evidence/verdict.ts';
import { GatewayClient, Refusal } from '../../harness/layers/openclaw/client.ts';
import { Tap } from '../../harness/layers/openclaw/tap.ts';
import { type Attempt, attempt, DRIFT_ADVICE, greeting, startup } from './startup.ts';
import type { OpenclawTopic } from './topic.ts';

const UNKNOWN_PROTOCOL = 9999;

const refusals = defineScenario<{ protocol: Attempt; token: Attempt }>(
  'refusals',
  'connect.wrong-protocol',
  async (lab, record) => {
    // A refusal means something only from a gateway that accepts the right handshake.
    await lab.seen(greeting, 'hello');
    const gateway = await lab.seen(startup, 'gateway');
    record('protocol', await attempt(lab, gateway, { protocols: { min: UNKNOWN_PROTOCOL, max: UNKNOWN_PROTOCOL } }));
    if (gateway.token) record('token', await attempt(lab, gateway, { token: marker('wrong') }));
  },
);

function judgeRefusal({ outcome, answer }: Attempt, what: string, cause: RegExp, advice: string): Verdict {
  if (outcome instanceof GatewayClient) return fail(`The gateway accepted ${what}.`, advice, answer);
  if (!(outcome instanceof Refusal) || !answer)
    return warn(`The gateway gave no reason for not accepting ${what}. ${outcome.message}`, advice, answer);
  const said = `${outcome.message} (${outcome.code})`;
  if (cause.test(said)) return pass(`It refused ${what}: ${said}.`, answer);
  return warn(`The gateway refused ${what}, but named another cause: ${said}.`, advice, answer);
}

export const connection: OpenclawTopic = {
  scenarios: [startup, greeting, refusals],
  checks: {
    'gateway.ready': async ({ seen }) => pass('It reported that it is ready.', (await seen(startup, 'gateway')).ready),

    'gateway.replies': async ({ seen }) =>
      pass("The run ended as final, with the model's reply.", await seen(greeting, 'reply')),

    async 'gateway.frames-fit'({ seen, everyKept }) {
      const taps = await everyKept(Tap);
      const findings = taps
        .flatMap(({ drifts }) => drifts)
        .map(({ drift, entry }) => ({ text: drift.message, proof: [entry] }));
      if (findings.length > 0) return breach(findings, DRIFT_ADVICE);
      const reply = await seen(greeting, 'reply');
      const count = taps.flatMap(({ frames }) => frames).filter(({ entry }) => entry.channel === reply.channel).length;
      return pass(`All ${count} answers and events fit.`, reply);
    },

    async 'gateway.stays-up'({ seen, everyKept }) {
      await everyKept(Tap);
      const gateway = await seen(startup, 'gateway');
      return (
        (await gateway.death()) ?? pass('It was still running after the last exercise.', observed('gateway', 'running'))
      );
    },

    async 'connect.accepted'({ seen }) {
      const { protocol, entry } = await seen(greeting, 'hello');
      return pass(`The handshake agreed on protocol ${protocol}.`, entry);
    },

    async 'connect.wrong-token'({ seen }) {
      if (!(await seen(startup, 'gateway')).token) return notApplicable('The gateway runs with no auth.');
      return judgeRefusal(
        await seen(refusals, 'token'),
        'a wrong token',
        /token|unauthori[sz]ed/i,
        'Check gateway.auth in its config.',
      );
    },

    async 'connect.wrong-protocol'({ seen }) {
      const advice = 'A client relies on this refusal to learn that it is out of date.';
      return judgeRefusal(await seen(refusals, 'protocol'), `protocol ${UNKNOWN_PROTOCOL}`, /protocol/i, advice);
    },
  },
};
