// The clock of every limit. Plain Node runs this file too, in the reaper and in a pod's sidecar.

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
    const armed = setTimeout(() => setImmediate(look), ms);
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
