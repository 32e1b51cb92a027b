import { stripVTControlCharacters } from 'node:util';
import type { Capture } from '../../runtime/output.ts';
import { type Finished, type RunOptions, runToEnd } from '../../runtime/run-to-end.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { Program } from './environment.ts';

/** How many bytes are kept from the end of each stream. */
export const OUTPUT_KEPT = 64 * 1024;

type Stream = 'stdout' | 'stderr' | 'merged';
export type Captured = Omit<Finished, Stream> & Record<Stream, string>;

/** Runs a CLI in the workspace. Its output is not redacted yet. */
export async function capture(
  environment: TargetEnvironment,
  { command, env }: Program,
  limitMs: number,
  stopWhen?: RunOptions['stopWhen'],
): Promise<Captured> {
  const options = { env, cwd: environment.paths.workspace, limitMs, limitBytes: OUTPUT_KEPT, keep: 'end' } as const;
  const ran = await runToEnd(environment, command, { ...options, stopWhen });
  return { ...ran, stdout: tailOf(ran.stdout), stderr: tailOf(ran.stderr), merged: tailOf(ran.merged) };
}

function tailOf({ bytes, total }: Capture): string {
  const text = bytes.toString();
  if (total === bytes.length) return stripVTControlCharacters(text);
  // A secret whose name or prefix was cut off would not be recognised, so the first line goes too.
  const whole = text.replace(text.includes('\n') ? /^[^\n]*\n/ : /^\S*\s*\S*/, '');
  return `[${total - Buffer.byteLength(whole)} bytes left out]\n${stripVTControlCharacters(whole)}`;
}
