// The scenarios that every other one builds on: the gateway, and a first turn with no backend in between. So a
// gateway that cannot start or answer costs one failure, which is not blamed on the backend.
import { randomUUID } from 'node:crypto';
import { at, show } from '../../harness/base/json.ts';
import { marker } from '../../harness/base/marker.ts';
import { duration, settlesWithin } from '../../harness/base/wait.ts';
import { defineScenario, type Scenario, type ScenarioContext } from '../../harness/engine/scenario.ts';
import type { Entry } from '../../harness/evidence/transcript.ts';
import { fail, notApplicable, notSetUp, type Verdict, VerdictError } from '../../harness/evidence/verdict.ts';
import { type ClientOptions, GatewayClient, Refusal, Silence } from '../../harness/layers/openclaw/client.ts';
import type { Gateway } from '../../harness/layers/openclaw/gateway/gateway.ts';
import { gotchaIn } from '../../harness/layers/openclaw/gateway/gotchas.ts';
import { deathBehindSilence } from '../../harness/layers/openclaw/gateway/readiness.ts';
import { type ChatEvent, Drift, isEnding, textOf } from '../../harness/layers/openclaw/protocol.ts';
import { RecordingProxy } from '../../harness/layers/openclaw/recording-proxy.ts';

export const DRIFT_ADVICE =
  "This release changed the protocol. Adapt your backend to the frame, and agent-canary's schemas with it.";

export const startup: Scenario<{ registration: Verdict; gateway: Gateway }> = {
  name: 'gateway',
  owner: 'gateway.ready',
  lasting: true,
  async run(context, record) {
    const container = context.target.openclaw?.attach;
    if (container) {
      const { attachGateway } = await import('../../harness/layers/openclaw/gateway/attach-gateway.ts');
      record('registration', notApplicable('The canary does not change the config of a gateway that it attaches to.'));
      record('gateway', await attachGateway(context, container));
    } else {
      const { startGateway } = await import('../../harness/layers/openclaw/gateway/start-gateway.ts');
      record('gateway', await startGateway(context, (verdict) => record('registration', verdict)));
    }
  },
};

/** One handshake, and the gateway's answer to it. */
export interface Attempt {
  outcome: GatewayClient | Refusal | Silence | Drift;
  answer: Entry | undefined;
  proxy: RecordingProxy;
}

export async function attempt(
  context: ScenarioContext,
  gateway: Gateway,
  options: Partial<ClientOptions> = {},
): Promise<Attempt> {
  const proxy = await RecordingProxy.open(context, gateway.url);
  const { control } = context.target.timeouts;
  const outcome = await GatewayClient.connect({
    url: proxy.url,
    token: gateway.token,
    timeoutMs: control,
    ...options,
  }).catch(fromGateway);
  if (outcome instanceof GatewayClient) context.defer(() => outcome.close());
  return { outcome, proxy, answer: proxy.frames.findLast(({ frame }) => at(frame, 'type') === 'res')?.entry };
}

function fromGateway(error: unknown): Refusal | Silence | Drift {
  if (error instanceof Refusal || error instanceof Silence || error instanceof Drift) return error;
  throw error;
}

export const greeting = defineScenario<{ hello: { protocol: number; version: string; entry: Entry }; reply: Entry }>(
  'greeting',
  'gateway.replies',
  async (context, record) => {
    const gateway = await context.observation(startup, 'gateway');
    const { outcome: client, answer, proxy } = await attempt(context, gateway);
    if (!(client instanceof GatewayClient)) throw await stopOn(context, client, gateway, proxy, 'connect.accepted');
    const { protocol, server, auth } = client.hello;
    context.notes.facts['OpenClaw gateway'] =
      `${server.version}, protocol ${protocol}, ${gateway.token ? 'token auth' : 'no auth'}`;
    if (auth && !auth.scopes.some((scope) => /^operator\.(write|admin)$/.test(scope))) {
      const advice = 'See whether this release wants a paired device on loopback too.';
      throw new VerdictError(
        fail(`The handshake granted only the scopes ${show(auth.scopes)}.`, advice, answer),
        'connect.accepted',
      );
    }
    record('hello', { protocol, version: server.version, entry: answer as Entry });

    if (!gateway.model && context.target.model !== 'live') {
      const advice =
        'Point it at the scripted model as docs/openclaw.md shows, or use its own model with CANARY_MODEL=live.';
      throw new VerdictError(notSetUp('model', 'The attached gateway does not use the scripted model.', advice));
    }
    record('reply', await firstTurn(context, gateway, client, proxy));
  },
);

async function firstTurn(
  context: ScenarioContext,
  gateway: Gateway,
  client: GatewayClient,
  proxy: RecordingProxy,
): Promise<Entry> {
  const [runId, trigger, reply] = [randomUUID(), marker('task'), marker('reply')];
  gateway.model?.script(trigger, [{ say: reply }]);
  const ended = new Promise<ChatEvent | Refusal | Silence | Drift>((resolve) => {
    client.on('chat', (event) => event.runId === runId && isEnding(event) && resolve(event));
    client.on('drift', (drift) => drift.concerns(runId) && resolve(drift)).on('close', resolve);
    const message = `(Request ${trigger}) Reply with exactly: ${reply}`;
    client.send({ sessionKey: `agent:main:canary-${runId}`, message, idempotencyKey: runId }).catch(resolve);
  });
  // The first turn loads most of the gateway, so it counts as part of the start.
  const limit = Math.max(context.target.timeouts.startup, context.target.timeouts.turn);
  const ending = (await settlesWithin(ended, limit))
    ? await ended
    : (proxy.drifts[0]?.drift ?? new Silence(`The first run did not end within ${duration(limit)}.`));
  if (ending instanceof Error) throw await stopOn(context, ending, gateway, proxy, 'gateway.replies');
  const { entry } = await proxy.next(
    ({ frame }) => at(frame, 'payload', 'runId') === runId && at(frame, 'payload', 'state') === ending.state,
  );
  const text = ending.errorMessage ?? textOf(ending.message);
  if (ending.state === 'final' && text.includes(reply)) return entry;
  const advice = gotchaIn(text) ?? "Read the gateway's output and the model's requests in the transcripts.";
  throw new VerdictError(
    fail(`The first run ended as ${ending.state}, with ${show(text)} in place of the model's reply.`, advice, entry),
  );
}

async function stopOn(
  context: ScenarioContext,
  error: Refusal | Silence | Drift,
  gateway: Gateway,
  proxy: RecordingProxy,
  owner: string,
): Promise<VerdictError> {
  const last = proxy.frames.at(-1)?.entry;
  if (error instanceof Drift)
    return new VerdictError(fail(error.message, DRIFT_ADVICE, proxy.drifts[0]?.entry), 'gateway.frames-fit');
  if (error instanceof Refusal) {
    const advice = /token/i.test(error.message)
      ? gateway.tokenAdvice
      : "Compare the request with this release's protocol.";
    return new VerdictError(fail(`The gateway refused: ${error.message} (${error.code}).`, advice, last), owner);
  }
  const died = await deathBehindSilence(gateway, context.target.timeouts.grace);
  return died
    ? new VerdictError(died, 'gateway.stays-up')
    : new VerdictError(fail(error.message, "Read the gateway's output in the transcript.", last), owner);
}
