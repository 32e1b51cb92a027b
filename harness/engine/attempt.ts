import type { Verdict } from '../evidence/verdict.ts';
import { toVerdictError } from './recording.ts';

export type Attempted<T> = { value: T; stopped?: undefined } | { value?: undefined; stopped: Verdict };

/** For work that a scenario goes on after: gives its value, or the verdict with which it would have stopped the scenario. */
export async function attempt<T>(work: Promise<T>): Promise<Attempted<T>> {
  try {
    return { value: await work };
  } catch (error) {
    return { stopped: toVerdictError(error).verdict };
  }
}
