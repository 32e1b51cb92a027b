import { availableParallelism, loadavg } from 'node:os';

/** A run keeps up to about three tasks for each core busy by itself. */
const MAX_TASKS_PER_CORE = 4;

/** How overloaded the machine is, for a sentence. Undefined if a program on it can be expected to meet its limits. */
export function overload(): string | undefined {
  const [load = 0] = loadavg();
  const cores = availableParallelism();
  return load > cores * MAX_TASKS_PER_CORE ? `a load of ${Math.round(load)} on ${cores} cores` : undefined;
}
