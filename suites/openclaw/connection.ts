import { RecordingProxy } from '../../experimental/openclaw.ts';
import { fail, fromFindings, marker, notApplicable, observed, pass, type Verdict, warn } from '../../layer.ts';
import { GatewayClient, Refusal } from '../../openclaw.ts';
import { defineScenario, defineTopic } from './layer.ts';
import { type Attempt, attempt, DRIFT_ADVICE, greeting, startup } from './startup.ts';

const UNKNOWN_PROTOCOL = 9999;

const refusals = defineScenario<{ protocol: Attempt; token: Attempt }>(
  'refusals',
  'connect.wrong-protocol',
  async (context, record) => {
    // A refusal means something only from a gateway that accepts the right handshake.
    await context.observation(greeting, 'hello');
    const gateway = await context.observation(startup, 'gateway');
    record(
      'protocol',
      await attempt(context, gateway, { protocols: { min: UNKNOWN_PROTOCOL, max: UNKNOWN_PROTOCOL } }),
    );
    if (gateway.token) record('token', await attempt(context, gateway, { token: marker('wrong') }));
  },
);

function evaluateRefusal({ outcome, answer }: Attempt, what: string, cause: RegExp, advice: string): Verdict {
  if (outcome instanceof GatewayClient) return fail(`The gateway accepted ${what}.`, advice, answer);
  if (!(outcome instanceof Refusal) || !answer)
    return warn(`The gateway gave no reason for not accepting ${what}. ${outcome.message}`, advice, answer);
  const said = `${outcome.message} (${outcome.code})`;
  if (cause.test(said)) return pass(`It refused ${what}: ${said}.`, answer);
  return warn(`The gateway refused ${what}, but named another cause: ${said}.`, advice, answer);
}

export const connection = defineTopic({
  scenarios: [startup, greeting, refusals],
  checks: {
    'gateway.ready': async ({ observation }) =>
      pass('It reported that it is ready.', (await observation(startup, 'gateway')).ready),

    'gateway.replies': async ({ observation }) =>
      pass("The run ended as final, with the model's reply.", await observation(greeting, 'reply')),

    async 'gateway.frames-fit'({ observation, everyKept }) {
      const proxies = await everyKept(RecordingProxy);
      const findings = proxies
        .flatMap(({ drifts }) => drifts)
        .map(({ drift, entry }) => ({ text: drift.message, proof: [entry] }));
      if (findings.length > 0) return fromFindings(findings, DRIFT_ADVICE);
      const reply = await observation(greeting, 'reply');
      const count = proxies
        .flatMap(({ frames }) => frames)
        .filter(({ entry }) => entry.channel === reply.channel).length;
      return pass(`All ${count} answers and events fit.`, reply);
    },

    async 'gateway.stays-up'({ observation, everyKept }) {
      await everyKept(RecordingProxy);
      const gateway = await observation(startup, 'gateway');
      return (
        (await gateway.death()) ?? pass('It was still running after the last exercise.', observed('gateway', 'running'))
      );
    },

    async 'connect.accepted'({ observation }) {
      const { protocol, entry } = await observation(greeting, 'hello');
      return pass(`The handshake agreed on protocol ${protocol}.`, entry);
    },

    async 'connect.wrong-token'({ observation }) {
      if (!(await observation(startup, 'gateway')).token) return notApplicable('The gateway runs with no auth.');
      return evaluateRefusal(
        await observation(refusals, 'token'),
        'a wrong token',
        /token|unauthori[sz]ed/i,
        'Check gateway.auth in its config.',
      );
    },

    async 'connect.wrong-protocol'({ observation }) {
      const advice = 'A client relies on this refusal to learn that it is out of date.';
      return evaluateRefusal(
        await observation(refusals, 'protocol'),
        `protocol ${UNKNOWN_PROTOCOL}`,
        /protocol/i,
        advice,
      );
    },
  },
});
