import { settlesWithin } from '../base/wait.ts';
import { Capture, drained } from './output.ts';
import type { Exit, SpawnOptions, TargetEnvironment } from './runtime.ts';

const MAX_MERGED_BYTES = 1024 * 1024;

export interface RunOptions extends SpawnOptions {
  /** At the limit, its whole tree is killed. Only a command of our own may go without. */
  limitMs?: number;
  /** How much is kept of each stream. The default is all of it. */
  limitBytes?: number;
  keep?: 'start' | 'end';
  /** Gets whole lines of either stream as they come. If it answers true, the tree is killed. It needs `limitMs`. */
  stopWhen?: ((lines: string) => boolean) | undefined;
}

/** Nothing here is redacted. */
export interface Finished extends Exit {
  timedOut: boolean;
  /** It was killed because of `stopWhen`. */
  stopped: boolean;
  stdout: Capture;
  stderr: Capture;
  /** The lines of both streams, in the order in which they ended. */
  merged: Capture;
}

/** Runs one command in an environment, with stdin closed. */
export async function runToEnd(
  environment: TargetEnvironment,
  command: readonly string[],
  { limitMs, limitBytes = Infinity, keep, stopWhen, ...options }: RunOptions = {},
): Promise<Finished> {
  const process = await environment.spawn(command, options);
  process.stdin.end();
  const [stdout, stderr] = [new Capture(limitBytes, keep), new Capture(limitBytes, keep)];
  const read = Promise.all([stdout.follow(process.stdout), stderr.follow(process.stderr)]);
  const mergedBytes = Math.min(limitBytes, MAX_MERGED_BYTES);
  const merged = new Capture(mergedBytes, keep);
  let stop: (stopped: true) => void;
  const stopAsked = new Promise<true>((resolve) => {
    stop = resolve;
  });
  const lines = [process.stdout, process.stderr].map((stream) => {
    const line = { unended: new Capture(mergedBytes, keep) };
    stream.on('data', (chunk: Buffer) => {
      const end = chunk.lastIndexOf('\n') + 1;
      if (end > 0) {
        const whole = Buffer.concat([line.unended.bytes, chunk.subarray(0, end)]);
        merged.add(whole);
        if (stopWhen?.(whole.toString())) stop(true);
        line.unended = new Capture(mergedBytes, keep);
      }
      line.unended.add(chunk.subarray(end));
    });
    return line;
  });

  // A command of our own leaves no child to hold its pipes, and all of its output is needed however late it comes.
  const over = limitMs === undefined ? read.then(() => process.exited) : drained(process);
  const ending = Promise.race([process.exited.then(() => false), stopAsked]);
  const timedOut = limitMs !== undefined && !(await settlesWithin(ending, limitMs));
  const stopped = limitMs !== undefined && !timedOut && (await ending);
  // A process that outlives SIGKILL is for the cleanup to report, and its exit cannot be waited for.
  const stuck = (timedOut || stopped) && (await process.killTree().catch(() => true));
  const exit = stuck ? { code: null, signal: null } : await over;
  for (const { unended } of lines) if (unended.total > 0) merged.add(Buffer.from(`${unended}\n`));
  return { ...exit, timedOut, stopped, stdout, stderr, merged };
}
