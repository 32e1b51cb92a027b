import { availableParallelism, cpus } from 'node:os';

const MAX_ASSURED = 6;
const LOOK_EVERY_MS = 250;
/** The share of one core that has to lie idle for a further scenario to start. */
const IDLE_ENOUGH = 0.6;

/** The milliseconds that all cores together have spent idle. */
function idleTime(): number {
  return cpus().reduce((sum, { times }) => sum + times.idle, 0);
}

/**
 * Decides how many scenarios of a layer run at once. Without a stated limit, one more starts whenever a core lies idle,
 * so that waits overlap with work. Idleness is the whole machine's, so all layers and targets draw on one budget.
 */
export class Slots {
  readonly #assured: number;
  readonly #most: number;
  readonly #waiting: (() => void)[] = [];
  #taken = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(limit: number | undefined) {
    this.#assured = limit ?? Math.min(availableParallelism() + 1, MAX_ASSURED);
    // Bounded, because a container's quota or an engine in a VM can be full while the machine looks idle.
    this.#most = limit ?? this.#assured * 2;
  }

  get taken(): number {
    return this.#taken;
  }

  /** First come, first served. */
  take(): Promise<void> {
    return new Promise((granted) => {
      this.#waiting.push(granted);
      this.#admit(this.#assured);
    });
  }

  release(): void {
    this.#taken--;
    this.#admit(this.#assured);
  }

  #admit(upTo: number): void {
    while (this.#taken < upTo && this.#waiting.length > 0) {
      this.#taken++;
      this.#waiting.shift()?.();
    }
    clearTimeout(this.#timer);
    if (this.#waiting.length === 0 || this.#taken >= this.#most) return;
    const [idle, since] = [idleTime(), performance.now()];
    this.#timer = setTimeout(() => {
      const hasRoom = idleTime() - idle >= IDLE_ENOUGH * (performance.now() - since);
      this.#admit(this.#taken + Number(hasRoom));
    }, LOOK_EVERY_MS);
  }
}
