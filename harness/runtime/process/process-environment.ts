import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { HarnessError, messageOf } from '../../base/errors.ts';
import type { EnvironmentPaths } from '../../config/adapter.ts';
import type { ReaperNote } from '../reaper/notes.mjs';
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
import { localFiles } from './local-files.ts';
import { failedStart, LocalProcess } from './local-process.ts';
import { type Origin, ProcessFamily, TREE_VARIABLE } from './process-family.mjs';
import { type Row, systemTable } from './process-table.mjs';
import { ProxyRecorder } from './proxy-recorder.ts';
import { removeFolder } from './remove-folder.mjs';
import { environmentVariables, homeFolders, recordedNetwork } from './variables.ts';
import type { Root } from './windows-tree.mjs';

const PIPE_HOST = fileURLToPath(new URL('./pipe-host.mjs', import.meta.url));
const WINDOWS_TREE = new URL('./windows-tree.mjs', import.meta.url).href;

export interface EnvironmentSetup {
  /** Two empty folders, which the environment owns from now on. */
  inside: string;
  outside: string;
  origin: Origin;
  network: Record<string, string>;
  recorder: ProxyRecorder | undefined;
  refused: RefusedHosts;
  note: ReaperNote;
  /** `close` leaves the folder `inside`. */
  keep?: boolean | undefined;
  /** Called once nothing of the environment is left. */
  onGone(): void;
}

export class ProcessEnvironment implements TargetEnvironment {
  readonly paths: EnvironmentPaths;
  readonly files: EnvironmentFiles;
  readonly #setup: EnvironmentSetup;
  readonly #roots: string[];
  readonly #family: ProcessFamily;
  readonly #children: LocalProcess[] = [];
  /** On Windows, which shows nothing of the family: what was started, by tree. */
  readonly #windowsRoots = new Map<string, Root>();
  /** The environment's own, which listens only once it intercepts. */
  readonly #proxy: ProxyRecorder;
  readonly #releases: (() => void)[] = [];
  #closed: Promise<void> | undefined;

  constructor(setup: EnvironmentSetup) {
    const { inside, outside } = setup;
    this.#setup = setup;
    this.#roots = [inside, outside];
    this.#family = new ProcessFamily(this.#roots, setup.origin);
    this.#proxy = new ProxyRecorder(setup.refused);
    this.files = localFiles(this.#roots);
    this.paths = {
      home: join(inside, 'home'),
      workspace: join(inside, 'workspace'),
      start: join(inside, 'start'),
      temp: join(inside, 'tmp'),
      outside: join(outside, 'outside'),
    };
    for (const folder of Object.values(this.paths)) mkdirSync(folder);
    for (const folder of Object.values(homeFolders(this.paths.home))) mkdirSync(folder, { recursive: true });
  }

  get variables(): Record<string, string> {
    return { ...environmentVariables(this.paths), ...this.#setup.network };
  }

  get isKept(): boolean {
    return this.#setup.keep ?? false;
  }

  async spawn([program, ...args]: readonly string[], options: SpawnOptions = {}): Promise<TargetProcess> {
    if (program === undefined) throw new HarnessError('Cannot start an empty command.');
    if (this.#closed || !existsSync(this.#setup.inside)) {
      throw new HarnessError(`Cannot start ${program}: its environment is closed.`);
    }
    const cwd = options.cwd ?? this.paths.start;
    const tree = `${this.#setup.inside}/${this.#children.length}`;
    const env = { ...this.variables, [TREE_VARIABLE]: tree, ...options.env };
    const from = Date.now();
    let child: ChildProcessWithoutNullStreams;
    try {
      // On Windows `detached` opens a console, and takes the child out of the job that ends with this process.
      child = spawn(program, args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true });
      if (child.pid === undefined) throw (await once(child, 'error'))[0];
    } catch (error) {
      return failedStart(program, cwd, error as NodeJS.ErrnoException);
    }
    const started = new LocalProcess(child, () => this.#kill(tree));
    this.#children.push(started);
    if (process.platform === 'win32') {
      const root: Root = { pid: child.pid, from, spawned: Date.now() };
      this.#windowsRoots.set(tree, root);
      child.once('exit', () => Object.assign(root, { until: Date.now() }));
    }
    try {
      this.#family.adopt(child.pid, tree);
      this.#tellReaper();
    } catch (error) {
      await started.killTree();
      throw new HarnessError(`Could not keep track of ${program}: ${messageOf(error)}`, { cause: error });
    }
    return started;
  }

  async spawnTerminal(command: readonly string[], options: SpawnOptions & TerminalSize): Promise<TerminalProcess> {
    return (await import('./local-terminal.ts')).startTerminal(this, command, options);
  }

  async processes(): Promise<ProcessInfo[]> {
    // An empty list would pass for "nothing was left running".
    if (process.platform === 'win32') throw new HarnessError('Processes cannot be listed on Windows. Use WSL.');
    try {
      return this.look().map((row) => ({ pid: row.pid, parent: row.parent, command: systemTable.command(row) }));
    } catch (error) {
      throw new HarnessError(`Could not list the target's processes: ${messageOf(error)}`, { cause: error });
    }
  }

  owns(pid: number): boolean {
    return this.#family.has(pid);
  }

  /** Finds the environment's processes, among `rows` if a scan is at hand, and remembers them. */
  look(rows?: Row[]): Row[] {
    if (this.#children.length === 0) return [];
    const found = this.#family.find({ rows });
    if (!this.#closed) this.#tellReaper();
    return found;
  }

  async endProcesses(how: 'clean' | 'kill', graceMs = TERMINATE_LIMIT_MS): Promise<void> {
    if (this.#children.length === 0) return;
    const children = [...this.#children];
    if (how === 'clean') await this.#family.terminate(graceMs);
    await this.#kill();
    await Promise.all(children.filter((child) => child.running).map((child) => child.kill()));
  }

  async expose({ port }: { port: number }): Promise<string> {
    const { recorder } = this.#setup;
    if (recorder) this.#releases.push(recorder.allow(port));
    this.#proxy.allow(port);
    return `http://127.0.0.1:${port}`;
  }

  async intercept(fake: AnyHostFake): Promise<Record<string, string>> {
    return recordedNetwork(await this.#proxy.listen(fake));
  }

  async exposeToShell({ port }: { port: number }): Promise<string> {
    if (process.platform === 'win32') throw new HarnessError('Windows has no /bin/sh to stand in for a fake. Use WSL.');
    const folder = mkdtempSync(join(this.#setup.inside, '.pipes-'));
    const host = spawn(process.execPath, [PIPE_HOST, folder, String(port)], { env: { PATH: process.env.PATH } });
    this.#releases.push(() => host.kill('SIGKILL'));
    const failure = text(host.stderr).then((said) => {
      throw new HarnessError(`Could not make the pipes that lead to a fake: ${said.trim()}`);
    });
    return String((await Promise.race([once(host.stdout, 'data'), failure]))[0]);
  }

  async dial(port: number): Promise<Duplex> {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    this.#releases.push(() => socket.destroy());
    return socket;
  }

  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    const problems: string[] = [];
    for (const release of this.#releases) release();
    await this.#proxy.close();
    await this.endProcesses('kill').catch((error) => problems.push(messageOf(error)));
    for (const child of this.#children) child.release();
    const removed = this.isKept ? [this.#setup.outside] : this.#roots;
    const folders = (await Promise.all(removed.map(removeFolder))).flat();
    if (folders.length > 0) problems.push(`Could not remove ${folders.join('; ')}.`);
    if (problems.length > 0) throw new HarnessError(problems.join(' '));
    this.#setup.note.withdraw();
    this.#setup.onGone();
  }

  async #kill(tree?: string): Promise<void> {
    const survivors =
      process.platform === 'win32'
        ? await this.#killOnWindows(tree)
        : (await this.#family.kill(tree)).map((row) => this.#family.describe(row));
    if (survivors.length > 0) throw new HarnessError(`Still running after SIGKILL: ${survivors.join('; ')}.`);
  }

  async #killOnWindows(tree?: string): Promise<string[]> {
    const roots = [...this.#windowsRoots].flatMap(([name, root]) =>
      tree === undefined || name === tree ? [root] : [],
    );
    try {
      return (await import('./windows-tree.mjs')).default(roots);
    } catch (error) {
      // Where PowerShell is locked down, the handles still end what is running.
      await Promise.all(this.#children.filter((child) => child.running).map((child) => child.kill()));
      throw new HarnessError(`Could not look for leftover processes: ${messageOf(error)}`, { cause: error });
    }
  }

  #tellReaper(): void {
    this.#setup.note.write(
      process.platform === 'win32'
        ? { kind: 'cleanup', module: WINDOWS_TREE, data: [...this.#windowsRoots.values()] }
        : { kind: 'family', memory: this.#family.memory() },
    );
  }
}
