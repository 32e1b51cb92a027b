import { setTimeout as sleep } from 'node:timers/promises';
import { type Deadline, deadline, runningTime } from './running-time.mjs';

/** How long "nothing came afterwards" listens. */
export const QUIET_MS = 200;
const POLL_MS = 20;

export function quietPeriod(): Promise<void> {
  return new Promise((resolve) => deadline(QUIET_MS, resolve));
}

/** Whether the event came within the limit. A rejection is passed on. */
export async function settlesWithin(event: Promise<unknown>, limitMs: number): Promise<boolean> {
  let timer: Deadline | undefined;
  const expired = new Promise<false>((resolve) => {
    timer = deadline(limitMs, () => resolve(false));
  });
  try {
    return await Promise.race([event.then(() => true), expired]);
  } finally {
    timer?.cancel();
  }
}

/** For state that raises no event where the target runs, such as a file or a process list. */
export async function pollUntil(condition: () => Promise<boolean>, limitMs: number): Promise<boolean> {
  const end = runningTime() + limitMs;
  while (!(await condition())) {
    if (runningTime() >= end) return false;
    await sleep(POLL_MS);
  }
  return true;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}
