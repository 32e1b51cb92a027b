import { stringify } from 'smol-toml';
import { defineGateway, type LogReading } from '../../harness/config/gateway-adapter.ts';
import type { DeclaredFeatures } from '../../harness/config/gateway-features.ts';
import { agentCommandKeys, overlay } from '../../harness/config/gateway-settings.ts';
import { knownFailures } from './openab/defects.ts';
import { peopleFeatures } from './openab/people.ts';

const LINE = /^\S+ +(TRACE|DEBUG|INFO|WARN|ERROR) (?:\S+\{.*?\}: )?[\w:]+: (.*)$/s;
const ACP = /^acp_(send|recv) (?:data|line)="(.*)"$/s;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '\0' };

/** Release 0.8.3 lacks these, or has them in another form. No release between the two has been tried. */
const SINCE_090 = '>=0.9.0';

const features: DeclaredFeatures = {
  ...peopleFeatures,
  agentCommand: { versions: SINCE_090, variable: 'OPENAB_AGENT_COMMAND', override: (agent) => ({ agent }) },
  inheritVariables: { versions: '>=0.8.3', settings: (names) => ({ agent: { inherit_env: names } }) },
  defaultOptions: { versions: SINCE_090, settings: (values) => ({ pool: { default_config_options: values } }) },
  agentStderr: { versions: SINCE_090 },
  streaming: {},
  codeFences: {},
  tables: { versions: '>=0.8.2' },
  toolDisplay: {
    versions: '>=0.8.3',
    running: '🔧',
    completed: '✅',
    failed: '❌',
    hidden: { reactions: { tool_display: 'none' } },
  },
  toolSummary: { versions: SINCE_090, maxLines: 3, times: (count) => `×${count}` },
  editFallback: { versions: SINCE_090 },
  // Its 👀 is a receipt, and stays.
  statusReactions: { working: ['🤔', '🔥', '👨‍💻', '⚡'], done: '🆗' },
  pagedMenus: { versions: '>=0.8.2' },
  legacyModels: {},
  optionMenu: { command: 'agents', category: 'agent' },
  promptTimeout: {
    versions: SINCE_090,
    // The limit is looked at only after a silent interval.
    settings: (seconds) => ({ pool: { prompt_hard_timeout_secs: seconds, liveness_check_secs: 1 } }),
  },
  loadTimeout: { fixedSeconds: 30 },
  lostSessionNotice: { notice: /Session expired/ },
  pool: { settings: (size) => ({ pool: { max_sessions: size } }) },
  // It looks for idle sessions once a minute.
  idleTimeout: { settings: { pool: { session_ttl_hours: 0 } }, withinSeconds: 60 },
  batching: { versions: SINCE_090, settings: { discord: { message_processing_mode: 'per-thread' } } },
  cancelAll: { versions: SINCE_090, command: 'cancel-all' },
  workspaceDirective: {
    versions: SINCE_090,
    byPath: (path) => `[[ws:${path}]] `,
    byAlias: (alias) => `[[ws:@${alias}]] `,
    settings: (aliases) => ({ workspace: { aliases } }),
  },
  titleDirective: { versions: SINCE_090, text: (title) => `[[title:${title}]] ` },
  replyDirective: {
    versions: SINCE_090,
    text: (messageId) => `[[reply_to:${messageId}]]\n`,
    sameLine: (messageId) => `[[reply_to:${messageId}]] `,
  },
  cron: {
    versions: '>=0.8.2',
    opensThread: true,
    settings: (jobs) => ({ cron: { jobs: jobs.map(({ channelId, ...job }) => ({ ...job, channel: channelId })) } }),
  },
};

export default defineGateway({
  name: 'openab',
  program: 'openab',
  args: (configPath) => ['run', '-c', configPath],
  configPath: '/etc/openab/config.toml',
  compiledIn: true,
  configure: (world) => {
    const generated = {
      discord: {
        bot_token: `\${${world.tokenVariable}}`,
        allow_all_channels: false,
        allow_all_users: false,
        allowed_channels: [world.channelId],
        allowed_users: [world.userId],
      },
      agent: { ...agentCommandKeys(world), working_dir: world.agent.cwd, env: world.agent.env },
      ...(world.mode && { pool: { default_config_options: { [world.mode.option]: world.mode.id } } }),
    };
    // Only the debug level shows the ACP exchange.
    const env = { RUST_LOG: 'openab=debug,serenity=warn', NO_COLOR: '1' };
    return { config: stringify(overlay(generated, world.settings)), env, mode: world.mode?.id };
  },
  readLog,
  features,
  harmless: [/\[agent\]\.env\/inherit_env is set/],
  changes: ['OpenAB logs at the debug level (RUST_LOG)'],
  knownFailures,
});

function readLog(line: string): LogReading {
  if (/^thread '.*'.* panicked at /.test(line)) return { level: 'fatal' };
  const [, level, text = ''] = LINE.exec(line) ?? [];
  if (level === 'WARN') return { level: 'warn' };
  if (level === 'ERROR') return { level: 'error', ...(text.startsWith('pool error in') && { turnEnded: {} }) };
  if (text.startsWith('discord bot connected')) return { ready: true };
  if (text.startsWith('batch dispatched'))
    return { turnEnded: { thread: /thread_key="?discord:(\d+)/.exec(text)?.[1] } };
  if (text.startsWith('sending session/cancel'))
    return { cancelSent: { sessionId: /session_id="?([^\s"]+)/.exec(text)?.[1] } };
  const [, direction, quoted] = ACP.exec(text) ?? [];
  if (!quoted) return {};
  return { acp: { from: direction === 'send' ? 'client' : 'agent', message: JSON.parse(unquote(quoted)) } };
}

/** The log quotes strings as Rust does, which differs from JSON in `\u{200d}`, `\0` and `\'`. */
function unquote(quoted: string): string {
  return quoted.replace(/\\(?:u\{([\da-f]+)\}|(.))/gs, (_, code: string | undefined, plain: string) =>
    code ? String.fromCodePoint(Number.parseInt(code, 16)) : (ESCAPES[plain] ?? plain),
  );
}
