import { fileURLToPath } from 'node:url';
import { HarnessError } from '../../../base/errors.ts';
import { at, stringAt } from '../../../base/json.ts';
import { marker } from '../../../base/marker.ts';
import { duration, within } from '../../../base/wait.ts';
import { LoggedProcess } from '../../../engine/logged-process.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import type { TargetEnvironment, TargetProcess } from '../../../runtime/runtime.ts';
import { BACKEND_FAULTS } from '../fake/faults.ts';
import { adviceForError } from '../gateway/gotchas.ts';
import { parseFrame } from '../protocol.ts';

const HOST = fileURLToPath(new URL('host.mjs', import.meta.url));
const REFERENCE = fileURLToPath(new URL('../reference/backend.ts', import.meta.url));

/** The harness's end of host.mjs. */
export class BackendProcess {
  readonly log: LoggedProcess;
  /** Gets what `handle` emits, by the id of the task that it was given. */
  readonly emitters = new Map<string, (frame: unknown) => void>();
  readonly #process: TargetProcess;
  readonly #pending = new Map<unknown, (problem: string | undefined) => void>();
  #lastId = 0;

  private constructor(context: ScenarioContext, process: TargetProcess, prefix: string) {
    this.#process = process;
    this.log = new LoggedProcess(context, 'backend', process, (line) => {
      if (!line.startsWith(prefix)) return false;
      const message = parseFrame(line.slice(prefix.length));
      this.emitters.get(stringAt(message, 'taskId') ?? '')?.(at(message, 'frame'));
      this.#pending.get(at(message, 'id'))?.(stringAt(message, 'error'));
      return true;
    });
  }

  static async start(context: ScenarioContext, environment: TargetEnvironment): Promise<BackendProcess> {
    const { target, plan } = context;
    const path = target.openclaw?.backend ?? REFERENCE;
    const prefix = marker('host');
    // In the project, whose tsconfig.json then applies to a backend in TypeScript.
    const backend = new BackendProcess(
      context,
      await environment.spawn([process.execPath, HOST, prefix], { cwd: plan.root }),
      prefix,
    );
    const faults = target.faults.filter((fault) => fault in BACKEND_FAULTS);
    const problem = await backend.callWithin(target.timeouts.startup, 'load', path, faults);
    if (!problem) return backend;
    const advice =
      adviceForError(`${problem} ${backend.log.lastLines().text}`) ?? 'See "Your own backend" in docs/openclaw.md.';
    throw new HarnessError(`The backend ${path} could not be loaded: ${problem}. ${advice}`);
  }

  /** Never rejects. Gives what went wrong, if anything did. */
  call(call: 'load' | 'create' | 'handle' | 'cancel' | 'close', ...args: unknown[]): Promise<string | undefined> {
    const id = ++this.#lastId;
    const answered = new Promise<string | undefined>((resolve) => this.#pending.set(id, resolve));
    this.#process.stdin.write(`${JSON.stringify({ id, call, args })}\n`);
    return Promise.race([answered, this.log.exited.then(() => `its process ${this.log.ending}`)]);
  }

  callWithin(limitMs: number, ...call: Parameters<BackendProcess['call']>): Promise<string | undefined> {
    return within(limitMs, this.call(...call), () => `it did not answer within ${duration(limitMs)}`);
  }

  async kill(): Promise<void> {
    await this.#process.killTree();
    await this.log.exited;
  }
}
