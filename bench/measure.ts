// Every figure is a ratio of things measured in turns, in one run, so that a change in load affects all of them.
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

export const ROOT = join(import.meta.dirname, '..');
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);
const FIRST_ROUND = process.env.BENCH_WARM_UP === '0' ? 1 : 0;

export const scratch = mkdtempSync(join(tmpdir(), 'canary-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** Where `canaryRun` leaves its report. */
export const OUT = join(scratch, 'report');

/** Does one thing and gives the seconds that it took. It rejects on a failure, which would otherwise look like speed. */
export type Contender = () => Promise<number>;

function vitest(cwd: string, args: string[], env: Record<string, string>): Contender {
  const command = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', ...args];
  return async () => (await execa(process.execPath, command, { cwd, env })).durationMs / 1000;
}

/** `vitest run` on one test that does nothing, with no config. */
export function emptyVitest(): Contender {
  const project = mkdtempSync(join(scratch, 'empty-'));
  symlinkSync(join(ROOT, 'node_modules'), join(project, 'node_modules'));
  writeFileSync(join(project, 'empty.test.ts'), "import { test } from 'vitest';\ntest('nothing', () => {});\n");
  return vitest(project, [], {});
}

/** With no layer, it runs them all. */
export function canaryRun(
  layer: string | undefined,
  env: Record<string, string> = {},
  { args = [], root = ROOT }: { args?: string[]; root?: string } = {},
): Contender {
  return vitest(root, [...(layer ? ['--project', layer] : []), ...args], { ...env, CANARY_OUT: OUT });
}

/** Prints and gives each one's median. A first round, which fills the caches, is not counted. */
export async function medians<Name extends string>(contenders: Record<Name, Contender>): Promise<Record<Name, number>> {
  const entries = Object.entries<Contender>(contenders).map(([name, run]) => ({ name, run, times: [] as number[] }));
  for (let round = FIRST_ROUND; round <= ROUNDS; round++) {
    for (const { run, times } of entries) {
      const seconds = await run();
      if (round > 0) times.push(seconds);
    }
  }
  const load = loadavg()[0]?.toFixed(1);
  console.log(`Medians of ${ROUNDS} rounds: Node ${process.version}, ${availableParallelism()} cores, load ${load}`);
  const result = entries.map(
    ({ name, times }) => [name, times.toSorted((a, b) => a - b)[ROUNDS >> 1] ?? Number.NaN] as const,
  );
  for (const [name, seconds] of result) console.log(`  ${name.padEnd(28)}${seconds.toFixed(2)} s`);
  return Object.fromEntries(result) as Record<Name, number>;
}

/** Prints a figure beside its limit, and makes the exit code say whether it was kept. */
export function holdTo(label: string, figure: number, limit: number, unit = 'x'): void {
  console.log(`${label}: ${figure.toFixed(2)} ${unit} (limit ${limit} ${unit})`);
  if (!(figure <= limit)) process.exitCode = 1;
}
