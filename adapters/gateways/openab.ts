import { stringify } from 'smol-toml';
import { defineGateway, type LogReading } from '../../harness/config/gateway-adapter.ts';
import { agentCommandKeys, overlay } from '../../harness/config/gateway-settings.ts';

const LINE = /^\S+ +(TRACE|DEBUG|INFO|WARN|ERROR) (?:\S+\{.*?\}: )?[\w:]+: (.*)$/s;
const ACP = /^acp_(send|recv) (?:data|line)="(.*)"$/s;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '\0' };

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
  harmless: [/\[agent\]\.env\/inherit_env is set/],
  changes: ['OpenAB logs at the debug level (RUST_LOG), and its generated config names the agent command'],
  knownFailures: [
    {
      check: 'thread.agent-crash',
      symptom: /shows no error, but "(CANARY-PARTIAL-\w+|_\(no response\)_)"/,
      reason: "When the agent's output closes during a turn, OpenAB posts what it has so far as the whole answer.",
      versions: '<0.9.0',
      version: '0.8.3',
    },
    {
      check: 'restart.killed',
      symptom: 'after SIGKILL went to a new session',
      reason: "OpenAB saves a running session's id only when it suspends the session or shuts down cleanly.",
      versions: '<0.8.4',
      version: '0.8.3',
    },
  ],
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
