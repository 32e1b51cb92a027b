// The scenarios that every other one builds on: the gateway, and a first turn with no backend in between. So a
// gateway that cannot start or answer costs one failure, which is not blamed on the backend.

import { randomUUID } from 'node:crypto';
import { at, duration, notSetUp, show, versionIn } from '../../experimental/layer.ts';
import {
  adviceForError,
  type ChatEvent,
  type ClientOptions,
  type Gateway,
  isEnding,
  openGateway,
  RecordingProxy,
  textOf,
  verdictIfExited,
} from '../../experimental/openclaw.ts';
import { type Entry, fail, marker, type ScenarioContext, settlesWithin, type Verdict } from '../../layer.ts';
import { Drift, GatewayClient, Refusal, Silence } from '../../openclaw.ts';
import { defineScenario, type OpenclawCheck, stop } from './layer.ts';
import { addTraits, helloTraits } from './traits.ts';

export const DRIFT_ADVICE =
  "This release changed the protocol. Adapt your backend to the frame, and agent-canary's schemas with it.";

export const startup = {
  ...defineScenario<{ registration: Verdict; gateway: Gateway }>(
    'gateway',
    'gateway.ready',
    async (context, record) => {
      record('gateway', await openGateway(context, (verdict) => record('registration', verdict)));
    },
  ),
  lasting: true,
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

export function fromGateway(error: unknown): Refusal | Silence | Drift {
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
    const version = versionIn(server.version);
    if (version) context.notes.versions = { agent: version };
    addTraits(context, helloTraits(client.hello));
    if (auth && !auth.scopes.some((scope) => /^operator\.(write|admin)$/.test(scope))) {
      const advice = 'See whether this release wants a paired device on loopback too.';
      throw stop(
        fail(`The handshake granted only the scopes ${show(auth.scopes)}.`, advice, answer),
        'connect.accepted',
      );
    }
    record('hello', { protocol, version: server.version, entry: answer as Entry });

    if (!gateway.model && context.target.model !== 'live') {
      const advice =
        'Point it at the scripted model as docs/openclaw.md shows, or use its own model with CANARY_MODEL=live.';
      throw stop(notSetUp('model', 'The attached gateway does not use the scripted model.', advice));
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
    const message = `(Request ${trigger}) ${gateway.model ? 'Go ahead.' : `Reply with exactly: ${reply}`}`;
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
  if (ending.state === 'final' && (gateway.model ? text.trim() === reply : text.includes(reply))) return entry;
  const advice = adviceForError(text) ?? "Read the gateway's output and the model's requests in the transcripts.";
  throw stop(
    fail(`The first run ended as ${ending.state}, with ${show(text)} in place of the model's reply.`, advice, entry),
  );
}

export async function stopOn(
  context: ScenarioContext,
  error: Refusal | Silence | Drift,
  gateway: Gateway,
  proxy: RecordingProxy,
  owner: OpenclawCheck,
): Promise<Error> {
  const last = proxy.frames.at(-1)?.entry;
  if (error instanceof Drift)
    return stop(fail(error.message, DRIFT_ADVICE, proxy.drifts[0]?.entry), 'gateway.frames-fit');
  if (error instanceof Refusal) {
    const advice = /token/i.test(error.message)
      ? gateway.tokenAdvice
      : "Compare the request with this release's protocol. A later agent-canary may know it.";
    return stop(fail(`The gateway refused: ${error.message} (${error.code}).`, advice, last), owner);
  }
  const died = await verdictIfExited(gateway, context.target.timeouts.grace);
  return died
    ? stop(died, 'gateway.stays-up')
    : stop(fail(error.message, "Read the gateway's output in the transcript.", last), owner);
}
