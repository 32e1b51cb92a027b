import type Docker from 'dockerode';
import { HarnessError } from '../../base/errors.ts';
import { within } from '../../base/wait.ts';
import { reasonOf } from './connection.mjs';

/** Ample for an engine under load. An engine that has hung must not hang the run. */
export const ENGINE_LIMIT_MS = 120_000;

/** A GET with options that Dockerode's own methods lack. At the limit, its connection is closed too. */
export async function ask<T>(
  docker: Docker,
  path: string,
  limitMs: number,
  { query, authconfig }: { query?: Record<string, string>; authconfig?: object } = {},
): Promise<T> {
  const stop = new AbortController();
  // The modem appends `options` to a path that ends in "?", and cuts the last character off any other query.
  const request = {
    path: `${path}?`,
    options: query,
    method: 'GET',
    statusCodes: { 200: true },
    authconfig,
    abortSignal: stop.signal,
  };
  const answer = new Promise<T>((resolve, reject) => {
    docker.modem.dial(request, (error, found) => (error ? reject(error) : resolve(found as T)));
  });
  return within(limitMs, answer).catch((error: unknown) => {
    stop.abort();
    throw error;
  });
}

/** One call to the engine, whose failure is ours and never the target's. `what` completes "The engine could not". */
export async function engineCall<T>(what: string, work: Promise<T>): Promise<T> {
  try {
    return await within(ENGINE_LIMIT_MS, work);
  } catch (error) {
    if (error instanceof HarnessError) throw error;
    throw new HarnessError(`The container engine could not ${what}: ${reasonOf(error)}`, { cause: error });
  }
}
