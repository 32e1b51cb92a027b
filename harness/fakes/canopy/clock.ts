/** The node's time. It follows the real clock until it is frozen, and can be moved forward either way. */
export class Clock {
  #offset = 0;
  #frozenAt: number | undefined;

  now(): number {
    return (this.#frozenAt ?? Date.now()) + this.#offset;
  }

  iso(afterMs = 0): string {
    return new Date(this.now() + afterMs).toISOString().replace('Z', '+00:00');
  }

  advance(ms: number): void {
    this.#offset += ms;
  }

  /** From now on only `advance` moves it. The rate limit refills by this clock too. */
  freeze(): void {
    this.#frozenAt ??= Date.now();
  }
}
