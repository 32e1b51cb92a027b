import { setTimeout as sleep } from 'node:timers/promises';
import { type Deadline, deadline, runningTime } from '../running-time.mjs';
import type { Exit, TargetProcess } from '../runtime/runtime.ts';

/** How long "nothing came afterwards" listens. */
export const QUIET_MS = 200;
const POLL_MS = 20;
const DRAIN_MS = 1000;

export function quietPeriod(): Promise<void> {
  return new Promise((resolve) => deadline(QUIET_MS, resolve));
}

/** Whether the event came within the limit. A rejection is passed on. */
export async function happens(event: Promise<unknown>, limitMs: number): Promise<boolean> {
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
export async function becomes(condition: () => Promise<boolean>, limitMs: number): Promise<boolean> {
  const end = runningTime() + limitMs;
  while (!(await condition())) {
    if (runningTime() >= end) return false;
    await sleep(POLL_MS);
  }
  return true;
}

/** The exit of a process, once its output is read. A child that outlives it may keep the pipes open for ever. */
export async function drained(process: TargetProcess): Promise<Exit> {
  const pipes = [process.stdout, process.stderr];
  const ended = Promise.all(pipes.map((pipe) => new Promise((done) => pipe.on('end', done).on('close', done))));
  const exit = await process.exited;
  await happens(ended, DRAIN_MS);
  return exit;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}
