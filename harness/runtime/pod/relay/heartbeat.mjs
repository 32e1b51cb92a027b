// An engine that crashes leaves its containers running and their stdin open, so only silence shows that the host is gone.
// A suspended canary is silent too. The two differ in that a live engine goes on running the sidecar's healthcheck.
import { existsSync, rmSync } from 'node:fs';

export const BEAT_MS = 5000;
export const ENGINE_BEAT_MS = 15_000;
/** Counted in beats and not by the clock, so that a machine which has slept is not taken for gone. */
const MAX_MISSED = 12;
/** A live engine does not always notice that a canary on another machine has gone for good. */
const MAX_MISSED_BY_CANARY = 720;

/**
 * @param {import('node:stream').Readable} stream From the canary.
 * @param {string} engineBeatFile The healthcheck makes it.
 * @param {(reason: string) => void} then
 */
export function onSilence(stream, engineBeatFile, then) {
  let missedByBoth = 0;
  let missedByCanary = 0;
  stream.on('data', () => {
    missedByBoth = 0;
    missedByCanary = 0;
  });
  setInterval(() => {
    if (existsSync(engineBeatFile)) missedByBoth = 0;
    rmSync(engineBeatFile, { force: true });
    if (++missedByBoth > MAX_MISSED) then('the canary and the engine were silent for a minute');
    else if (++missedByCanary > MAX_MISSED_BY_CANARY) then('the canary was silent for an hour');
  }, BEAT_MS);
}
