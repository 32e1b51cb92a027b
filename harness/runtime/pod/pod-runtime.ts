import { HarnessError, messageOf } from '../../base/errors.ts';
import type { EnvironmentPaths } from '../../config/adapter.ts';
import { describeSecurity, type ResolvedImage, type Security } from '../../config/image.ts';
import { Group, type RunScope } from '../docker/labels.ts';
import { type ShellContainer, startShell } from '../docker/shell-container.ts';
import { createVolume } from '../docker/volumes.ts';
import { RefusedHosts } from '../refused-hosts.ts';
import type { Runtime } from '../runtime.ts';
import { type Pod, PodEnvironment } from './pod-environment.ts';
import { RESOLV_CONF } from './relay/names.mjs';
import { greetRelay, startSidecar, TARGET_STOPPED, VOLUME_PATH } from './sidecar.ts';
import { carryUsersNetwork } from './users-network.ts';
import type { ClearedEnvironment } from './variables.ts';

export interface PodOptions {
  run: RunScope;
  /** Goes into the names of containers. */
  label: string;
  image: ResolvedImage;
  /** The id of the sidecar's image. */
  sidecar: string;
  security: Security;
  /** A sealed pod has only loopback. The last form joins the network of a container that is not ours, by its id. */
  network: 'sealed' | 'normal' | `container:${string}`;
  /** Without it, processes get all of the image's ENV. */
  clearedEnvironment?: ClearedEnvironment;
  /** The agent's command. Where it names the image's home it gets the environment's, and it starts in `workingDir`. */
  agent?: { command: string[]; workingDir?: string };
  /** Names of existing volumes by mount path, which outlive the pod. One at the image's home seeds each environment's. */
  volumes?: Record<string, string>;
}

/** The options that differ between two images in one pod. */
export type PodImage = Pick<PodOptions, 'image' | 'clearedEnvironment' | 'agent'>;

/**
 * Runs the target in one container of its image, joined to a sidecar. Starting a container takes far longer than
 * starting a process in one, so environments are folders on the pod's volume.
 */
export class PodRuntime implements Runtime {
  readonly description: string;
  cleanup: string | undefined;
  readonly #pod: Pod;
  readonly #environments: PodEnvironment[] = [];
  /** The target's container, unless we are removing it ourselves. */
  #watched: ShellContainer | undefined;
  #opened = 0;
  #closed: Promise<void> | undefined;

  private constructor(pod: Pod) {
    const { image, network, security } = pod.options;
    const emulated = image.platform.startsWith(image.engine.platform) ? '' : `, on ${image.engine.platform}`;
    const routed = network === 'normal' ? 'normal network' : "a running container's network";
    const reach = network === 'sealed' ? 'no route out' : routed;
    this.description = `Pod on ${image.platform} (${image.engine.name}${emulated}; ${reach}; ${describeSecurity(security)})`;
    this.#pod = pod;
    this.#watch(pod.shell);
  }

  static async start(options: PodOptions): Promise<PodRuntime> {
    const group = new Group(options.image.engine.address, options.run, options.label);
    try {
      const runtime = new PodRuntime(await startPod(group, options));
      if (options.network === 'normal') runtime.#pod.network = await carryUsersNetwork(await runtime.open('network'));
      return runtime;
    } catch (error) {
      // If this fails too, the reaper tries again and reports it.
      await group.remove().catch(() => {});
      throw error instanceof HarnessError ? error : new HarnessError(`Could not start the pod: ${messageOf(error)}`);
    }
  }

  /** It asks the sidecar, because the engine tells of a container's end well after its processes have died. */
  async outage(): Promise<string | undefined> {
    const { relay } = this.#pod;
    const shell = this.#watched;
    if (!shell || relay.lost) return relay.lost;
    const trouble = await relay
      .call<boolean>("look for the target's container", { call: 'runs', args: [shell.pid] })
      .then(
        (runs) => (runs ? undefined : TARGET_STOPPED),
        (error: unknown) => `the pod's sidecar does not answer (${messageOf(error)})`,
      );
    if (trouble && shell === this.#watched) relay.stop(trouble);
    return relay.lost;
  }

  async open(name: string): Promise<PodEnvironment> {
    if (this.#closed) throw new HarnessError(`Cannot open the environment "${name}": the runtime is closed.`);
    // Short, because a Unix socket in the environment's TMPDIR has about 100 bytes for its whole path.
    const folder = `${++this.#opened}-${name.replace(/[^\w-]+/g, '-').slice(0, 24)}`;
    const paths = await this.#pod.relay.call<EnvironmentPaths>(`make the folders for "${name}"`, {
      call: 'open',
      args: [folder],
    });
    const environment = new PodEnvironment(this.#pod, folder, paths);
    this.#environments.push(environment);
    return environment;
  }

  /**
   * Replaces the target's container with one of another image, as a deployment does. Each open environment loses
   * its processes and temporary files, and keeps its workspace and what was written in its home.
   */
  async switchImage(next: PodImage): Promise<void> {
    const pod = this.#pod;
    await Promise.all(this.#environments.map((environment) => environment.endProcesses('kill')));
    pod.options = { ...pod.options, ...next };
    this.#watched = undefined;
    const { group, options, joined, owner } = pod;
    // Only an idle shell is left in the old container. The first stays, since the pod ends with it.
    [, pod.shell] = await bothSettled(
      pod.shell === owner ? Promise.resolve() : pod.shell.container.remove(),
      startShell(group, options.image, {
        security: options.security,
        ...joined,
        pidNamespaceOf: owner.container.handle.id,
      }),
    );
    await meet(pod);
    this.#watch(pod.shell);
  }

  async refusedHosts(): Promise<string[]> {
    const { refused, relay } = this.#pod;
    return refused.list(await relay.call<string[]>('list the refused hosts', { call: 'refusedHosts' }));
  }

  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  #watch(shell: ShellContainer): void {
    this.#watched = shell;
    void shell.exited.then(() => this.outage());
  }

  async #close(): Promise<void> {
    const lost = await this.outage();
    this.#watched = undefined;
    // What an environment fails to end or delete goes with the containers, and their removal is checked.
    await Promise.allSettled(this.#environments.map((environment) => environment.close()));
    this.#pod.relay.stop('the pod is closed');
    await this.#pod.group.remove();
    this.cleanup = 'Verified: the engine lists no container, volume or network of the pod';
    if (lost) throw new HarnessError(`The pod ended before its checks did: ${lost}.`);
  }
}

async function startPod(group: Group, options: PodOptions): Promise<Pod> {
  const { security } = options;
  const sealed = options.network === 'sealed';
  await createVolume(group.engine, group.name, group.labels);
  const own = { [VOLUME_PATH]: group.name };
  const volumes = { ...own, ...options.volumes };
  const guest = options.network.startsWith('container:') ? options.network : undefined;
  // Podman leaves a container with no network the name servers of its image.
  const files =
    sealed && options.image.engine.kind === 'podman' ? { '/etc/resolv.conf': { content: RESOLV_CONF } } : undefined;
  const shell = await startShell(group, options.image, {
    role: 'target',
    security,
    files,
    volumes,
    network: guest ?? (sealed ? 'none' : 'bridge'),
  });
  const network = guest ?? `container:${shell.container.handle.id}`;
  const relay = await startSidecar(group, shell, {
    image: options.sidecar,
    security,
    joined: { network, volumes: own },
  });
  await greetRelay(relay, sealed);
  const pod = {
    options,
    group,
    relay,
    shell,
    owner: shell,
    joined: { network, volumes, files },
    network: {},
    refused: new RefusedHosts(),
  };
  await meet(pod);
  return pod;
}

/** A failure of one removes the pod, so it waits for the other, which could still add to it. */
async function bothSettled<A, B>(first: Promise<A>, second: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([first, second]);
  return [await first, await second];
}

function meet({ relay, shell }: Pod): Promise<void> {
  return relay.call("see the target's files", { call: 'meet', args: [shell.pid, shell.home?.real] });
}
