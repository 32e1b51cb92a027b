import type Docker from 'dockerode';
import { HarnessError, messageOf } from '../../../base/errors.ts';
import { DEFAULT_SECURITY, DEFAULT_SIDECAR, type Engine } from '../../../config/image.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import { redactOutput } from '../../../evidence/redact-output.ts';
import { fail, observed, type Verdict } from '../../../evidence/verdict.ts';
import { dockerAt, unlessStatus } from '../../../runtime/docker/connection.mjs';
import { engineCall } from '../../../runtime/docker/deadline.ts';
import { findEngine } from '../../../runtime/docker/engine.ts';
import { resolveImage } from '../../../runtime/docker/resolve-image.ts';
import type { PodEnvironment } from '../../../runtime/pod/pod-environment.ts';
import { PodRuntime } from '../../../runtime/pod/pod-runtime.ts';
import { forwardTo, freePort } from '../../../runtime/ports.ts';
import { type ContainerSettings, readSettings } from './container-settings.ts';
import type { Gateway } from './gateway.ts';
import { adviceForError } from './gotchas.ts';
import { startModel } from './model.ts';
import { awaitReady } from './readiness.ts';

/** The engine puts eight bytes before each line of a log. */
const LOG_HEADER = /^\p{Cc}{4}.{4}/gmsu;

/** Joins a running container's network with a sidecar. It changes no setting there, and leaves it running. */
export async function attachGateway(context: ScenarioContext, name: string): Promise<Gateway> {
  const { target, notes } = context;
  const engine = await findEngine();
  const container = (await dockerAt(engine.address)).getContainer(encodeURIComponent(name.trim()));
  const inspect = (): Promise<Docker.ContainerInspectInfo | undefined> =>
    engineCall(`inspect ${name}`, container.inspect().catch(unlessStatus(404)));
  const info = await inspect();
  if (!info)
    throw new HarnessError(`There is no container "${name}" to attach to. Give a name or id from \`docker ps\`.`);
  const death = async (): Promise<Verdict | undefined> => {
    const state = (await inspect())?.State;
    if (state?.Running) return undefined;
    const output = String(await container.logs({ stdout: true, stderr: true, tail: 8 }).catch(() => '')).replace(
      LOG_HEADER,
      '',
    );
    const text = `The container "${name}" is not running${state ? ` (exit code ${state.ExitCode})` : ''}.`;
    const proof = observed('its last output', redactOutput(output, context.redactor));
    return fail(text, adviceForError(output) ?? `See \`docker logs ${name}\`.`, proof);
  };
  const requireRunning = async (): Promise<void> => {
    const stopped = await death();
    if (stopped) throw new HarnessError(`${stopped.reason} ${stopped.advice}`);
  };
  await requireRunning();

  Object.assign(notes.facts, { Image: info.Config.Image, Digest: `${info.Image} (the id of the container's image)` });
  notes.attachedImageId = info.Image;
  notes.basis.push('real gateway, attached');
  const environment = await joinNetwork(context, engine, info.Id).catch(async (error: unknown) => {
    await requireRunning();
    throw error;
  });
  const currentSettings = async (): Promise<ContainerSettings> => {
    const settings = await readSettings(container, info);
    for (const secret of settings.secrets) context.redactor.add(secret);
    return settings;
  };
  const { port } = await currentSettings();
  const forward = await forwardTo(environment, port);
  context.defer(() => forward.close());
  const ready = await awaitReady(context, forward.port, death, `Check that "${name}" runs a gateway on port ${port}.`);

  // Read again, because a first start writes its config and token.
  const settings = await currentSettings();
  const auth = authOf(settings, name);
  if (auth.token) context.redactor.add(auth.token);
  const model = settings.modelPort && target.model === 'scripted' ? await startModel(context) : undefined;
  if (!model) notes.basis.push(target.model === 'live' ? 'live model' : 'no model');
  const mcpPort = settings.mcpPort && (await freePort());
  await serveInside(environment, model?.port, settings.modelPort);
  await serveInside(environment, mcpPort, settings.mcpPort);
  const { hasSecondAgent } = settings;
  return { url: `ws://127.0.0.1:${forward.port}`, ...auth, ready, model, mcpPort, hasSecondAgent, death };
}

async function joinNetwork(context: ScenarioContext, engine: Engine, id: string): Promise<PodEnvironment> {
  const name = process.env.CANARY_SIDECAR_IMAGE?.trim() || DEFAULT_SIDECAR;
  const image = await resolveImage(engine, name, { preferLocal: true });
  const pod = await PodRuntime.start({
    run: context.plan,
    label: 'openclaw',
    image,
    sidecar: image.id,
    security: DEFAULT_SECURITY,
    network: `container:${id}`,
  });
  context.defer(() => pod.close());
  context.notes.facts['Platform and runtime'] = pod.description;
  return pod.open('attached');
}

function authOf({ needsToken, token }: ContainerSettings, name: string): Pick<Gateway, 'token' | 'tokenAdvice'> {
  const tokenAdvice = `Start "${name}" with a token of your own, in gateway.auth.token or OPENCLAW_GATEWAY_TOKEN: later releases never write a generated one down.`;
  if (!needsToken) return { token: undefined, tokenAdvice };
  const given = process.env.OPENCLAW_GATEWAY_TOKEN?.trim();
  const stale =
    'A generated token changes with each new container. Unset OPENCLAW_GATEWAY_TOKEN, and the canary reads the current one.';
  if (given) return { token: given, tokenAdvice: stale };
  if (token) return { token, tokenAdvice };
  throw new HarnessError(
    `Found no token in the container. ${tokenAdvice} If you know it, set OPENCLAW_GATEWAY_TOKEN here.`,
  );
}

async function serveInside(
  environment: PodEnvironment,
  ours: number | undefined,
  port: number | undefined,
): Promise<void> {
  if (!ours || !port) return;
  await environment.expose({ port: ours }, { port }).catch((error: unknown) => {
    throw new HarnessError(
      `The container's config expects the canary on its port ${port}, so stop what listens there. ${messageOf(error)}`,
    );
  });
}
