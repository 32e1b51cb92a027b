import type Docker from 'dockerode';
import { GenericContainer, getContainerRuntimeClient, Wait } from 'testcontainers';
import { HarnessError } from '../../base/errors.ts';
import { DEFAULT_SECURITY } from '../../config/image.ts';
import { dockerAt } from './connection.mjs';
import { type ContainerSpec, type CreatedContainer, securityOptionsOf } from './container-spec.ts';

/** Testcontainers makes and starts a container in one call. This waits in between, where we attach to its output. */
class TwoStepContainer extends GenericContainer {
  #onCreated: ((id: string) => Promise<void>) | undefined;

  create(): Promise<CreatedContainer> {
    return new Promise((resolve, reject) => {
      this.#onCreated = (id) =>
        new Promise((proceed) => {
          const start = (): Promise<unknown> => {
            proceed();
            return started;
          };
          resolve({ id, start });
        });
      const started = this.start();
      started.catch(reject);
    });
  }

  protected override async containerCreated(id: string): Promise<void> {
    await this.#onCreated?.(id);
  }
}

export async function createWithTestcontainers(engine: string, spec: ContainerSpec): Promise<CreatedContainer> {
  const { image, security = DEFAULT_SECURITY, healthcheck, volumes = {} } = spec;
  await pointTestcontainersAt(engine);
  const container = containerOf(image.id)
    .withName(spec.name)
    .withLabels(spec.labels)
    .withEnvironment(spec.env ?? {})
    .withNetworkMode(spec.network ?? 'none')
    .withBindMounts(Object.entries(volumes).map(([target, source]) => ({ source, target })))
    .withAddedCapabilities(...security.capAdd)
    .withDroppedCapabilities(...security.capDrop)
    .withSecurityOpt(...securityOptionsOf(spec))
    // Ryuk needs a published port and the engine's socket mounted. The reaper does its work.
    .withAutoCleanup(false)
    .withWaitStrategy(Wait.forAll([]));
  if (image.platform) container.withPlatform(image.platform);
  if (spec.entrypoint) container.withEntrypoint([...spec.entrypoint]);
  if (spec.workingDir) container.withWorkingDir(spec.workingDir);
  if (spec.user) container.withUser(spec.user);
  // Its type knows only commands, but the test is passed on as it is.
  if (healthcheck === 'none') container.withHealthCheck({ test: ['NONE'] as never });
  else if (healthcheck)
    container.withHealthCheck({ test: ['CMD-SHELL', healthcheck.command], interval: healthcheck.intervalMs });
  return container.create();
}

/** Testcontainers would put the user's mirror for Docker Hub before an image's id too. */
function containerOf(id: string): TwoStepContainer {
  const mirror = process.env.TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX;
  if (!mirror) return new TwoStepContainer(id);
  process.env.TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX = '';
  const container = new TwoStepContainer(id);
  process.env.TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX = mirror;
  return container;
}

/** Testcontainers knows nothing of Docker contexts, and prefers its own properties file to DOCKER_HOST. */
async function pointTestcontainersAt(engine: string): Promise<void> {
  process.env.DOCKER_HOST = engine;
  const theirs = (await getContainerRuntimeClient()).container.dockerode;
  const addressOf = ({ modem }: Docker): string => {
    const { socketPath, host, port } = modem as { socketPath?: string; host?: string; port?: string };
    return host ? `${host}:${port}` : String(socketPath).replace(/^\/+/, '/');
  };
  if (addressOf(theirs) === addressOf(await dockerAt(engine))) return;
  throw new HarnessError(
    `Testcontainers uses the engine at ${addressOf(theirs)}, and Docker the one at ${engine}. Set DOCKER_HOST to the first, or remove tc.host from ~/.testcontainers.properties.`,
  );
}
