// The scenarios that every other one builds on: the gateway, and a first turn with no backend in between. So a
// gateway that cannot start or answer costs one failure, which is not blamed on the backend.
import { randomUUID } from 'node:crypto';
import { at, show } from '../../harness/base/json.ts';
import { marker } from '../../harness/base/marker.ts';
import { duration, happens } from '../../harness/base/wait.ts';
import { defineScenario, type Lab, type Scenario } from '../../harness/engine/scenario.ts';
import type { Entry } from '../../harness/evidence/transcript.ts';
import { fail, Halt, notApplicable, notSetUp, type Verdict } from '../../harness/evidence/verdict.ts';
import { type ClientOptions, GatewayClient, Refusal, Silence } from '../../harness/layers/openclaw/client.ts';
import type { Gateway } from '../../harness/layers/openclaw/gateway/gateway.ts';
import { gotchaIn } from '../../harness/layers/openclaw/gateway/gotchas.ts';
import { deathBehindSilence } from '../../harness/layers/openclaw/gateway/readiness.ts';
import { type ChatEvent, Drift, isEnding, textOf } from '../../harness/layers/openclaw/protocol.ts';
import { Tap } from '../../harness/layers/openclaw/tap.ts';

export const DRIFT_ADVICE =
  "This release changed the protocol. Adapt your backend to the frame, and agent-canary's schemas with it.";

export const startup: Scenario<{ registration: Verdict; gateway: Gateway }> = {
  name: 'gateway',
  owner: 'gateway.ready',
  lasting: true,
  async play(lab, record) {
    const container = lab.target.openclaw?.attach;
    if (container) {
      const { attachGateway } = await import('../../harness/layers/openclaw/gateway/attach-gateway.ts');
      record('registration', notApplicable('The canary does not change the config of a gateway that it attaches to.'));
      record('gateway', await attachGateway(lab, container));
    } else {
      const { startGateway } = await import('../../harness/layers/openclaw/gateway/start-gateway.ts');
      record('gateway', await startGateway(lab, (verdict) => record('registration', verdict)));
    }
  },
};

/** One handshake, and the gateway's answer to it. */
export interface Attempt {
  outcome: GatewayClient | Refusal | Silence | Drift;
  answer: Entry | undefined;
  tap: Tap;
}

export async function attempt(lab: Lab, gateway: Gateway, options: Partial<ClientOptions> = {}): Promise<Attempt> {
  const tap = await Tap.open(lab, gateway.url);
  const { control } = lab.target.timeouts;
  const outcome = await GatewayClient.connect({
    url: tap.url,
    token: gateway.token,
    timeoutMs: control,
    ...options,
  }).catch(fromGateway);
  if (outcome instanceof GatewayClient) lab.defer(() => outcome.close());
  return { outcome, tap, answer: tap.frames.findLast(({ frame }) => at(frame, 'type') === 'res')?.entry };
}

function fromGateway(error: unknown): Refusal | Silence | Drift {
  if (error instanceof Refusal || error instanceof Silence || error instanceof Drift) return error;
  throw error;
}

export const greeting = defineScenario<{ hello: { protocol: number; version: string; entry: Entry }; reply: Entry }>(
  'greeting',
  'gateway.replies',
  async (lab, record) => {
    const gateway = await lab.seen(startup, 'gateway');
    const { outcome: client, answer, tap } = await attempt(lab, gateway);
    if (!(client instanceof GatewayClient)) throw await haltOn(lab, client, gateway, tap, 'connect.accepted');
    const { protocol, server, auth } = client.hello;
    lab.notes.facts['OpenClaw gateway'] =
      `${server.version}, protocol ${protocol}, ${gateway.token ? 'token auth' : 'no auth'}`;
    if (auth && !auth.scopes.some((scope) => /^operator\.(write|admin)$/.test(scope))) {
      const advice = 'See whether this release wants a paired device on loopback too.';
      throw new Halt(
        fail(`The handshake granted only the scopes ${show(auth.scopes)}.`, advice, answer),
        'connect.accepted',
      );
    }
    record('hello', { protocol, version: server.version, entry: answer as Entry });

    if (!gateway.model && lab.target.model !== 'live') {
      const advice =
        'Point it at the scripted model as docs/openclaw.md shows, or use its own model with CANARY_MODEL=live.';
      throw new Halt(notSetUp('model', 'The attached gateway does not use the scripted model.', advice));
    }
    record('reply', await firstTurn(lab, gateway, client, tap));
  },
);

async function firstTurn(lab: Lab, gateway: Gateway, client: GatewayClient, tap: Tap): Promise<Entry> {
  const [runId, trigger, reply] = [randomUUID(), marker('task'), marker('reply')];
  gateway.model?.script(trigger, [{ say: reply }]);
  const ended = new Promise<ChatEvent | Refusal | Silence | Drift>((resolve) => {
    client.on('chat', (event) => event.runId === runId && isEnding(event) && resolve(event));
    client.on('drift', (drift) => drift.concerns(runId) && resolve(drift)).on('close', resolve);
    const message = `(Request ${trigger}) Reply with exactly: ${reply}`;
    client.send({ sessionKey: `agent:main:canary-${runId}`, message, idempotencyKey: runId }).catch(resolve);
  });
  // The first turn loads most of the gateway, so it counts as part of the start.
  const limit = Math.max(lab.target.timeouts.startup, lab.target.timeouts.turn);
  const ending = (await happens(ended, limit))
    ? await ended
    : (tap.drifts[0]?.drift ?? new Silence(`The first run did not end within ${duration(limit)}.`));
  if (ending instanceof Error) throw await haltOn(lab, ending, gateway, tap, 'gateway.replies');
  const { entry } = await tap.next(
    ({ frame }) => at(frame, 'payload', 'runId') === runId && at(frame, 'payload', 'state') === ending.state,
  );
  const text = ending.errorMessage ?? textOf(ending.message);
  if (ending.state === 'final' && text.includes(reply)) return entry;
  const advice = gotchaIn(text) ?? "Read the gateway's output and the model's requests in the transcripts.";
  throw new Halt(
    fail(`The first run ended as ${ending.state}, with ${show(text)} in place of the model's reply.`, advice, entry),
  );
}

async function haltOn(
  lab: Lab,
  error: Refusal | Silence | Drift,
  gateway: Gateway,
  tap: Tap,
  owner: string,
): Promise<Halt> {
  const last = tap.frames.at(-1)?.entry;
  if (error instanceof Drift)
    return new Halt(fail(error.message, DRIFT_ADVICE, tap.drifts[0]?.entry), 'gateway.frames-fit');
  if (error instanceof Refusal) {
    const advice = /token/i.test(error.message)
      ? gateway.tokenAdvice
      : "Compare the request with this release's protocol.";
    return new Halt(fail(`The gateway refused: ${error.message} (${error.code}).`, advice, last), owner);
  }
  const died = await deathBehindSilence(gateway, lab.target.timeouts.grace);
  return died
    ? new Halt(died, 'gateway.stays-up')
    : new Halt(fail(error.message, "Read the gateway's output in the transcript.", last), owner);
}
