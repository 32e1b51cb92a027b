import { UsageError } from '../../base/errors.ts';
import { rangesOf } from '../../base/versions.ts';
import { TOKEN_VARIABLE } from '../../config/gateway-adapter.ts';
import type { GatewayConfig } from '../../config/schema.ts';
import type { LiveDiscord, TargetGateway } from '../../config/target-gateway.ts';
import type { TargetImage } from '../../config/target-image.ts';
import type { Variables } from '../../config/variables.ts';
import { whereTyped } from '../../config/variables.ts';
import { resolveCommand } from '../../runtime/command/resolve-command.ts';
import type { AdapterContext } from '../load-adapter.ts';
import type { LoadedConfig } from '../load-config.ts';
import type { Selected } from '../select-targets.ts';
import { type LoadedGateway, loadGateway, recogniseGateway } from './load-gateway.ts';

const PERSON_WAIT_MS = 600_000;

/** A target's gateway, lacking only the faults that are picked from `knownFaults`. */
export interface FoundGateway {
  gateway: Omit<TargetGateway, 'faults'>;
  knownFaults: readonly string[];
}

/** What is read of an image, which a running container can show as well. */
type ShownImage = Pick<TargetImage, 'problem'> & { resolved?: { config: { entrypoint: string[]; cmd: string[] } } };

type Options = Exclude<GatewayConfig, string | false>;

function optionsOf(written: GatewayConfig | undefined): Options {
  if (written === false) return { adapter: 'none' };
  return typeof written === 'string' ? { adapter: written } : (written ?? {});
}

/** Undefined when neither the user nor the image's stock command names a gateway. */
export async function resolveGateway(
  { settings, where, image }: Selected & { image?: ShownImage },
  config: LoadedConfig,
  variables: Variables,
  context: AdapterContext,
): Promise<FoundGateway | undefined> {
  const options = { ...optionsOf(config.gateway), ...optionsOf(settings.gateway) };
  const at = settings.gateway === undefined ? `${config.file}: gateway` : where('gateway');
  const named = (variables.gateway ?? options.adapter)?.trim();
  if (named?.toLowerCase() === 'none') return undefined;
  const { entrypoint = [], cmd = [] } = image?.resolved?.config ?? {};
  const loaded = named
    ? await loadGateway(
        named,
        variables.gateway ? 'CANARY_GATEWAY' : at,
        whereTyped(context, variables, variables.gateway),
      )
    : image?.resolved && (await recogniseGateway([...entrypoint, ...cmd], context));
  if (!loaded) {
    if (settings.gateway === undefined || image?.problem) return undefined;
    throw new UsageError(`${at} does not say which gateway it is, and no image shows it. Set its \`adapter\`.`);
  }
  if (image && optionsOf(settings.gateway).command) {
    throw new UsageError(
      `${at}.command is for a process. An image's gateway starts by its stock command, so remove it.`,
    );
  }

  const { adapter, adapterPath } = loaded;
  const launch =
    !image &&
    (await resolveCommand(options.command ?? adapter.command ?? [adapter.program], {
      ...whereTyped(context, variables, variables.gateway && !options.command),
      where: options.command ? `${at}.command` : `The ${adapter.name} gateway's command`,
    }));
  const gateway = {
    name: adapter.name,
    adapterPath,
    process: launch ? { command: launch.command, env: launch.env, secrets: launch.secrets } : undefined,
    program: options.program,
    configPath: options.configPath,
    swap: options.swap,
    settings: options.settings ?? {},
    expect: options.expect ?? {},
    regression: [options.regression ?? []].flat(),
    harmless: options.harmless ?? [],
    knownFailures: (adapter.knownFailures ?? []).map((entry) => ({
      ...entry,
      versions: rangesOf(entry.versions, 'gateway'),
    })),
    hasVersionedFeatures: Object.values(adapter.features ?? {}).some((feature) => feature?.versions),
    scriptedAgent: options.scriptedAgent,
    live: variables.discord === 'live' ? liveDiscord(options, loaded, at, context) : undefined,
  };
  return { gateway, knownFaults: adapter.faults ?? [] };
}

function liveDiscord({ live }: Options, { adapter }: LoadedGateway, at: string, { env }: AdapterContext): LiveDiscord {
  if (!live) {
    throw new UsageError(
      `CANARY_DISCORD is "live", but ${at}.live is missing. Set it to { channel: '<id>', user: '<id>' }.`,
    );
  }
  const token = env[TOKEN_VARIABLE]?.trim();
  if (!token)
    throw new UsageError(`CANARY_DISCORD is "live", but ${TOKEN_VARIABLE} is not set. Export your test bot's token.`);
  if (!/^(Bot +)?[\w.-]+$/i.test(token)) {
    throw new UsageError(`${TOKEN_VARIABLE} holds characters that no token has. Copy the token again, with no quotes.`);
  }
  if (live.api && adapter.compiledIn) {
    throw new UsageError(
      `${at}.live.api is set, but the ${adapter.name} gateway always talks to discord.com. Remove it.`,
    );
  }
  return { channel: live.channel, user: live.user, api: live.api, waitMs: live.wait ?? PERSON_WAIT_MS };
}
