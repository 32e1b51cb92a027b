import { join, resolve } from 'node:path';
import { suggest } from '../../base/suggest.ts';
import { isFile, upwardsFrom } from '../../base/user-paths.ts';
import { type CommandContext, refuse, runTool } from './context.ts';
import { findOnPath, searchPath } from './executable.ts';
import { readPackage } from './package-json.ts';
import { secretsUsedBy } from './used-secrets.ts';
import { splitWords } from './words.ts';

/**
 * The command behind `npm run`, `npm start` and their pnpm and Yarn forms. npm itself cannot be the target: it needs
 * the project as its working folder, and prints a banner where only ACP may be.
 */
export async function resolveScript(
  manager: string,
  args: string[],
  context: CommandContext,
): Promise<{ words: string[]; context: CommandContext; secrets: string[] }> {
  const { folder, name, passed } = readRequest(manager, args, context);
  const root = upwardsFrom(folder).find((candidate) => isFile(join(candidate, 'package.json')));
  if (!root) refuse(context, `there is no package.json in ${folder}. Name the agent's program directly.`);

  const { scripts = {}, name: packageName = '', version = '' } = readPackage(root, context) ?? {};
  const fallback = name === 'start' && isFile(join(root, 'server.js')) ? 'node server.js' : undefined;
  const script = Object.hasOwn(scripts, name) ? scripts[name] : fallback;
  if (script === undefined) {
    const names = Object.keys(scripts);
    refuse(
      context,
      `${join(root, 'package.json')} has no script "${name}". ${names.length > 0 ? suggest(name, names) : 'Add it.'}`,
    );
  }

  const inner = { ...context, root, where: `${context.where}, in the script "${name}"` };
  const words = splitWords(script, inner);
  // It usually builds the agent. Without it, the run would judge an old build.
  if (scripts[`pre${name}`]) {
    const tool = findOnPath(manager, searchPath(context)) ?? refuse(context, `${manager} is not on PATH. Install it.`);
    await runTool(tool, ['run', `pre${name}`], { ...context, root }, `the script "pre${name}" failed. Fix it first.`);
  }
  const variables = [
    `npm_package_name=${packageName}`,
    `npm_package_version=${version}`,
    `npm_lifecycle_event=${name}`,
  ];
  return { words: [...variables, ...words, ...passed], context: inner, secrets: secretsUsedBy(script, context.env) };
}

function readRequest(
  manager: string,
  args: string[],
  context: CommandContext,
): { folder: string; name: string; passed: string[] } {
  const rest = [...args];
  const named: string[] = [];
  const scriptAt = (): number => (/^run(-script)?$/.test(named[0] ?? '') ? 1 : 0);
  let folder = context.root;

  // npm reads options up to `--`. The others hand on all that follows the script's name.
  while (rest.length > 0 && rest[0] !== '--' && (manager === 'npm' || named.length <= scriptAt())) {
    const word = rest.shift() ?? '';
    const [flag = '', value] = word.split(/=(.*)/s);
    if (!word.startsWith('-')) named.push(word);
    else if (/^(--prefix|-C|--dir|--cwd)$/.test(flag)) folder = resolve(context.root, value ?? rest.shift() ?? '');
    else if (!/^(-s|--silent|-q|--quiet|--loglevel=.*)$/.test(word)) {
      refuse(
        context,
        `the ${manager} option ${flag} is not supported. Put the agent's own options after "--", and pick a package with --prefix.`,
      );
    }
  }
  const [name, ...positional] = named.slice(scriptAt());
  if (name === undefined) refuse(context, `it names no script. Write: ${manager} run <script>`);
  return { folder, name, passed: [...positional, ...(rest[0] === '--' ? rest.slice(1) : rest)] };
}
