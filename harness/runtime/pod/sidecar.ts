import { readdirSync, readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { GenericContainer, getContainerRuntimeClient, Wait } from 'testcontainers';
import { HarnessError, messageOf } from '../../base/errors.ts';
import type { Security } from '../../config/image.ts';
import { packFiles } from '../docker/archive.ts';
import { dockerAt } from '../docker/connection.mjs';
import { engineCall } from '../docker/deadline.ts';
import type { Group } from '../docker/labels.ts';
import { splitOutput } from '../docker/output.ts';
import { BEAT_MS, ENGINE_BEAT_MS } from './relay/heartbeat.mjs';
import { RelayClient } from './relay-client.ts';

/** Where the pod's volume is, in every container. */
export const VOLUME_PATH = '/agent-canary';
const PROGRAM_PATH = '/agent-canary-relay';
const RELAY_FOLDER = 'runtime/pod/relay';
const HOLDER_PID_PATH = `${PROGRAM_PATH}/holder.pid`;
const ENGINE_BEAT_PATH = `${PROGRAM_PATH}/engine-beat`;
/** What the relay shares with the process runtime, relative to the harness folder. */
const SHARED_FILES = [
  'base/running-time.mjs',
  'runtime/file-access.mjs',
  'runtime/process/process-family.mjs',
  'runtime/process/process-table.mjs',
  'runtime/process/remove-folder.mjs',
];

export interface SidecarOptions {
  /** The id of an image that has `node`, `sh` and `mkfifo`. */
  image: string;
  /** The engine's network mode. */
  network: string;
  security: Security;
  volume: Docker.MountSettings;
}

class SidecarContainer extends GenericContainer {
  constructor(group: Group, { image, network, security, volume }: SidecarOptions) {
    super(image);
    // Testcontainers would put its mirror's prefix before an id too.
    this.imageName = Object.assign(Object.create(this.imageName), { string: image });
    const Healthcheck = { Test: ['CMD', '/bin/sh', '-c', `: >${ENGINE_BEAT_PATH}`], Interval: ENGINE_BEAT_MS * 1e6 };
    Object.assign(this.createOpts, { Image: image, OpenStdin: true, Healthcheck });
    // The target's orphans become children of this container's first process, which has to reap them.
    Object.assign(this.hostConfig, { Init: true, Mounts: [volume] });
    this.withName(`${group.name}-sidecar`)
      .withLabels(group.labels)
      .withUser('0:0')
      .withEntrypoint(['/bin/sh', '-c', `echo $$ >${HOLDER_PID_PATH}; read -r line`])
      .withNetworkMode(network)
      // To read the target's files and variables through /proc. AppArmor and SELinux allow that only among peers.
      .withAddedCapabilities('SYS_PTRACE')
      .withSecurityOpt(...security.options.filter((option) => /^(apparmor|label)=/.test(option)))
      // Ryuk needs a published port and the engine's socket mounted. The reaper does its work.
      .withAutoCleanup(false)
      .withWaitStrategy(Wait.forAll([]));
  }
}

/** Starts the container that owns the pod's network, pid namespace and volume, and the relay in it. */
export async function startSidecar(group: Group, options: SidecarOptions): Promise<{ id: string; relay: RelayClient }> {
  const docker = await dockerAt(group.engine);
  await engineCall('be reached by Testcontainers', pointTestcontainersAt(group.engine, docker));
  const container = new SidecarContainer(group, options).withCopyArchivesToContainer([
    { tar: Readable.from([await relayArchive()]), target: '/' },
  ]);
  const id = (await engineCall('start the sidecar', container.start())).getId();

  const startRelay = async (): Promise<RelayClient> => {
    const exec = await docker.getContainer(id).exec({
      Cmd: ['node', `${PROGRAM_PATH}/${RELAY_FOLDER}/main.mjs`, VOLUME_PATH, HOLDER_PID_PATH, ENGINE_BEAT_PATH],
      AttachStdin: true,
      AttachStdout: true,
      AttachStderr: true,
    });
    const stream = await exec.start({ hijack: true, stdin: true });
    const relay = new RelayClient(stream, splitOutput(docker, stream));
    // The engine can leave the stream of a killed container open. An engine that fails is found by other means.
    docker
      .getContainer(id)
      .wait()
      .then(
        () => stream.destroy(),
        () => {},
      );
    // A relay that has stopped is reported by whatever needs it next.
    const beating = setInterval(() => relay.call('beat', { call: 'beat' }).catch(() => {}), BEAT_MS).unref();
    void relay.stopped.then(() => clearInterval(beating));
    return relay;
  };
  return { id, relay: await engineCall('start the relay', startRelay()) };
}

/** The relay's first call, which shows whether the sidecar's image can run it. */
export async function greetRelay(relay: RelayClient, sealed: boolean): Promise<void> {
  try {
    await relay.call('start the relay', { call: sealed ? 'seal' : 'refusedHosts' });
  } catch (error) {
    throw new HarnessError(`${messageOf(error)}. CANARY_SIDECAR_IMAGE must name an image with Node 20 or later.`);
  }
}

/** Testcontainers knows nothing of Docker contexts, and prefers its own properties file to DOCKER_HOST. */
async function pointTestcontainersAt(engine: string, docker: Docker): Promise<void> {
  process.env.DOCKER_HOST = engine;
  const theirs = (await getContainerRuntimeClient()).container.dockerode;
  const addressOf = ({ modem }: Docker): string => {
    const { socketPath, host, port } = modem as { socketPath?: string; host?: string; port?: string };
    return host ? `${host}:${port}` : String(socketPath).replace(/^\/+/, '/');
  };
  if (addressOf(theirs) === addressOf(docker)) return;
  throw new HarnessError(
    `Testcontainers uses the engine at ${addressOf(theirs)}, and Docker the one at ${engine}. Set DOCKER_HOST to the first, or remove tc.host from ~/.testcontainers.properties.`,
  );
}

function relayArchive(): Promise<Buffer> {
  const harness = new URL('../../', import.meta.url);
  const own = readdirSync(new URL(RELAY_FOLDER, harness)).map((name) => `${RELAY_FOLDER}/${name}`);
  const files = [...own, ...SHARED_FILES].map((path) => [
    `${PROGRAM_PATH}/${path}`,
    { content: readFileSync(new URL(path, harness)) },
  ]);
  return packFiles(Object.fromEntries(files));
}
