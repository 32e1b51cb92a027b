// Every wait with a limit: for a promise (`within`), for state that announces its changes (`Changes`), and for
// state that does not (`pollUntil`).
import { deadline, within } from './running-time.mjs';

export { pollUntil, within } from './running-time.mjs';

/** How long "nothing came afterwards" listens. */
export const QUIET_MS = 200;

export function quietPeriod(): Promise<void> {
  return new Promise((resolve) => deadline(QUIET_MS, resolve));
}

/** Whether the event came within the limit. A rejection is passed on. */
export function settlesWithin(event: Promise<unknown>, limitMs: number): Promise<boolean> {
  const came = event.then(() => true);
  return within(limitMs, came, () => false);
}

/** Lets code wait for a condition on state that others change, without polling. */
export class Changes {
  readonly #listeners = new Set<() => void>();

  /** Call it after each change. */
  notify(): void {
    for (const listener of [...this.#listeners]) listener();
  }

  /** Gives the function that stops the listening. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** The first truthy value of `look`, or false when the time is up. */
  until<T>(look: () => T, limitMs: number): Promise<NonNullable<T> | false> {
    let stop: () => void;
    const found = new Promise<NonNullable<T>>((resolve, reject) => {
      const check = (): void => {
        try {
          const value = look();
          if (value) resolve(value);
        } catch (error) {
          reject(error);
        }
      };
      stop = this.listen(check);
      check();
    });
    return within(limitMs, found, () => look() || false).finally(() => stop());
  }
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}
