import { fileURLToPath } from 'node:url';
import { defineAdapter } from '../harness/config/adapter.ts';
import type { Simulation } from '../harness/config/doctor-cli.ts';

const fixture = (name: string): string => fileURLToPath(new URL(`../fixtures/fake-runtime/${name}`, import.meta.url));
const command = [process.execPath, fixture('main.mjs')];
const remote = { remote: true };

const simulations: Record<string, Simulation> = {
  success: {},
  secret: {},
  'leftover-process': {},
  recovers: {},
  flood: {},
  'not-installed': { command: [fixture('no-such-program')] },
  unexecutable: { command: [fixture('modes.mjs')] },
  'unsupported-version': {},
  'startup-failure': {},
  authentication: remote,
  network: remote,
  'rate-limit': remote,
  permission: {},
  configuration: {},
  timeout: {},
  'retry-timeout': remote,
  'no-dns': remote,
  'missing-evidence': {},
  'invalid-evidence': {},
  'wrong-token': {},
  'extra-fields': {},
  'extra-files': {},
  'silent-denial': {},
  'cleanup-failure': { skipsCleanup: true },
  'harness-error': {},
};

/** The doctor's stand-in for an agent CLI. It needs no account, and fails in whichever way it is asked to. */
export default defineAdapter({
  name: 'fake',
  selfTest: true,
  speaks: ['doctor'],
  command,
  program: 'fake-runtime',
  faults: Object.keys(simulations),
  scripted: ({ url }) => ({ env: { OPENAI_BASE_URL: `${url}/v1` } }),
  doctor: {
    displayName: 'Deterministic fake runtime',
    command,
    minimumVersion: '1.0.0',
    timeoutMs: 10_000,
    giveUpAfterMs: 1000,
    task({ prompt, env }) {
      if (env.CANARY_FAULT === 'harness-error') throw new Error('The adapter was asked to throw.');
      return { args: [prompt] };
    },
    simulations,
  },
});
