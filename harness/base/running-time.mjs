// The clock of every limit, and the waits that plain Node needs too: in the reaper and in a pod's sidecar.
import { setTimeout as sleep } from 'node:timers/promises';

const TICK_MS = 250;
/** No tick for this long means that the process was suspended or starved, or that the machine slept. */
const STALL_MS = 1000;

let counted = 0;
/** @type {number | undefined} */
let readAt;

/** Like `performance.now()`, but it stands still while this process is not running. @returns {number} */
export function runningTime() {
  const now = performance.now();
  if (readAt === undefined) setInterval(runningTime, TICK_MS).unref();
  else if (now - readAt < STALL_MS) counted += now - readAt;
  readAt = now;
  return counted;
}

/**
 * @typedef {object} Deadline
 * @property {() => void} cancel
 * @property {() => void} restart Gives it the whole limit again.
 */

/**
 * A timer in running time. It lets waiting input be read before it expires: if we were the slow side, the answer may
 * be in the pipe already.
 * @param {number} limitMs @param {() => void} expire
 * @param {{ ref?: boolean }} [options] With `ref: false`, it does not keep the process alive.
 * @returns {Deadline}
 */
export function deadline(limitMs, expire, { ref = true } = {}) {
  let end = runningTime() + limitMs;
  let cancelled = false;
  /** @param {number} ms @returns {NodeJS.Timeout} */
  const arm = (ms) => {
    const armed = setTimeout(() => setImmediate(look), Math.max(ms, 0));
    return ref ? armed : armed.unref();
  };
  const look = () => {
    if (cancelled) return;
    const left = end - runningTime();
    if (left > 0) timer = arm(left);
    else expire();
  };
  let timer = arm(limitMs);
  return {
    cancel() {
      cancelled = true;
      clearTimeout(timer);
    },
    restart() {
      end = runningTime() + limitMs;
    },
  };
}

/** `AbortSignal.timeout` in running time. @param {number} limitMs @returns {AbortSignal} */
export function timeoutSignal(limitMs) {
  const controller = new AbortController();
  const reason = new DOMException('The operation was aborted due to timeout', 'TimeoutError');
  deadline(limitMs, () => controller.abort(reason), { ref: false });
  return controller.signal;
}

/**
 * What the work gives, or else what `late` gives or throws once the limit is over.
 * @template T, [Late=never]
 * @param {number} limitMs @param {Promise<T>} work @param {() => Late} [late] The default throws a plain Error.
 * @returns {Promise<T | Late>}
 */
export function within(limitMs, work, late) {
  /** @type {Deadline} */
  let timer;
  const expired = new Promise((resolve) => {
    timer = deadline(limitMs, () => resolve(undefined));
  }).then(late ?? (() => Promise.reject(new Error(`no answer in ${limitMs / 1000} s`))));
  return Promise.race([work, /** @type {Promise<Late>} */ (expired)]).finally(() => timer.cancel());
}

/**
 * The first truthy value of `look`, or false when the time is up. It is for state that raises no event, such as a
 * file or a process list. The pause between two looks starts at `firstMs`, and doubles up to `intervalMs`.
 * @template T
 * @param {() => T | Promise<T>} look @param {number} limitMs @param {{ intervalMs?: number, firstMs?: number }} [pause]
 * @returns {Promise<NonNullable<T> | false>}
 */
export async function pollUntil(look, limitMs, { intervalMs = 20, firstMs = intervalMs } = {}) {
  const end = runningTime() + limitMs;
  for (let pauseMs = firstMs; ; pauseMs = Math.min(pauseMs * 2, intervalMs)) {
    const found = await look();
    if (found) return found;
    const leftMs = end - runningTime();
    if (leftMs <= 0) return false;
    await sleep(Math.min(pauseMs, leftMs));
  }
}
