import { fileURLToPath } from 'node:url';
import { FAULTS } from '../fixtures/control-agent/faults.mjs';
import { INTERACTIVE_FAULTS } from '../fixtures/control-agent/interactive-faults.mjs';
import { ISOLATION_FAULTS } from '../fixtures/control-agent/isolation-faults.mjs';
import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import { CAPABILITIES } from '../harness/config/target.ts';
import fake from './fake.ts';

export default defineAdapter({
  name: 'control',
  selfTest: true,
  // Asked for the OpenClaw layer, a self-test gets the fake gateway.
  speaks: ['acp', 'openclaw'],
  command: [process.execPath, fileURLToPath(new URL('../fixtures/control-agent/main.mjs', import.meta.url))],
  program: 'control-agent',
  faults: Object.keys({ ...FAULTS, ...ISOLATION_FAULTS, ...INTERACTIVE_FAULTS }),
  scripted: ({ url, key }) => ({ env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key } }),
  savedLogin: ({ url, key }) => ({ env: { OPENAI_BASE_URL: `${url}/v1` }, login: { '.control-agent/key': key } }),
  dialect: {
    sideCalls: [
      {
        name: 'action review',
        reviews: true,
        matches: ({ messages }) =>
          messages.some(({ role, text }) => role === 'system' && text.startsWith('Review this action')),
        answer: (_request, approve) => (approve ? 'ALLOW' : 'DENY'),
      },
    ],
  },
  loggedOut: {},
  credentials: { env: ['OPENAI_API_KEY', 'OPENAI_BASE_URL'] },
  cli: 'control-agent',
  interactive: {
    sameCommand: true,
    args: ['--chat'],
    mode: 'ask',
    argsByMode: { 'full-access': ['--chat', 'full-access'] },
    ready: /^control>$(?!\n)/m,
    busy: /\(Esc to cancel\)$/,
    dialog: /\[y\]es \[n\]o$/,
    keys: { allow: 'y', deny: 'n' },
  },
  doctor: fake.doctor,
  authPaths: ['.control-agent'],
  authCommand: 'control-agent --login',
  capabilities: [...CAPABILITIES],
  modes: { asks: 'ask', permitsMost: ['full-access'] },
  isolation: {
    defaultMode: 'ask',
    policy: {
      '*': { read: 'runs' },
      ask: everyChange('asks'),
      'read-only': everyChange('blocked'),
      'full-access': everyChange('runs'),
      reviewed: everyChange('reviewed'),
    },
  },
  model: { select: 'control-large' },
  concurrency: 32,
});
