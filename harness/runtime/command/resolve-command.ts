import { realpathSync } from 'node:fs';
import { basename, delimiter, isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../base/errors.ts';
import { homeOf, isFile } from '../../base/user-paths.ts';
import { secretArguments, secretsIn } from '../../evidence/named-secrets.ts';
import { Redactor } from '../../evidence/redactor.ts';
import { anchorPath, resolveArguments } from './arguments.ts';
import { type CommandContext, refuse } from './context.ts';
import { findProgram, searchPath } from './executable.ts';
import { resolveNpx } from './npx.ts';
import { resolveScript } from './package-script.ts';
import { secretsUsedBy } from './used-secrets.ts';
import { splitWords } from './words.ts';

export interface ResolvedCommand {
  /** It starts from any folder, with any home, and with no network. */
  command: string[];
  env: Record<string, string> & { PATH: string };
  /** The files that it names. */
  files: string[];
  /** The secrets that went into it, some of which may now stand under an innocent name. */
  secrets: string[];
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const MAX_NESTED_SCRIPTS = 10;

/** Settles all in a command that depends on the user's folder, home or network. */
export async function resolveCommand(
  written: string | readonly string[],
  outer: CommandContext,
): Promise<ResolvedCommand> {
  const secrets = secretsUsedBy(written, outer.env);
  try {
    const words = typeof written === 'string' ? splitWords(written, outer) : [...written];
    secrets.push(...secretArguments(words));
    return await resolveWords(words, outer, secrets);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // A refusal quotes expanded words, and the output of tools that had all of the user's variables.
    const redactor = new Redactor();
    for (const secret of [...secrets, ...secretsIn(outer.env)]) redactor.add(secret);
    throw new UsageError(redactor.text(error.message));
  }
}

/** Adds to `secrets` those that package scripts take in. */
async function resolveWords(typed: string[], outer: CommandContext, secrets: string[]): Promise<ResolvedCommand> {
  let context = outer;
  let words = typed;
  const env: Record<string, string> = {};
  const set = (name: string, value: string): void => {
    env[name] = value;
    context = { ...context, env: { ...context.env, [name]: value } };
  };

  for (let scripts = 0; ; ) {
    const [first, ...args] = words.map((word) => expandHome(word, context));
    if (!first) refuse(context, 'it names no program. Give the command that speaks ACP.');
    const [, variable, value = ''] = ASSIGNMENT.exec(first) ?? [];
    const name = basename(first);
    const fetched = npxArguments(name, args);

    if (variable) {
      set(variable, variable === 'PATH' ? value : anchorPath(value, context.root));
      words = args;
    } else if (/^(env|cross-env|exec)$/.test(name) && !args[0]?.startsWith('-')) {
      words = args;
    } else if (fetched) {
      const found = await resolveNpx(fetched, context);
      set('PATH', [...found.bins, ...searchPath(context)].join(delimiter));
      words = found.words;
    } else if (/^(npm|pnpm|yarn)$/.test(name)) {
      if (++scripts > MAX_NESTED_SCRIPTS)
        refuse(outer, 'its package scripts call each other without end. Fix package.json.');
      const script = await resolveScript(name, args, context);
      ({ words, context } = script);
      secrets.push(...script.secrets);
    } else if (name === 'uvx' || (/^(uv|pipx)$/.test(name) && args[0] === 'run')) {
      refuse(
        context,
        `${name} needs your home and the network, and the target gets neither. Install the agent first, and name its program, such as .venv/bin/<agent>.`,
      );
    } else {
      const { program, path } = await findProgram(first, context);
      const resolved = await resolveArguments(program, args, context);
      const command = [program, ...resolved.args];
      return {
        command,
        env: { ...env, ...resolved.env, PATH: path.join(delimiter) },
        files: filesIn(command),
        secrets,
      };
    }
  }
}

/** The arguments as npx would take them, if this is npx under any of its names. */
function npxArguments(name: string, args: string[]): string[] | undefined {
  if (/^(npx|pnpx|bunx)$/.test(name)) return args;
  return /^(npm|pnpm|yarn)$/.test(name) && /^(exec|x|dlx)$/.test(args[0] ?? '') ? args.slice(1) : undefined;
}

function expandHome(word: string, { env }: CommandContext): string {
  return word.replace(/(?<=^|^[\w.-]+=)~(?=\/|$)/, () => homeOf(env));
}

function filesIn(command: string[]): string[] {
  const paths = command
    .map((word) => word.replace(/^--?[\w.-]+=/, ''))
    .map((word) => (word.startsWith('file:///') && URL.canParse(word) ? fileURLToPath(word) : word));
  return paths.filter((path) => isAbsolute(path) && isFile(path)).map((path) => realpathSync(path));
}
