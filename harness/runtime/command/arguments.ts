import { createRequire } from 'node:module';
import { basename, delimiter, extname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isFile, statOf } from '../../base/user-paths.ts';
import { type CommandContext, refuse, runTool } from './context.ts';

export interface ResolvedArguments {
  args: string[];
  /** What stands in for the working folder, for tools that look there. */
  env: Record<string, string>;
}

const NODE_LIKE = /^(node|nodejs|tsx|ts-node)$/;
const PYTHON = /^python[\d.]*$/;
const OTHER_INTERPRETERS = /^(bun|deno|ruby|perl|php|java|sh|bash|zsh|dash)$/;
const SCRIPT = /\.([cm]?[jt]sx?|py|rb|pl|php|jar|sh)$/;
const PRELOAD = /^(--import|--loader|--experimental-loader|--require|-r)$/;
const NODE_INLINE = /^(-e|-p|--eval|--print)(=|$)/;
/** Node's options whose value may be the next word. */
const NODE_VALUED =
  /^(-C|--conditions|--env-file(-if-exists)?|--title|--disable-warning|--input-type|--tsconfig|--project|-P)$/;

/** Makes a program's arguments mean, from any folder, what they mean in the project's. */
export async function resolveArguments(
  program: string,
  args: string[],
  context: CommandContext,
): Promise<ResolvedArguments> {
  const name = basename(program);
  if (NODE_LIKE.test(name)) return nodeArguments(name, args, context);

  const isPython = PYTHON.test(name);
  const resolved = args.map((word) => anchorArgument(word, context.root));
  const at = args.findIndex((word) => /^-[a-z]*[cem]$/.test(word) || !/^-|^run$/.test(word));
  const first = args[at];
  if (first === undefined || !(isPython || OTHER_INTERPRETERS.test(name))) return { args: resolved, env: {} };

  if (isPython && /^-[a-z]*m$/.test(first)) {
    const path = [context.root, ...(context.env.PYTHONPATH?.split(delimiter) ?? [])].filter(Boolean);
    return { args: resolved, env: { PYTHONPATH: path.map((entry) => resolve(context.root, entry)).join(delimiter) } };
  }
  const script = resolve(context.root, first);
  if (first.startsWith('-')) resolved.splice(at + 1, 1, ...args.slice(at + 1, at + 2));
  else if (isFile(script)) resolved[at] = script;
  else if (SCRIPT.test(first) && !first.includes(':')) refuseMissing(script, context);
  return { args: resolved, env: {} };
}

/** A bare word stays as it is, because `agent acp` names a subcommand even in a project that has an `acp` folder. */
export function anchorPath(word: string, root: string): string {
  if (isAbsolute(word)) return word;
  const path = resolve(root, word);
  const exists = word.includes('/') ? statOf(path) !== undefined : /\../.test(word) && isFile(path);
  return exists || /^\.\.?(\/|$)/.test(word) ? path : word;
}

function anchorArgument(word: string, root: string): string {
  const [, flag = '', value = word] = /^(--?[\w.-]+=)(.*)$/s.exec(word) ?? [];
  return flag + anchorPath(value, root);
}

async function nodeArguments(name: string, args: string[], context: CommandContext): Promise<ResolvedArguments> {
  const { root } = context;
  const rest = [...args];
  const resolved: string[] = [];
  let usesTsx = name === 'tsx';

  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [flag = '', inlineValue] = word.split(/=(.*)/s);
    if (NODE_INLINE.test(word)) {
      resolved.push(word, ...rest.splice(0, inlineValue === undefined ? 1 : 0));
      break;
    }
    if (PRELOAD.test(flag)) {
      const specifier = inlineValue ?? rest.shift() ?? '';
      usesTsx ||= /^tsx(\/|$)/.test(specifier);
      resolved.push(flag, await preloaded(flag, specifier, context));
    } else if (NODE_VALUED.test(flag)) {
      const value = inlineValue ?? rest.shift() ?? '';
      resolved.push(flag, anchorPath(value, root));
    } else if (word.startsWith('-') || (args[args.length - rest.length - 2]?.startsWith('--') && /^\d+$/.test(word))) {
      resolved.push(anchorArgument(word, root));
    } else {
      resolved.push(entryPoint(resolve(root, word), context));
      break;
    }
  }

  const tsconfig = join(root, 'tsconfig.json');
  const env: Record<string, string> = usesTsx && isFile(tsconfig) ? { TSX_TSCONFIG_PATH: tsconfig } : {};
  return { args: [...resolved, ...rest.map((word) => anchorArgument(word, root))], env };
}

/** Node also takes a folder, or a file without its extension. */
function entryPoint(path: string, context: CommandContext): string {
  if (statOf(path)) return path;
  const completed = ['.js', '.ts'].map((extension) => path + extension).find(isFile);
  if (completed) return completed;
  // tsx runs `main.ts` when asked for `main.js`.
  return extname(path) === '.js' && isFile(path.replace(/js$/, 'ts')) ? path : refuseMissing(path, context);
}

/** Node looks for a preloaded package from the working folder. */
async function preloaded(flag: string, specifier: string, context: CommandContext): Promise<string> {
  const missing = `${flag} ${specifier} was not found from ${context.root}. Install it, or correct the command.`;
  if (flag === '-r' || flag === '--require') {
    try {
      return createRequire(join(context.root, 'package.json')).resolve(specifier);
    } catch {
      refuse(context, missing);
    }
  }
  // ESM's resolver takes no other parent without a flag, so a Node that starts in the project is asked. It is
  // destructured because Vite starts a loader thread, slowing every run, if its config's text has the dotted name.
  const ask = 'const { resolve } = import.meta; try { console.log(resolve(process.argv[1])) } catch {}';
  const url = await runTool(process.execPath, ['--input-type=module', '-e', ask, '--', specifier], context, missing);
  const exists = url.startsWith('file:') ? isFile(fileURLToPath(url)) : url !== '';
  return exists ? url : refuse(context, missing);
}

function refuseMissing(script: string, context: CommandContext): never {
  return refuse(context, `the script ${script} does not exist. Build it first, or correct the path.`);
}
