import { UsageError } from '../../base/errors.ts';
import { nearest } from '../../base/suggest.ts';
import type { Environment } from '../../base/user-paths.ts';
import { statOf, userPath } from '../../base/user-paths.ts';

const PREFIX = 'RUNTIME_CANARY_';
const KINDS = ['COMMAND', 'HOME', 'ENV'] as const;

/** What the `RUNTIME_CANARY_<RUNTIME>_*` variables say about one runtime. */
export interface Overrides {
  /** The executable. */
  command?: string | undefined;
  /** The folder in which the CLI keeps its login. */
  home?: string | undefined;
  /** More variables for a live run. */
  env: string[];
}

export function overrideName(runtime: string, kind: (typeof KINDS)[number]): string {
  return `${PREFIX}${runtime.toUpperCase().replace(/\W/g, '_')}_${kind}`;
}

export function readOverrides(runtime: string, env: Environment, root: string): Overrides {
  // cmd.exe keeps the quotes of `set NAME="value"`.
  const [command, folder, names = ''] = KINDS.map(
    (kind) => env[overrideName(runtime, kind)]?.trim().replace(/^"(.*)"$/, '$1') || undefined,
  );
  const home = folder && userPath(folder, root, env);
  if (home && !statOf(home)?.isDirectory()) {
    throw new UsageError(
      `${overrideName(runtime, 'HOME')} is "${folder}", but ${home} is not a folder. Give the folder that holds the login, or unset it.`,
    );
  }
  const passed = names.split(/[\s,]+/).filter(Boolean);
  if (passed.some((name) => !/^\w+$/.test(name))) {
    throw new UsageError(`${overrideName(runtime, 'ENV')} takes names of variables, comma-separated, with no values.`);
  }
  return { command, home, env: passed };
}

/** A mistyped override would have the doctor examine something else than was meant. */
export async function refuseStrayOverrides(env: Environment, runtimes: () => Promise<string[]>): Promise<void> {
  const set = Object.keys(env).filter((name) => name.toUpperCase().startsWith(PREFIX) && env[name]?.trim());
  if (set.length === 0) return;
  const known = (await runtimes()).flatMap((runtime) => KINDS.map((kind) => overrideName(runtime, kind)));
  const stray = set.find((name) => !known.includes(process.platform === 'win32' ? name.toUpperCase() : name));
  if (!stray) return;
  const meant = nearest(stray, known);
  const fix = meant ? `Did you mean ${meant}?` : `Use ${PREFIX}<RUNTIME>_ with ${KINDS.join(', ')}.`;
  throw new UsageError(`${stray} is set, but there is no such variable. ${fix}`);
}
