import { readdirSync, readFileSync } from 'node:fs';
import { HarnessError, messageOf } from '../../base/errors.ts';
import type { Security } from '../../config/image.ts';
import type { Files } from '../docker/archive.ts';
import { dockerAt } from '../docker/connection.mjs';
import { ImageContainer } from '../docker/container.ts';
import type { ContainerSettings } from '../docker/container-spec.ts';
import { engineCall } from '../docker/deadline.ts';
import type { Group } from '../docker/labels.ts';
import { splitOutput } from '../docker/output.ts';
import type { ShellContainer } from '../docker/shell-container.ts';
import { BEAT_MS, ENGINE_BEAT_MS } from './relay/heartbeat.mjs';
import { RelayClient, sidecarStopped } from './relay-client.ts';

/** Where the pod's volume is, in every container. */
export const VOLUME_PATH = '/agent-canary';
export const TARGET_STOPPED = "the target's container has stopped";
const PROGRAM_PATH = '/agent-canary-relay';
const RELAY_FOLDER = 'runtime/pod/relay';
const ENGINE_BEAT_PATH = `${PROGRAM_PATH}/engine-beat`;
/** What the relay shares with the process runtime, relative to the harness folder. */
const SHARED_FILES = [
  'base/running-time.mjs',
  'runtime/file-access.mjs',
  'runtime/named-pipes.mjs',
  'runtime/process/process-family.mjs',
  'runtime/process/process-table.mjs',
  'runtime/process/remove-folder.mjs',
];

export interface SidecarOptions {
  /** The id of an image that has `node`, `sh` and `mkfifo`. */
  image: string;
  /** The target's. */
  security: Security;
  joined: Pick<ContainerSettings, 'network' | 'volumes'>;
}

/** Starts the relay, in a container that shares the target's network and processes. */
export async function startSidecar(
  group: Group,
  target: ShellContainer,
  options: SidecarOptions,
): Promise<RelayClient> {
  const docker = await dockerAt(group.engine);
  const container = await ImageContainer.create(
    group,
    { id: options.image, reference: 'the sidecar' },
    {
      ...options.joined,
      role: 'sidecar',
      pidNamespaceOf: target.container.handle.id,
      user: '0:0',
      entrypoint: ['/bin/sh', '-c', 'read -r line'],
      openStdin: true,
      healthcheck: { command: `: >${ENGINE_BEAT_PATH}`, intervalMs: ENGINE_BEAT_MS },
      // To read the target's files and variables through /proc. AppArmor and SELinux allow that only among peers.
      security: {
        capAdd: ['SYS_PTRACE'],
        capDrop: [],
        options: options.security.options.filter((option) => /^(apparmor|label)=/.test(option)),
      },
      files: relayFiles(),
    },
  );
  const { exited } = await container.start();

  let reason: Promise<string> | undefined;
  const onLost = (said: string): Promise<string> => {
    reason ??= afterRelay(target, said);
    return reason;
  };

  const startRelay = async (): Promise<RelayClient> => {
    const exec = await container.handle.exec({
      Cmd: ['node', `${PROGRAM_PATH}/${RELAY_FOLDER}/main.mjs`, VOLUME_PATH, String(target.idlePid), ENGINE_BEAT_PATH],
      AttachStdin: true,
      AttachStdout: true,
      AttachStderr: true,
    });
    const stream = await exec.start({ hijack: true, stdin: true });
    const relay = new RelayClient(stream, splitOutput(docker, stream), onLost);
    // The engine can leave the stream of a killed container open, and Podman even the relay running.
    void exited.then(async () => {
      if (!relay.lost) relay.stop(await onLost(''));
      stream.destroy();
    });
    // A relay that has stopped is reported by whatever needs it next.
    const beating = setInterval(() => relay.call('beat', { call: 'beat' }).catch(() => {}), BEAT_MS).unref();
    void relay.stopped.then(() => clearInterval(beating));
    return relay;
  };
  return engineCall('start the relay', startRelay());
}

/** Ends the target, which a killed relay could not, and tells which of the two went first. */
async function afterRelay({ container }: ShellContainer, said: string): Promise<string> {
  // The engine reports a container's end late, but no process can start in one whose first process has died.
  const targetWentFirst = !said && (await container.exec(['/bin/sh', '-c', ':']).catch(() => undefined))?.code !== 0;
  await container.stop('kill').catch(() => {});
  return targetWentFirst ? TARGET_STOPPED : sidecarStopped(said);
}

/** The relay's first call, which shows whether the sidecar's image can run it. */
export async function greetRelay(relay: RelayClient, sealed: boolean): Promise<void> {
  try {
    await relay.call('start the relay', { call: sealed ? 'seal' : 'refusedHosts' });
  } catch (error) {
    throw new HarnessError(`${messageOf(error)}. CANARY_SIDECAR_IMAGE must name an image with Node 20 or later.`);
  }
}

function relayFiles(): Files {
  const harness = new URL('../../', import.meta.url);
  const own = readdirSync(new URL(RELAY_FOLDER, harness)).map((name) => `${RELAY_FOLDER}/${name}`);
  return Object.fromEntries(
    [...own, ...SHARED_FILES].map((path) => [
      `${PROGRAM_PATH}/${path}`,
      { content: readFileSync(new URL(path, harness)) },
    ]),
  );
}
