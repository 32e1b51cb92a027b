import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import type Docker from 'dockerode';
import JSON5 from 'json5';
import { HarnessError, messageOf } from '../../../base/errors.ts';
import { at, listAt, stringAt } from '../../../base/json.ts';
import { secretsIn } from '../../../evidence/named-secrets.ts';
import { unpackFirst } from '../../../runtime/docker/archive.ts';
import { unlessStatus } from '../../../runtime/docker/connection.mjs';
import { engineCall } from '../../../runtime/docker/deadline.ts';
import { CONFIG_PATH } from './config-file.ts';
import { NAMES } from './gateway.ts';

const DEFAULT_PORT = 18789;

/** What a running container's command, variables and openclaw.json say about its gateway. */
export interface ContainerSettings {
  port: number;
  needsToken: boolean;
  token: string | undefined;
  /** The token, and whatever else its variables and config call secret. */
  secrets: string[];
  /** The ports of its own loopback at which it looks for the scripted model and the `send_file` server. */
  modelPort: number | undefined;
  mcpPort: number | undefined;
  hasSecondAgent: boolean;
}

type Variables = Record<string, string | undefined>;

export async function readSettings(
  container: Docker.Container,
  { Config, Args }: Docker.ContainerInspectInfo,
): Promise<ContainerSettings> {
  const env: Variables = Object.fromEntries((Config.Env ?? []).map((pair) => pair.split(/=(.*)/s).slice(0, 2)));
  return settingsFrom(Args, env, await readConfig(container, env));
}

export function settingsFrom(args: string[], env: Variables, config: unknown): ContainerSettings {
  // The gateway may be started from inside `sh -c`.
  const words = args.flatMap((word) => word.split(/\s+|(?<=^|\s)(--\w+)=/)).filter(Boolean);
  const expand = (text = ''): string =>
    text.replace(/^["']|["']$/g, '').replace(/^\$\{?(\w+)\}?$/, (_, name) => env[name] ?? '');
  const flag = (name: string): string => (words.includes(name) ? expand(words[words.indexOf(name) + 1]) : '');
  const model =
    stringAt(config, 'agents', 'defaults', 'model', 'primary') ?? stringAt(config, 'agents', 'defaults', 'model');
  const provider = model?.startsWith(`${NAMES.provider}/`) ? at(config, 'models', 'providers', NAMES.provider) : {};
  const token = flag('--token') || expand(stringAt(config, 'gateway', 'auth', 'token')) || env.OPENCLAW_GATEWAY_TOKEN;
  return {
    port:
      [flag('--port'), env.OPENCLAW_GATEWAY_PORT, at(config, 'gateway', 'port')].map(Number).find(Boolean) ??
      DEFAULT_PORT,
    needsToken: (flag('--auth') || at(config, 'gateway', 'auth', 'mode')) !== 'none',
    token,
    secrets: secretsIn({ token, env, config }),
    modelPort: loopbackPort(stringAt(provider, 'baseUrl')),
    mcpPort: loopbackPort(stringAt(config, 'mcp', 'servers', NAMES.mcpServer, 'url')),
    hasSecondAgent:
      at(config, 'agents', 'entries', NAMES.secondAgent) !== undefined ||
      listAt(config, 'agents', 'list').some((agent) => at(agent, 'id') === NAMES.secondAgent),
  };
}

async function readConfig(container: Docker.Container, env: Variables): Promise<unknown> {
  const paths = [
    env.OPENCLAW_CONFIG_PATH,
    env.OPENCLAW_STATE_DIR && posix.join(env.OPENCLAW_STATE_DIR, posix.basename(CONFIG_PATH)),
    ...[env.OPENCLAW_HOME, env.HOME, '/home/node', '/root'].map((home) => home && posix.join(home, CONFIG_PATH)),
  ];
  for (const path of paths.flatMap((each) => each || [])) {
    const archive = container.getArchive({ path }).then((stream) => unpackFirst(stream as Readable));
    const content = (await engineCall(`read ${path}`, archive.catch(unlessStatus(404))))?.content;
    if (!content?.length) continue;
    try {
      return JSON5.parse(content.toString());
    } catch (error) {
      throw new HarnessError(`Cannot read ${path} in the container: ${messageOf(error)}.`);
    }
  }
  return {};
}

function loopbackPort(url = ''): number | undefined {
  return Number(/^http:\/\/(?:127\.0\.0\.1|localhost):(\d+)/i.exec(url)?.[1]) || undefined;
}
