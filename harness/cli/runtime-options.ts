// What `doctor`, `probe` and `test` share.
import { type Command, InvalidArgumentError } from 'commander';
import { ALL_RUNTIMES } from '../../adapters/doctor/runtimes.ts';
import { UsageError } from '../base/errors.ts';
import { pick, suggest } from '../base/suggest.ts';
import type { Adapter } from '../config/adapter.ts';
import { LONGEST_TIMEOUT } from '../config/variables.ts';
import type { DoctorEnvironment } from '../layers/doctor/environment.ts';
import { Machine } from '../layers/doctor/machine.ts';
import { refuseStrayOverrides } from '../layers/doctor/overrides.ts';
import { notify } from './print.ts';

const SHORTEST_TIMEOUT = 50;

export interface RuntimeOptions {
  /** Absent when the flag was not given. */
  runtime?: string[];
  timeout?: number;
  json?: boolean;
  simulate?: string;
}

export function addRuntimeOptions(command: Command, help: Record<'runtime' | 'timeout' | 'json', string>): Command {
  const names = [...ALL_RUNTIMES.map(({ name }) => name), 'fake'].join(', ');
  return command
    .option('--runtime <id>', `${names}, another adapter or its path; ${help.runtime}`, runtimeList)
    .option('--timeout <ms>', help.timeout, milliseconds)
    .option('--json', help.json)
    .option('--simulate <mode>', 'how the fake runtime behaves (default: success)');
}

export function isAll(words: string[]): boolean {
  return words.some((word) => pick(word, ['all']));
}

/** For the commands that take one runtime. */
export function oneRuntime({ runtime = ['fake'] }: RuntimeOptions): string[] {
  if (runtime.length === 1 && !isAll(runtime)) return runtime;
  throw new UsageError('This command takes one runtime. For several, or all, use `agent-canary doctor`.');
}

/** Checks the input, then gives `work` an environment for each runtime, and leaves nothing of them behind. */
export async function withDoctorEnvironments<T>(
  words: string[],
  { simulate }: RuntimeOptions,
  work: (doctorEnvs: [DoctorEnvironment, ...DoctorEnvironment[]]) => Promise<T>,
): Promise<T> {
  if (isAll(words) && words.length > 1) throw new UsageError('--runtime takes either "all" or names, not both.');
  const adapters = isAll(words) ? ALL_RUNTIMES : [...new Set(await Promise.all(words.map(loadRuntime)))];
  const { env } = process;
  await refuseStrayOverrides(env, async () => [...(await builtInNames()), ...adapters.map(({ name }) => name)]);
  const machine = new Machine({ root: typedIn(), env, notify });
  const doctorEnvs = adapters.map((adapter) => machine.doctorEnv(adapter, simulationFor(adapter, simulate)));
  try {
    return await work(doctorEnvs as [DoctorEnvironment, ...DoctorEnvironment[]]);
  } finally {
    await machine.close();
  }
}

/** `npm run` moves to the package's folder, but a relative path was typed somewhere else. */
export function typedIn(): string {
  const { npm_lifecycle_script: script = '', INIT_CWD: folder } = process.env;
  return (/^(node bin\/)?agent-canary/.test(script) && folder) || process.cwd();
}

export function warnOfUsage(doctorEnvs: DoctorEnvironment[]): void {
  const isFree = doctorEnvs.every(({ adapter }) => adapter.selfTest);
  notify(
    isFree
      ? 'A live run may spend plan or API usage, but not on the fake runtime.'
      : 'A live run sends model requests with your current login, and may spend plan or API usage.',
  );
}

function runtimeList(text: string, earlier: string[] = []): string[] {
  const words = text.split(',').flatMap((word) => word.trim() || []);
  if (words.length === 0) throw new InvalidArgumentError('Name a runtime.');
  return [...new Set([...earlier, ...words])];
}

function milliseconds(text: string): number {
  const value = Number(/^(\d+)\s*(?:ms)?$/i.exec(text.trim())?.[1]);
  if (value >= SHORTEST_TIMEOUT && value <= LONGEST_TIMEOUT) return value;
  throw new InvalidArgumentError(
    `Give a whole number of milliseconds, from ${SHORTEST_TIMEOUT} to ${LONGEST_TIMEOUT}.`,
  );
}

async function builtInNames(): Promise<string[]> {
  const { ADAPTER_CATALOG, builtInAdapters } = await import('../plan/load-adapter.ts');
  return builtInAdapters(ADAPTER_CATALOG);
}

async function loadRuntime(word: string): Promise<Adapter> {
  const listed = ALL_RUNTIMES.find(({ name }) => pick(word, [name]));
  if (listed) return listed;
  if (pick(word, ['fake'])) return (await import('../../adapters/fake.ts')).default;

  const [{ isModulePath, loadAdapter }, { projectContext }, names] = await Promise.all([
    import('../plan/load-adapter.ts'),
    import('./project-targets.ts'),
    builtInNames(),
  ]);
  if (!isModulePath(word) && !pick(word, names)) {
    throw new UsageError(`--runtime is "${word}", but there is no such runtime. ${suggest(word, names)}`);
  }
  const { adapter } = await loadAdapter(word, '--runtime', { ...projectContext(), root: typedIn() });
  if (adapter.cli || adapter.doctor?.command) return adapter;
  throw new UsageError(`--runtime is "${word}", but that adapter names no \`cli\` to examine. Choose another.`);
}

function simulationFor({ name, doctor }: Adapter, word: string | undefined): string | undefined {
  if (word === undefined) return undefined;
  const modes = Object.keys(doctor?.simulations ?? {});
  if (modes.length === 0) {
    throw new UsageError(`--simulate is for the fake runtime, and ${name} is a real one. Use --runtime fake.`);
  }
  const mode = pick(word.replaceAll('_', '-'), modes);
  if (mode) return mode;
  throw new UsageError(`--simulate is "${word}", but there is no such mode. ${suggest(word, modes)}`);
}
