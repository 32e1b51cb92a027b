import { randomBytes } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { HarnessError, messageOf } from '../../base/errors.ts';
import type { RunPlan } from '../../config/target.ts';
import { systemTable } from '../process/process-table.mjs';
import { ReaperNote } from '../reaper/notes.mjs';
import { engineCall } from './deadline.ts';
import removeLabelled from './remove-labelled.mjs';

export const LABELS = {
  /** The run's id. Whatever has it is removed when that run ends. */
  run: 'agent-canary.run',
  /** One pod or one command within a run. */
  group: 'agent-canary.group',
  /** The process that made it, by which `clean` tells a leftover from something in use. */
  owner: 'agent-canary.owner',
  /** Volumes that the run needs although they are not its own, with commas between them. */
  uses: 'agent-canary.uses',
  /** On a volume that holds a credential: what it is a login for. Such a volume has no `run` label. */
  login: 'agent-canary.login',
} as const;

/** What is needed of a run to make things in its name. Outside Vitest, `startReaper` gives the scratch folders. */
export type RunScope = Pick<RunPlan, 'id' | 'scratch'>;

/** A pid means something only on one machine and in one pid namespace. */
function machine(): string {
  return `${hostname()}${process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid').replace(/\D+/g, ':') : ''}`;
}

/** Undefined when the owner is on another machine. */
export function ownerIsAlive(owner: string): boolean | undefined {
  const [where, pid, start] = owner.split(' ');
  if (where !== machine()) return undefined;
  if (process.platform === 'win32') return canSignal(Number(pid));
  const row = systemTable.get(Number(pid));
  return row?.start === Number(start) && !row.zombie;
}

function canSignal(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Containers and volumes that are removed together: by `remove`, or by the reaper if this process dies first. */
export class Group {
  /** Unique. Names of its containers and volumes start with it. */
  readonly name: string;
  /** For everything that is made in the group. */
  readonly labels: Record<string, string>;
  readonly engine: string;
  readonly #note: ReaperNote;
  readonly #label: string;

  constructor(engine: string, run: RunScope, purpose: string) {
    this.engine = engine;
    this.name = `agent-canary-${run.id}-${purpose}-${randomBytes(3).toString('hex')}`.replace(/[^\w.-]+/g, '-');
    this.#label = `${LABELS.group}=${this.name}`;
    this.labels = {
      [LABELS.run]: run.id,
      [LABELS.group]: this.name,
      [LABELS.owner]: [machine(), process.pid, systemTable.get(process.pid)?.start ?? 0, Date.now()].join(' '),
    };
    this.#note = new ReaperNote(run.scratch);
    try {
      const module = new URL('./remove-labelled.mjs', import.meta.url).href;
      this.#note.write({ kind: 'cleanup', module, data: { engine, label: this.#label, ownerDied: true } });
    } catch (error) {
      throw new HarnessError(`Cannot make containers for a run that is over: ${messageOf(error)}`);
    }
  }

  /** Throws a HarnessError that names whatever the engine still lists. */
  async remove(): Promise<void> {
    const left = await engineCall(`remove ${this.name}`, removeLabelled({ engine: this.engine, label: this.#label }));
    if (left.length > 0) throw new HarnessError(`Could not remove ${left.join('; ')}. Run \`agent-canary clean\`.`);
    this.#note.withdraw();
  }
}
