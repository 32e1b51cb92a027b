import { PRESETS, presetOf } from '../../../presets/index.ts';
import { UsageError } from '../../base/errors.ts';
import type { Adapter } from '../../config/adapter.ts';
import { type GatewayAdapter, TOKEN_VARIABLE } from '../../config/gateway-adapter.ts';
import type { Target } from '../../config/target.ts';
import { type Variables, whereTyped } from '../../config/variables.ts';
import { resolveGateway } from '../../plan/gateway/resolve-gateway.ts';
import { describeCommand, recogniseAdapter } from '../../plan/image/agent-command.ts';
import { type AdapterContext, builtInAdapters, loadAdapter } from '../../plan/load-adapter.ts';
import type { LoadedConfig } from '../../plan/load-config.ts';
import { settingsOf } from '../../plan/resolve-targets.ts';
import { selectTargets } from '../../plan/select-targets.ts';
import { splitWords } from '../../runtime/command/words.ts';
import type { Container } from './container.ts';
import type { Snapshot } from './deployment.ts';

export interface Project {
  config: LoadedConfig;
  variables: Variables;
  context: AdapterContext;
}

export interface DeployedTarget {
  target: Target;
  adapter: Adapter;
  gateway: GatewayAdapter | undefined;
  /** The container has a bot token, so its gateway should connect to Discord. */
  hasToken: boolean;
  /** The agent's command is the container's own, and not one from the project's settings or an adapter. */
  hasOwnCommand: boolean;
}

const COMMAND_VARIABLES = Object.values(PRESETS).map(({ gateway }) => gateway.commandVariable);

/** It reads only these, because the container's other variables may be credentials. */
const PROBE = `printf '%s\\0' "\${${TOKEN_VARIABLE}:+yes}" ${COMMAND_VARIABLES.map((name) => `"$${name}"`).join(' ')}; cat /proc/1/cmdline || :`;

/** The project's settings, applied to what a running container shows of its agent and its gateway. */
export async function deployedTarget(
  { config, variables, context }: Project,
  container: Container,
  { image, command: manifestCommand }: Snapshot,
): Promise<DeployedTarget> {
  if (variables.targets.length > 1)
    throw new UsageError('A deployment is one target, but CANARY_TARGET names several.');
  // As with CANARY_IMAGE, the config's default target does not apply.
  const [selected] = selectTargets(config, { ...variables, image }, builtInAdapters(context.adapters));
  if (!selected) throw new UsageError('There is no target.');
  const { settings, where } = selected;

  const [token, ...words] = (await container.run('run a command', PROBE)).split('\0');
  const env = Object.fromEntries(
    COMMAND_VARIABLES.flatMap((name, index) => (words[index] ? [[name, words[index]]] : [])),
  );
  const cmd = [...words.slice(COMMAND_VARIABLES.length), ...manifestCommand];
  const variable = presetOf({ env, cmd })?.gateway.commandVariable ?? '';
  const written =
    typeof settings.command === 'string'
      ? splitWords(settings.command, { root: context.root, env: { ...env, ...settings.env }, where: where('command') })
      : (settings.command ?? env[variable]?.match(/\S+/g) ?? undefined);

  const loaded = await loadAdapter(
    settings.adapter ?? (written && (await recogniseAdapter(written, context))),
    where('adapter'),
    whereTyped(context, variables, variables.agent),
  );
  const { adapter } = loaded;
  const command = written ?? (adapter.program ? [adapter.program] : adapter.command);
  if (!command)
    throw new UsageError(
      `${image} does not say how its agent starts. Set CANARY_AGENT, or CANARY_COMMAND as the container has it.`,
    );

  const running = { resolved: { config: { entrypoint: [], cmd } } };
  const found = await resolveGateway({ ...selected, image: running }, config, variables, context);
  if (variables.discord === 'live' && !found)
    throw new UsageError(
      'CANARY_DISCORD is "live", but the container runs no gateway that is known. Name it in CANARY_GATEWAY.',
    );
  return {
    target: {
      ...settingsOf({ ...selected, ...loaded, found }, config, { ...variables, faults: [] }, context),
      command,
      ...describeCommand(command, settings),
      env: settings.env ?? {},
    },
    adapter,
    gateway: found && ((await context.importModule(found.gateway.adapterPath)).default as GatewayAdapter),
    hasToken: token === 'yes',
    hasOwnCommand: !settings.command && written !== undefined,
  };
}
