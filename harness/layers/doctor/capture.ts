import { stripVTControlCharacters } from 'node:util';
import { settlesWithin } from '../../base/wait.ts';
import { drained } from '../../runtime/drained.ts';
import type { Exit, TargetEnvironment } from '../../runtime/runtime.ts';
import type { Program } from './environment.ts';

/** How many characters are kept from the end of each stream. */
export const OUTPUT_KEPT = 64 * 1024;

/** Nothing here is redacted yet. */
export interface Captured extends Exit {
  timedOut: boolean;
  stdout: string;
  stderr: string;
  /** The lines of both streams, in the order in which they ended. */
  merged: string;
}

/** The end of a text that may be of any length. */
class Tail {
  #text = '';
  #total = 0;

  add(text: string): void {
    this.#total += text.length;
    this.#text = (this.#text + text).slice(-OUTPUT_KEPT);
  }

  toString(): string {
    if (this.#total === this.#text.length) return stripVTControlCharacters(this.#text);
    // A secret whose name or prefix was cut off would not be recognised, so the first line goes too.
    const whole = this.#text.replace(this.#text.includes('\n') ? /^[^\n]*\n/ : /^\S*\s*\S*/, '');
    return `[${this.#total - whole.length} characters left out]\n${stripVTControlCharacters(whole)}`;
  }
}

/** Runs a command in the workspace with stdin closed. At the limit, its whole tree is killed. */
export async function capture(
  environment: TargetEnvironment,
  { command, env }: Program,
  limitMs: number,
): Promise<Captured> {
  const process = await environment.spawn(command, { env, cwd: environment.paths.workspace });
  process.stdin.end();
  const merged = new Tail();
  const [stdout, stderr] = [process.stdout, process.stderr].map((stream) => {
    const kept = { tail: new Tail(), unended: '' };
    stream.setEncoding('utf8').on('data', (text: string) => {
      kept.tail.add(text);
      const pending = kept.unended + text;
      const end = pending.lastIndexOf('\n') + 1;
      merged.add(pending.slice(0, end));
      kept.unended = pending.slice(end).slice(-OUTPUT_KEPT);
    });
    return kept;
  });

  const ended = drained(process);
  const timedOut = !(await settlesWithin(process.exited, limitMs));
  // A process that outlives SIGKILL is for the cleanup check to report, and its exit cannot be waited for.
  const stuck = timedOut && (await process.killTree().catch(() => true));
  const exit = stuck ? { code: null, signal: null } : await ended;
  for (const kept of [stdout, stderr]) if (kept?.unended) merged.add(`${kept.unended}\n`);
  return { ...exit, timedOut, stdout: `${stdout?.tail}`, stderr: `${stderr?.tail}`, merged: `${merged}` };
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}
