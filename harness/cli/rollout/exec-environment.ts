import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { createInterface } from 'node:readline';
import { HarnessError, messageOf } from '../../base/errors.ts';
import { pollUntil, settlesWithin } from '../../base/wait.ts';
import type { EnvironmentPaths } from '../../config/adapter.ts';
import { textOf } from '../../runtime/output.ts';
import { RelayClient } from '../../runtime/pod/relay-client.ts';
import type { LocalProcess } from '../../runtime/process/local-process.ts';
import { TREE_VARIABLE } from '../../runtime/process/process-family.mjs';
import { ProxyRecorder } from '../../runtime/process/proxy-recorder.ts';
import { PROXIES, recordedNetwork, TRUST } from '../../runtime/process/variables.ts';
import {
  type AnyHostFake,
  type EnvironmentFiles,
  type ProcessInfo,
  type SpawnOptions,
  type TargetEnvironment,
  type TargetProcess,
  TERMINATE_LIMIT_MS,
} from '../../runtime/runtime.ts';
import { type Container, quote } from './container.ts';

const LIMIT_MS = 60_000;
/** Relative to the harness. */
const TUNNEL_FILES = ['cli/rollout/tunnel.mjs', 'runtime/pod/relay/channels.mjs'];

/** Prints the pids of the processes that belong to the environment in `$folder`, and of no others. */
const FAMILY = `grep -lsaF "${TREE_VARIABLE}=$folder" /proc/[0-9]*/environ | cut -d/ -f3`;

/** Makes the folder, and removes it with its processes at a line or the end of stdin, which comes however the canary ends. */
const HOLDER = `
  for base in "\${TMPDIR:-/tmp}" /tmp "$HOME" /dev/shm; do
    folder=$(mktemp -d "$base/.agent-canary.XXXXXX" 2>/dev/null) && break
  done
  [ -d "$folder" ] || { echo 'no folder is writable: mount an emptyDir at /tmp' >&2; exit 1; }
  trap '' HUP PIPE
  cd "$folder" && mkdir home workspace start tmp outside && folder=$(pwd -P) && cd / && echo "$folder"
  read -r line
  kill -KILL $(${FAMILY}) 2>/dev/null
  rm -rf "$folder" 2>/dev/null || { sleep 1; chmod -R u+w "$folder"; rm -rf "$folder"; }`;

function unsupported(): Promise<never> {
  return Promise.reject(new HarnessError('That cannot be done in a deployed container.'));
}

/** A throwaway home in a container that is in service. Of the container's variables, its processes get only a few. */
export class ExecEnvironment implements TargetEnvironment {
  readonly paths: EnvironmentPaths;
  readonly files: EnvironmentFiles;
  readonly spawnTerminal = unsupported;
  readonly dial = unsupported;
  readonly exposeToShell = unsupported;
  readonly #container: Container;
  readonly #folder: string;
  readonly #inherited: string[];
  readonly #holder: LocalProcess;
  readonly #children: LocalProcess[] = [];
  readonly #proxy = new ProxyRecorder();
  #relay: Promise<RelayClient> | undefined;
  #closed: Promise<void> | undefined;

  private constructor(container: Container, holder: LocalProcess, folder: string, online: boolean) {
    this.#container = container;
    this.#holder = holder;
    this.#folder = folder;
    this.#inherited = ['PATH', 'USER', 'LANG', ...(online ? [...PROXIES, 'NO_PROXY', 'no_proxy', ...TRUST] : [])];
    const within = (name: string): string => `${folder}/${name}`;
    this.paths = {
      home: within('home'),
      workspace: within('workspace'),
      start: within('start'),
      temp: within('tmp'),
      outside: within('outside'),
    };
    this.files = {
      write: async (path, content, { mode = 0o644 } = {}) => {
        const base64 = Buffer.from(content).toString('base64');
        const script = `mkdir -p ${quote(posix.dirname(path))} && echo '${base64}' | base64 -d >${quote(path)}`;
        await container.run(`write ${path}`, `${script} && chmod ${mode.toString(8)} ${quote(path)}`);
      },
      read: unsupported,
      mkdir: unsupported,
      snapshot: unsupported,
    };
  }

  /** With `online`, processes also get the container's proxy and CA settings. */
  static async open(container: Container, online: boolean): Promise<ExecEnvironment> {
    const holder = container.start(HOLDER);
    const errors = textOf(holder.stderr, 1000);
    const first = createInterface({ input: holder.stdout })[Symbol.asyncIterator]().next();
    const folder: string | undefined = (await settlesWithin(first, LIMIT_MS)) ? (await first).value : undefined;
    if (folder?.includes('/.agent-canary.')) return new ExecEnvironment(container, holder, folder, online);
    await holder.kill();
    throw new HarnessError(
      `Could not make a throwaway home in ${container.pod}: ${(await errors).trim() || 'no answer'}`,
    );
  }

  async spawn(
    command: readonly string[],
    { env = {}, cwd = this.paths.start }: SpawnOptions = {},
  ): Promise<TargetProcess> {
    const pidFile = quote(`${this.#folder}/pid-${this.#children.length}`);
    const own = { HOME: this.paths.home, TMPDIR: this.paths.temp, ...env, [TREE_VARIABLE]: this.#folder };
    const variables = [
      ...this.#inherited.map((name) => `\${${name}:+"${name}=$${name}"}`),
      ...Object.entries(own).map((pair) => quote(pair.join('='))),
    ];
    const script = `echo $$ >${pidFile} && cd ${quote(cwd)} && exec env -i ${variables.join(' ')} ${quote(...command)}`;
    const child = this.#container.start(script, () => this.#signal('KILL'));
    this.#children.push(child);
    const { stdin, stdout, stderr, exited } = child;
    return {
      stdin,
      stdout,
      stderr,
      exited,
      killTree: () => child.killTree(),
      signal: async (signal) => {
        if (child.running)
          await this.#container.run('signal a process', `kill -${signal.slice(3)} $(cat ${pidFile}) || :`);
      },
    };
  }

  async processes(): Promise<ProcessInfo[]> {
    const script = `for pid in $(${FAMILY}); do echo $pid $(cut -d' ' -f4,2 /proc/$pid/stat 2>/dev/null); done`;
    const lines = await this.#container.run('list processes', `folder=${quote(this.#folder)}; ${script}`);
    return [...lines.matchAll(/^(\d+) (\S*) ?(\S*)/gm)].map(([, pid, command = '', parent]) => ({
      pid: Number(pid),
      parent: Number(parent),
      command,
    }));
  }

  async endProcesses(how: 'clean' | 'kill', graceMs = TERMINATE_LIMIT_MS): Promise<void> {
    const gone = async (): Promise<boolean> => (await this.processes()).length === 0;
    if (await gone()) return;
    if (how === 'clean') await this.#signal('TERM').then(() => pollUntil(gone, graceMs));
    await this.#signal('KILL');
  }

  async expose({ port }: { port: number }): Promise<string> {
    try {
      this.#relay ??= this.#startTunnel();
      const relay = await this.#relay;
      relay.allow(port);
      const seenAs = await relay.call<number>('open a port', { call: 'expose', args: [port] });
      this.#proxy.allow(port, seenAs);
      return `http://127.0.0.1:${seenAs}`;
    } catch (error) {
      const fix = 'That needs `node` on its PATH. For an image with none, set CANARY_MODEL=live.';
      throw new HarnessError(
        `The scripted model cannot be reached from ${this.#container.pod}. ${fix} ${messageOf(error)}`,
      );
    }
  }

  async intercept(fake: AnyHostFake): Promise<Record<string, string>> {
    const { port } = new URL(await this.#proxy.listen(fake));
    return recordedNetwork(await this.expose({ port: Number(port) }));
  }

  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    await this.#proxy.close();
    const all = [...this.#children, this.#holder];
    // kubectl 1.34 does not pass on the end of a stdin that has been silent for a minute, so the holder gets a line.
    this.#holder.stdin.write('\n');
    for (const { stdin } of all) stdin.end();
    await settlesWithin(this.#holder.exited, LIMIT_MS);
    await Promise.all(all.map((child) => child.kill().then(() => child.release())));
    if ((await this.#holder.exited).code !== 0)
      throw new HarnessError(`The throwaway home ${this.#folder} may be left in ${this.#container.pod}.`);
  }

  async #signal(name: 'TERM' | 'KILL'): Promise<void> {
    await this.#container.run(
      'end processes',
      `folder=${quote(this.#folder)}; kill -${name} $(${FAMILY}) 2>/dev/null || :`,
    );
  }

  async #startTunnel(): Promise<RelayClient> {
    const copy = async (path: string): Promise<void> =>
      this.files.write(`${this.#folder}/${path}`, await readFile(new URL(`../../${path}`, import.meta.url)));
    await Promise.all(TUNNEL_FILES.map(copy));
    // Without the container's NODE_OPTIONS, and outside the family, so that it outlives a restart of the agent.
    const tunnel = this.#container.start(
      `exec env -i PATH="$PATH" node ${quote(`${this.#folder}/${TUNNEL_FILES[0]}`)}`,
    );
    this.#children.push(tunnel);
    return new RelayClient(tunnel.stdin, tunnel);
  }
}
