import { deadline } from '../../base/running-time.mjs';

/** Lets code wait for a condition on state that others change, without polling. */
export class Changes {
  private readonly waiters = new Set<() => void>();

  /** Call it after each change. */
  notify(): void {
    for (const waiter of [...this.waiters]) waiter();
  }

  /** Gives the first truthy value of `look`, or undefined when the time is up. */
  until<T>(look: () => T, timeoutMs: number): Promise<NonNullable<Exclude<T, false>> | undefined> {
    return new Promise((resolve, reject) => {
      const stop = (): void => {
        timer.cancel();
        this.waiters.delete(waiter);
      };
      const waiter = (last = false): void => {
        try {
          const value = look();
          if (!value && !last) return;
          resolve((value || undefined) as NonNullable<Exclude<T, false>> | undefined);
        } catch (error) {
          reject(error);
        }
        stop();
      };
      const timer = deadline(timeoutMs, () => waiter(true));
      this.waiters.add(waiter);
      waiter();
    });
  }
}
