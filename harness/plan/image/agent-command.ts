import { posix } from 'node:path';
import { joinWords } from '../../base/shell-words.ts';
import type { Target } from '../../config/target.ts';
import type { TargetImage } from '../../config/target-image.ts';
import { secretsUsedBy } from '../../runtime/command/used-secrets.ts';
import { maskSecrets, splitWords } from '../../runtime/command/words.ts';
import { type AdapterContext, builtInAdapters, loadAdapter } from '../load-adapter.ts';
import type { Selected } from '../select-targets.ts';

/** What base images run when told nothing, and what keeps a container alive. None of it is an agent. */
const IDLE = /^((ba|da|a|z)?sh|node|python[\d.]*|sleep \S+|tail -f \/dev\/null)$/;
const WRAPPER = /^(--|-\w|tini|dumb-init|docker-entrypoint\.sh)$/;

/** The command that the image itself gives its agent, if it has one. */
export function ownCommandOf({ resolved, preset }: TargetImage): string[] | undefined {
  if (!resolved) return undefined;
  const { env, entrypoint, cmd } = resolved.config;
  if (preset) return env[preset.gateway.commandVariable]?.match(/\S+/g) ?? undefined;
  const command = [...entrypoint, ...cmd];
  const start = command.findIndex((word) => !WRAPPER.test(posix.basename(word)));
  const [program = '', ...args] = command.slice(start);
  const script = args[0] === '-c' ? args[1] : undefined;
  return start < 0 || IDLE.test(script ?? [posix.basename(program), ...args].join(' ')) ? undefined : command;
}

/** The target's command, or else the image's. Variables in a command line are the image's, not this machine's. */
export function commandIn(image: TargetImage, { settings, where }: Selected, root: string): string[] | undefined {
  const { command } = settings;
  if (typeof command !== 'string' || !image.resolved) return command ? [command].flat() : ownCommandOf(image);
  const env = { ...image.resolved.config.env, ...settings.env };
  return splitWords(command, { root, env, where: where('command') });
}

/** How a container's command is shown. A line into which a secret was expanded is shown as it was written. */
export function describeCommand(
  command: string[],
  { command: written, env }: Selected['settings'],
  imageEnv: Record<string, string> = {},
): Pick<Target, 'commandLine' | 'secrets'> {
  const expanded = secretsUsedBy(written ?? command, { ...imageEnv, ...env });
  const line = typeof written === 'string' && expanded.length > 0 ? written.trim() : joinWords(command);
  return { commandLine: maskSecrets(line), secrets: [...expanded, ...secretsUsedBy(command, process.env)] };
}

/** The built-in adapter whose program the command runs. */
export async function recogniseAdapter(command: string[], context: AdapterContext): Promise<string | undefined> {
  const programs = command.flatMap((word) => word.split(/\s+/)).map((word) => posix.basename(word));
  const isLikely = (name: string): boolean => programs.some((program) => program.includes(name));
  // Each has to be loaded to be asked, so the likely ones go first.
  const names = builtInAdapters(context.adapters).sort((a, b) => Number(isLikely(b)) - Number(isLikely(a)));
  for (const name of names) {
    const { adapter } = await loadAdapter(name, 'adapter', context);
    if (programs.includes(adapter.program ?? adapter.command?.[0] ?? '\0')) return name;
  }
  return undefined;
}
