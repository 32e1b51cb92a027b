import { basename, delimiter, dirname, join, sep } from 'node:path';
import { isFile, upwardsFrom } from '../../base/user-paths.ts';
import { type CommandContext, refuse, runTool } from './context.ts';
import { findOnPath, projectBins, searchPath } from './executable.ts';
import { type PackageJson, readPackage } from './package-json.ts';

interface Request {
  /** From `--package`. */
  packages: string[];
  /** Options that npm gets as they are. */
  options: string[];
  mayInstall: boolean;
  /** The package or program, then its arguments. */
  words: string[];
}

/** The command that `npx` would run. The target has no network, so a package that is missing is installed now. */
export async function resolveNpx(
  args: string[],
  context: CommandContext,
): Promise<{ words: string[]; bins: string[] }> {
  const request = readRequest(args, context);
  const [first, ...rest] = request.words;
  if (first === undefined) refuse(context, 'it names no package to run. Write: npx <package> [arguments]');
  const passed = rest[0] === '--' ? rest.slice(1) : rest;

  const local = request.packages.length === 0 ? installedProgram(first, context) : undefined;
  if (local) return { words: [...local, ...passed], bins: [] };
  if (!request.mayInstall)
    refuse(context, `"${first}" is not installed, and the command forbids installing it. Install it first.`);

  const cache = await install(request.packages.length > 0 ? request.packages : [first], request.options, context);
  const bins = cache ? [join(cache, 'node_modules/.bin')] : [];
  if (request.packages.length > 0) return { words: [findOnPath(first, bins) ?? first, ...passed], bins };

  // The cache folder depends on just this package, so it knows the name behind a URL or a path too.
  const name = (cache && Object.keys(readPackage(cache, context)?.dependencies ?? {})[0]) || nameOf(first);
  const program = programOf(name, cache ?? context.root, context);
  if (!program)
    refuse(context, `the package "${first}" has no single program. Write: npx --package ${first} <program>`);
  return { words: [program, ...passed], bins };
}

function readRequest(args: string[], context: CommandContext): Request {
  const request: Request = { packages: [], options: [], mayInstall: true, words: [...args] };
  while (request.words[0]?.startsWith('-')) {
    const word = request.words.shift() ?? '';
    const [flag = '', value] = word.split(/=(.*)/s);
    if (word === '--') break;
    if (flag === '-p' || flag === '--package') request.packages.push(value ?? request.words.shift() ?? '');
    else if (flag === '--no' || flag === '--no-install') request.mayInstall = false;
    else if (flag === '--registry' || flag === '--cache')
      request.options.push(`${flag}=${value ?? request.words.shift()}`);
    else if (/^--(offline|prefer-offline|prefer-online|ignore-scripts)$/.test(flag)) request.options.push(word);
    else if (!/^(-y|--yes|-q|--quiet|-s|--silent)$/.test(flag)) {
      refuse(context, `the npx option ${flag} is not supported. Install the package, and name its program directly.`);
    }
  }
  return request;
}

function nameOf(spec: string): string {
  return spec.replace(/(?<=.)@.*/s, '');
}

/** With no version asked for, npx prefers the project's own program, then its dependencies', then a global one. */
function installedProgram(spec: string, context: CommandContext): string[] | undefined {
  if (nameOf(spec) !== spec || /^[./]|:/.test(spec)) return undefined;
  const own = readPackage(context.root, context);
  const ownFile = own && binsOf(own)[spec];
  // npm makes a program executable when it links it, which it has not done for the project's own.
  if (ownFile) return [...(/\.[cm]?js$/.test(ownFile) ? ['node'] : []), join(context.root, ownFile)];
  const program =
    findOnPath(spec, projectBins(context.root)) ??
    programOf(spec, context.root, context) ??
    findOnPath(spec, searchPath(context));
  return program ? [program] : undefined;
}

function binsOf({ name = '', bin = {} }: PackageJson): Record<string, string> {
  return typeof bin === 'string' ? { [basename(name)]: bin } : bin;
}

/** npm's rule: a package's only program, or the one that is named after it. */
function programOf(name: string, from: string, context: CommandContext): string | undefined {
  for (const folder of upwardsFrom(from)) {
    const manifest = readPackage(join(folder, 'node_modules', name), context);
    if (!manifest) continue;
    const bins = binsOf(manifest);
    const bin = new Set(Object.values(bins)).size === 1 ? Object.keys(bins)[0] : basename(name);
    const program = join(folder, 'node_modules/.bin', bin ?? '');
    return isFile(program) ? program : undefined;
  }
  return undefined;
}

/** Has npm install packages as npx would. Gives its cache folder for them, or nothing if the project has them already. */
async function install(specs: string[], options: string[], context: CommandContext): Promise<string | undefined> {
  const npm =
    findOnPath('npm', searchPath(context)) ?? refuse(context, 'it needs npm, which is not on PATH. Install npm.');
  // An npx that started this run leaves its own request and cache folder in the environment.
  const { npm_config_package: _package, npm_config_call: _call, ...env } = context.env;
  const isCache = (folder: string): boolean => folder.includes(`${sep}_npx${sep}`);
  env.PATH = searchPath(context)
    .filter((folder) => !isCache(folder))
    .join(delimiter);

  const packages = specs.map((spec) => `--package=${spec}`);
  const output = await runTool(
    npm,
    ['exec', '--yes', ...options, ...packages, '--', 'node', '-p', 'process.env.PATH'],
    { ...context, env },
    `npm could not install ${specs.join(', ')}. Check the name, the version and your network.`,
  );
  const bin = output.split('\n').at(-1)?.split(delimiter).find(isCache);
  return bin && dirname(dirname(bin));
}
