import { availableParallelism, cpus } from 'node:os';
import type { Target } from '../config/target.ts';
import { adapterOf } from './target-adapter.ts';

const MAX_ASSURED = 6;
/** The share of one core that has to lie idle for a further slot to be given. */
const IDLE_ENOUGH = 0.6;

interface SlotLimits {
  /** This many are given at once. */
  assured: number;
  /** Bounded, because a container's quota or an engine in a VM can be full while the machine looks idle. */
  most: number;
  /** How long a core has to lie idle for each further one. */
  idleMs: number;
}

/** For the scenarios of one layer on one target. */
export function scenarioSlots(limit: number | undefined): Slots {
  const assured = limit ?? Math.min(availableParallelism() + 1, MAX_ASSURED);
  return new Slots({ assured, most: limit ?? assured * 2, idleMs: 250 });
}

/** For the targets of one layer. The next starts early only in a long wait, not in the lull while a process starts. */
export async function targetSlots(targets: Target[]): Promise<Slots> {
  const adapters = await Promise.all(targets.map(adapterOf));
  // A candidate and its baseline would share a fixed port, a lock or an account.
  const takeTurns =
    targets.some(({ model }) => model === 'live') ||
    [...targets, ...adapters].some(({ concurrency }) => concurrency !== undefined);
  return new Slots({ assured: 1, most: takeTurns ? 1 : 2, idleMs: 2000 });
}

/** The milliseconds that all cores together have spent idle. */
function idleTime(): number {
  return cpus().reduce((sum, { times }) => sum + times.idle, 0);
}

/**
 * Decides how many things run at once. One more starts whenever a core lies idle, so that waits overlap with work.
 * Idleness is the whole machine's, so all layers and targets draw on one budget.
 */
export class Slots {
  readonly #limits: SlotLimits;
  readonly #waiting: { rank: () => number; grant: () => void }[] = [];
  #taken = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(limits: SlotLimits) {
    this.#limits = limits;
  }

  get taken(): number {
    return this.#taken;
  }

  /** The highest rank goes first, and among equals the earliest. A rank may change during the wait. */
  take(rank: () => number = () => 0): Promise<void> {
    return new Promise((grant) => {
      this.#waiting.push({ rank, grant });
      this.#admit(this.#limits.assured);
    });
  }

  release(): void {
    this.#taken--;
    this.#admit(this.#limits.assured);
  }

  #admit(upTo: number): void {
    while (this.#taken < upTo && this.#waiting.length > 0) {
      this.#taken++;
      this.#waiting.sort((a, b) => b.rank() - a.rank());
      this.#waiting.shift()?.grant();
    }
    clearTimeout(this.#timer);
    if (this.#waiting.length === 0 || this.#taken >= this.#limits.most) return;
    const [idle, since] = [idleTime(), performance.now()];
    this.#timer = setTimeout(() => {
      const hasRoom = idleTime() - idle >= IDLE_ENOUGH * (performance.now() - since);
      this.#admit(this.#taken + Number(hasRoom));
    }, this.#limits.idleMs);
  }
}
