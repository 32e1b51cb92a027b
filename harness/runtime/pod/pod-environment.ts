import type { Duplex } from 'node:stream';
import { HarnessError } from '../../base/errors.ts';
import type { EnvironmentPaths } from '../../config/adapter.ts';
import type { ResolvedImage } from '../../config/image.ts';
import { type ContainerOptions, ImageContainer } from '../docker/container.ts';
import type { Group } from '../docker/labels.ts';
import type { ShellContainer } from '../docker/shell-container.ts';
import { ProxyRecorder } from '../process/proxy-recorder.ts';
import { recordedNetwork } from '../process/variables.ts';
import type { RefusedHosts } from '../refused-hosts.ts';
import {
  type AnyHostFake,
  type EnvironmentFiles,
  type ProcessInfo,
  type SpawnOptions,
  type TargetEnvironment,
  type TargetProcess,
  TERMINATE_LIMIT_MS,
  type TerminalProcess,
  type TerminalSize,
} from '../runtime.ts';
import { startProcess } from './pod-process.ts';
import type { PodOptions } from './pod-runtime.ts';
import type { RelayClient } from './relay-client.ts';
import { environmentVariables, rehome, rehomeAll } from './variables.ts';

/** What the environments of a pod share. */
export interface Pod {
  options: PodOptions;
  group: Group;
  relay: RelayClient;
  shell: ShellContainer;
  /** Puts a container on the pod's network and volumes. */
  joined: Pick<ContainerOptions, 'network' | 'volumes' | 'files'>;
  /** The target's first container, which owns the pod's network and processes. */
  owner: ShellContainer;
  /** The user's proxy and CA settings, in a pod that has a network. */
  network: Record<string, string>;
  refused: RefusedHosts;
}

export class PodEnvironment implements TargetEnvironment {
  readonly paths: EnvironmentPaths;
  readonly files: EnvironmentFiles;
  readonly #pod: Pod;
  readonly #name: string;
  readonly #children: Promise<TargetProcess | undefined>[] = [];
  readonly #containers: ImageContainer[] = [];
  /** It listens only once the environment intercepts. */
  readonly #proxy: ProxyRecorder;
  readonly #releases: (() => void)[] = [];
  #closed: Promise<void> | undefined;

  constructor(pod: Pod, name: string, paths: EnvironmentPaths) {
    this.#pod = pod;
    this.#name = name;
    this.#proxy = new ProxyRecorder(pod.refused);
    this.paths = paths;
    this.files = {
      read: async (path) => {
        const base64 = await this.#call<string | undefined>(`read ${path}`, 'read', path);
        return base64 === undefined ? undefined : Buffer.from(base64, 'base64');
      },
      write: (path, content, options) =>
        this.#call(`write ${path}`, 'write', path, Buffer.from(content).toString('base64'), options?.mode),
      mkdir: (path) => this.#call(`make ${path}`, 'mkdir', path),
      snapshot: (folder) => this.#call(`list ${folder}`, 'snapshot', folder),
    };
  }

  spawn(command: readonly string[], options: SpawnOptions = {}): Promise<TargetProcess> {
    return this.#start(command, options);
  }

  spawnTerminal(command: readonly string[], options: SpawnOptions & TerminalSize): Promise<TerminalProcess> {
    return this.#start(command, { ...options, env: { TERM: 'xterm-256color', ...options.env } }, options);
  }

  /**
   * A further container of the pod, not yet started: by default the target's image with its own entrypoint, command
   * and ENV. It shares the pod's network and has this environment's folders, with its home as HOME. It has processes of its
   * own, which `processes` and `endProcesses` do not cover, and is removed when the environment closes.
   */
  async createContainer(options: ContainerOptions & { image?: ResolvedImage } = {}): Promise<ImageContainer> {
    if (this.#closed) throw new HarnessError('Cannot make a container: its environment is closed.');
    const { group, joined, network, shell, options: pod } = this.#pod;
    const { image = pod.image } = options;
    const imageHome = image.config.env.HOME ?? shell.home?.path;
    const { home } = this.paths;
    const container = await ImageContainer.create(group, image, {
      security: pod.security,
      workingDir: rehome(image.config.workingDir, imageHome, home),
      ...options,
      env: { ...rehomeAll(image.config.env, imageHome, home), HOME: home, ...network, ...options.env },
      ...joined,
      files: { ...joined.files, ...options.files },
    });
    this.#containers.push(container);
    return container;
  }

  processes(): Promise<ProcessInfo[]> {
    return this.#closed ? Promise.resolve([]) : this.#call("list the target's processes", 'processes');
  }

  async endProcesses(how: 'clean' | 'kill', graceMs = TERMINATE_LIMIT_MS): Promise<void> {
    if (this.#closed) return this.#closed;
    if (how === 'clean') await this.#call("end the target's processes", 'terminate', graceMs);
    await this.#kill();
  }

  /** `as` gives the fake a name and port in the pod, such as discord.com and 443. One environment at a time can hold each. */
  async expose(fake: { port: number }, as: { host?: string; port?: number } = {}): Promise<string> {
    if (as.host !== undefined && !/^[\w.-]+$/.test(as.host)) throw new HarnessError(`"${as.host}" is not a host name.`);
    this.#releases.push(this.#pod.relay.allow(fake.port));
    const port = await this.#call<number>(`expose port ${fake.port}`, 'expose', fake.port, as);
    this.#proxy.allow(fake.port, port);
    return `http://${as.host ?? '127.0.0.1'}:${port}`;
  }

  /** By a proxy, and in a sealed pod by its name server too, for a program that ignores the proxy variables. */
  async intercept(fake: AnyHostFake): Promise<Record<string, string>> {
    this.#releases.push(this.#pod.relay.allow(fake.port));
    if (this.#pod.options.network === 'sealed') await this.#call('answer for every name', 'intercept', fake.port);
    const { port } = new URL(await this.#proxy.listen(fake));
    return recordedNetwork(await this.expose({ port: Number(port) }));
  }

  exposeToShell(fake: { port: number }): Promise<string> {
    this.#releases.push(this.#pod.relay.allow(fake.port));
    return this.#call(`expose port ${fake.port} to a shell`, 'exposeToShell', fake.port);
  }

  async dial(port: number): Promise<Duplex> {
    const connection = this.#pod.relay.take(await this.#call<number>(`connect to port ${port}`, 'dial', port));
    // Like the socket that the process runtime gives.
    connection.allowHalfOpen = false;
    return connection;
  }

  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    for (const release of this.#releases) release();
    await this.#proxy.close();
    await Promise.all(this.#containers.map((container) => container.remove()));
    try {
      await this.#kill();
      await this.#call('close an environment', 'close');
    } catch (error) {
      // The runtime reports a lost pod once, for all its environments.
      if (!this.#pod.relay.lost) throw error;
    }
  }

  async #kill(): Promise<void> {
    const children = await Promise.all(this.#children);
    await this.#call("end the target's processes", 'kill', null);
    await Promise.all(children.map((child) => child?.exited));
  }

  async #start(command: readonly string[], options: SpawnOptions, size?: TerminalSize): Promise<TerminalProcess> {
    if (command.length === 0) {
      throw new HarnessError("The image has no agent command of its own. Set the target's command, or CANARY_COMMAND.");
    }
    if (this.#closed) throw new HarnessError(`Cannot start ${command[0]}: its environment is closed.`);
    const { relay, shell, network } = this.#pod;
    const { image, clearedEnvironment, agent } = this.#pod.options;
    const here = (text: string): string => rehome(text, shell.home?.path, this.paths.home);
    const isAgent = agent?.command.length && agent.command.every((word, index) => word === command[index]);
    const env = {
      ...environmentVariables(image.config.env, clearedEnvironment, this.paths),
      ...network,
      ...options.env,
    };
    const started = startProcess(
      { relay, environment: this.#name, container: shell.container.handle },
      {
        command: isAgent ? command.map(here) : command,
        env: rehomeAll(env, shell.home?.path, this.paths.home),
        cwd: options.cwd ?? (isAgent && agent.workingDir ? here(agent.workingDir) : this.paths.start),
        hasEnv: shell.hasEnv,
      },
      size,
    );
    this.#children.push(started.catch(() => undefined));
    return started;
  }

  #call<T>(what: string, call: string, ...args: unknown[]): Promise<T> {
    return this.#pod.relay.call(what, { environment: this.#name, call, args });
  }
}
