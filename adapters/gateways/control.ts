import { fileURLToPath } from 'node:url';
import { stringify } from 'smol-toml';
import { FAULTS } from '../../fixtures/control-bridge/faults.mjs';
import { defineGateway, type LogReading } from '../../harness/config/gateway-adapter.ts';
import type { DeclaredFeatures } from '../../harness/config/gateway-features.ts';
import { agentCommandKeys, overlay } from '../../harness/config/gateway-settings.ts';
import { peopleFeatures } from './control/people.ts';

const features: DeclaredFeatures = {
  ...peopleFeatures,
  agentCommand: { variable: 'OPENAB_AGENT_COMMAND', override: (agent) => ({ agent }) },
  inheritVariables: { settings: (inherit) => ({ agent: { inherit } }) },
  defaultOptions: { settings: (options) => ({ options }) },
  agentStderr: {},
  streaming: {},
  codeFences: {},
  tables: {},
  toolDisplay: { running: '🔧', completed: '✅', failed: '❌', hidden: { hidesTools: true } },
  toolSummary: { maxLines: 5, times: (count) => `×${count}` },
  editFallback: {},
  statusReactions: { working: ['👀'], done: '🆗' },
  pagedMenus: {},
  legacyModels: {},
  optionMenu: { command: 'modes', category: 'mode' },
  promptTimeout: { settings: (promptSeconds) => ({ limits: { promptSeconds } }) },
  loadTimeout: { settings: (loadSeconds) => ({ limits: { loadSeconds } }) },
  lostSessionNotice: { notice: /conversation was lost/ },
  pool: { settings: (sessions) => ({ limits: { sessions } }) },
  idleTimeout: { settings: { limits: { idleSeconds: 1 } }, withinSeconds: 2 },
  batching: { settings: { batches: true } },
  cancelAll: { command: 'cancel-all' },
  workspaceDirective: {
    byPath: (path) => `!cd ${path}\n`,
    byAlias: (alias) => `!cd ${alias}\n`,
    settings: (workspaces) => ({ workspaces }),
  },
  titleDirective: { text: (title) => `!title ${title}\n` },
  replyDirective: { text: (messageId) => `!reply ${messageId}\n`, sameLine: (messageId) => `!reply ${messageId} ` },
  cron: { settings: (cron) => ({ cron }), opensThread: true },
};

export default defineGateway({
  name: 'control',
  program: 'control-bridge',
  command: [process.execPath, fileURLToPath(new URL('../../fixtures/control-bridge/main.mjs', import.meta.url))],
  args: (configPath) => ['run', '-c', configPath],
  configPath: '/etc/control-bridge/config.toml',
  configure: (world) => {
    const { apiUrl, channelId, userId, agent, mode, faults } = world;
    const generated = {
      api: apiUrl,
      channels: [channelId],
      users: [userId],
      agent: { ...agentCommandKeys(world), cwd: agent.cwd, env: agent.env },
      ...(mode && { options: { [mode.option]: mode.id } }),
      faults,
    };
    return { config: stringify(overlay(generated, world.settings)), mode: mode?.id };
  },
  readLog,
  features,
  faults: Object.keys(FAULTS),
});

function readLog(line: string): LogReading {
  // Anything else is Node's report of a crash.
  if (!line.startsWith('{"level"')) return /^\w*Error\b/.test(line) ? { level: 'fatal' } : {};
  const { level, event, frame, thread } = JSON.parse(line);
  if (level === 'warn' || level === 'error') return { level };
  if (frame) return { acp: { from: event === 'acp sent' ? 'client' : 'agent', message: frame } };
  return event === 'turn ended' ? { turnEnded: { thread } } : { ready: event === 'ready' };
}
