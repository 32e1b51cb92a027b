import { posix } from 'node:path';
import { parse } from 'shell-quote';

/** These run the command that follows their own options. The value lists the options that take an argument. */
const WRAPPERS: Record<string, string[]> = {
  tini: ['-p', '-e'],
  'dumb-init': ['-r', '--rewrite'],
  env: ['-u', '--unset', '-C', '--chdir'],
  exec: [],
  timeout: ['-s', '--signal', '-k', '--kill-after'],
};
const SHELLS = ['sh', 'bash', 'dash', 'ash'];
/** Asked for its version, one of these would give that of a runtime. */
const LAUNCHER = /^(node|np[mx]|pnpm|yarn|bunx?|deno|tsx|python[\d.]*|uvx?|java|ruby|(ba|da|a)?sh|.*entrypoint.*)$/;
const KEYWORDS = ['!', '{', '}', 'if', 'then', 'elif', 'else', 'fi', 'while', 'until', 'do', 'done'];
/** After one of these, the rest of a script cannot be read without running it. */
const BEYOND_READING = ['case', 'for', 'cd', 'export', '.', 'source', 'eval'];
const SEPARATORS = ['||', '&&', '|', ';', '&', '('];
const ASSIGNMENT = /^\w+=/;
/** Stands for a variable's value, which only the running shell knows. */
const UNKNOWN = '\0';

export interface Program {
  name: string;
  /** It follows `||`, so it runs only when the command before it fails. */
  isFallback: boolean;
}

/** The programs that a command starts, as far as reading can tell: its own, and those behind a wrapper or `sh -c`. */
export function programsOf(command: readonly string[], isFallback = false): Program[] {
  const [name, ...args] = command;
  if (!name || name.includes(UNKNOWN)) return [];
  const own = { name, isFallback };
  const base = posix.basename(name);
  if (SHELLS.includes(base) && /^-[a-z]*c$/.test(args[0] ?? '')) return [own, ...programsOfScript(args[1] ?? '')];
  if (!Object.hasOwn(WRAPPERS, base)) return [own];
  // With another PATH, a lookup on the image's own would answer the wrong question.
  if (args.some((word) => word.startsWith('PATH='))) return [own];
  const start = args.findIndex(
    (word, index) => !/^(-|\w+=|[\d.]+[smhd]?$)/.test(word) && !WRAPPERS[base]?.includes(args[index - 1] ?? ''),
  );
  return [own, ...(start < 0 ? [] : programsOf(args.slice(start), isFallback))];
}

/** The program of an agent command whose version is the agent's. `usual` is the name that its adapter knows. */
export function agentProgramOf(command: readonly string[], usual: string | undefined): string | undefined {
  const program = command.find((word) => posix.basename(word) === usual) ?? programsOf(command).at(-1)?.name;
  return program && !LAUNCHER.test(posix.basename(program)) ? program : undefined;
}

function programsOfScript(script: string): Program[] {
  const programs: Program[] = [];
  for (const { words, isFallback } of commandsOf(script)) {
    const start = words.findIndex((word) => !KEYWORDS.includes(word) && !ASSIGNMENT.test(word));
    if (BEYOND_READING.includes(words[start] ?? '') || words.some((word) => word.startsWith('PATH='))) break;
    if (start >= 0) programs.push(...programsOf(words.slice(start), isFallback));
  }
  return programs;
}

function commandsOf(script: string): { words: string[]; isFallback: boolean }[] {
  // Arithmetic, back quotes, functions and here-documents hold words that are no commands.
  if (/\(\(|`|\(\s*\)|<<|\[\[/.test(script)) return [];
  let entries: ReturnType<typeof parse>;
  try {
    entries = parse(script, () => UNKNOWN);
  } catch {
    return [];
  }
  const commands = [{ words: [] as string[], isFallback: false }];
  for (const entry of entries) {
    const op = typeof entry === 'object' && 'op' in entry ? entry.op : '';
    if (SEPARATORS.includes(op)) commands.push({ words: [], isFallback: op === '||' });
    // A redirection or a pattern: it is no program, and neither is what follows it.
    else commands.at(-1)?.words.push(typeof entry === 'string' ? entry : UNKNOWN);
  }
  return commands;
}

/** The command of an image's HEALTHCHECK. Empty when it has none. */
export function healthcheckCommand(
  test: readonly string[] = [],
  shell: readonly string[] = ['/bin/sh', '-c'],
): string[] {
  const [form, ...rest] = test;
  if (form === 'CMD-SHELL') return [...shell, rest.join(' ')];
  return form === 'CMD' ? rest : [];
}
