import { settlesWithin } from '../base/wait.ts';
import type { Exit, TargetProcess } from './runtime.ts';

const DRAIN_MS = 1000;

/** The exit of a process, once its output is read. A child that outlives it may keep the pipes open for ever. */
export async function drained(process: TargetProcess): Promise<Exit> {
  const pipes = [process.stdout, process.stderr];
  const ended = Promise.all(pipes.map((pipe) => new Promise((done) => pipe.on('end', done).on('close', done))));
  const exit = await process.exited;
  await settlesWithin(ended, DRAIN_MS);
  return exit;
}
