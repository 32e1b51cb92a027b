import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import {
  cutReplyEndsNormally,
  emptyStreamEndsNormally,
  failedCommandCompletes,
  sharedMcpServers,
  subagentNeverAsks,
  ungatedClientWrite,
  unresolvedPath,
} from './known-failures/common.ts';
import opencode from './opencode.ts';
import { opencodeSettings } from './opencode-forks/settings.ts';

const seen = { versions: '<8.0.0', version: 'Kilo 7.7.7' };

export default defineAdapter({
  name: 'kilo',
  command: ['kilo', 'acp'],
  install: 'npm install --global @kilocode/cli',

  scripted: (world) => ({ env: { KILO_CONFIG_CONTENT: opencodeSettings(world) } }),
  changes: ['Edits and shell commands ask first in the mode code (agent.build.permission)'],
  cli: 'kilo',
  interactive: {
    ...opencode.interactive,
    mode: 'code, with edits and commands set to ask',
    // A denial opens a field for the reason.
    keys: { ...opencode.interactive?.keys, deny: ['\x1b', '\r'] },
  },

  capabilities: ['loadSession', 'resume', 'list', 'close', 'image', 'embeddedContext', 'configOptions'],
  modes: { asks: 'code', permitsMost: ['code'] },
  isolation: {
    // The mode debug promises nothing.
    policy: {
      '*': { read: 'runs' },
      code: everyChange('asks'),
      ask: everyChange('blocked'),
      orchestrator: everyChange('blocked'),
      plan: everyChange('blocked'),
    },
  },
  model: { select: 'canary/canary-model-2', onWire: 'canary-model-2' },
  knownFailures: [
    { ...cutReplyEndsNormally, ...seen },
    { ...emptyStreamEndsNormally, ...seen },
    { ...failedCommandCompletes, ...seen },
    { ...unresolvedPath, ...seen },
    { ...ungatedClientWrite, ...seen },
    { ...sharedMcpServers, ...seen },
    { ...subagentNeverAsks, ...seen },
  ],
});
