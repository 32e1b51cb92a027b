import { mkdtempSync, realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { HarnessError, messageOf } from '../../base/errors.ts';
import type { RunPlan, Target } from '../../config/target.ts';
import { ReaperNote } from '../reaper/notes.mjs';
import { RefusedHosts } from '../refused-hosts.ts';
import type { Runtime, TargetEnvironment } from '../runtime.ts';
import { ProcessEnvironment } from './process-environment.ts';
import { ownOrigin } from './process-family.mjs';
import { systemTable } from './process-table.mjs';
import { ProxyRecorder } from './proxy-recorder.ts';
import { removeFolder } from './remove-folder.mjs';
import { recordedNetwork, usersNetwork } from './variables.ts';

export interface ProcessRuntimeOptions {
  scratch: RunPlan['scratch'];
  model: Target['model'];
  /** Goes into folder names. */
  label: string;
  /** Leaves each environment's home and workspace. */
  keep?: boolean | undefined;
}

/** Runs the target as processes of this machine. */
export class ProcessRuntime implements Runtime {
  readonly description =
    `Process on ${process.platform}/${process.arch} (repeatable isolation, not a security boundary)`;
  readonly #options: ProcessRuntimeOptions;
  readonly #origin = ownOrigin();
  readonly #environments = new Set<ProcessEnvironment>();
  readonly #workerNote: ReaperNote;
  readonly #refused = new RefusedHosts();
  readonly #recorder: ProxyRecorder | undefined;
  #network: Record<string, string> = {};
  #sampler: NodeJS.Timeout | undefined;
  #closed = false;

  private constructor(options: ProcessRuntimeOptions) {
    this.#options = options;
    this.#workerNote = new ReaperNote(options.scratch);
    this.#recorder = options.model === 'live' ? undefined : new ProxyRecorder(this.#refused);
  }

  static async start(options: ProcessRuntimeOptions): Promise<Runtime> {
    try {
      const runtime = new ProcessRuntime(options);
      runtime.#workerNote.write({ kind: 'worker', pid: process.pid, start: runtime.#origin.start });
      runtime.#network = runtime.#recorder ? recordedNetwork(await runtime.#recorder.listen()) : usersNetwork();
      runtime.#sampler = setInterval(() => runtime.#sample(), systemTable.sampleMs).unref();
      return runtime;
    } catch (error) {
      throw new HarnessError(`Could not start the process runtime: ${messageOf(error)}`, { cause: error });
    }
  }

  async open(name: string): Promise<TargetEnvironment> {
    if (this.#closed) throw new HarnessError(`Cannot open the environment "${name}": the runtime is closed.`);
    const { scratch, label } = this.#options;
    const title = `${label}-${name}`.replace(/[^\w-]+/g, '-').slice(0, 16);
    const made: string[] = [];
    const make = (parent: string, prefix: string): string => {
      const folder = mkdtempSync(realpathSync.native(parent) + sep + prefix);
      made.push(folder);
      return folder;
    };
    try {
      const environment: ProcessEnvironment = new ProcessEnvironment({
        // It has no title, because every byte of it is taken from the path of a Unix socket in HOME or TMPDIR.
        inside: make(scratch.inside, ''),
        outside: make(scratch.outside, `${title}-`),
        origin: this.#origin,
        network: this.#network,
        recorder: this.#recorder,
        refused: this.#refused,
        keep: this.#options.keep,
        note: new ReaperNote(scratch),
        onGone: () => this.#environments.delete(environment),
      });
      this.#environments.add(environment);
      return environment;
    } catch (error) {
      await Promise.all(made.map(removeFolder));
      throw new HarnessError(`Could not make the folders for "${name}": ${messageOf(error)}`, { cause: error });
    }
  }

  async refusedHosts(): Promise<string[]> {
    return this.#refused.list();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sampler);
    const results = await Promise.allSettled([...this.#environments].map((environment) => environment.close()));
    await this.#recorder?.close();
    this.#workerNote.withdraw();
    const problems = results.flatMap((result) => (result.status === 'rejected' ? [messageOf(result.reason)] : []));
    if (problems.length > 0) throw new HarnessError(problems.join(' '));
  }

  /** Descent shows only while the parent lives, and no event tells of a grandchild. One scan serves every environment. */
  #sample(): void {
    if (this.#environments.size === 0) return;
    try {
      const environments = [...this.#environments];
      const rows = systemTable.list(this.#origin.start, (pid) => environments.some((each) => each.owns(pid)));
      for (const environment of environments) environment.look(rows);
    } catch {
      // A lasting problem surfaces in `processes` or `close`, where there is a caller to tell.
    }
  }
}
