import { join } from 'node:path';
import { execa } from 'execa';
import { test } from 'vitest';
import { inSweep, withRealAgents } from '../support/real-agents.ts';
import { makeFolder, REPO } from '../support/run-canary.ts';
import { CLI } from '../support/run-cli.ts';
import { MADE_UP_KEY } from './broken-world.ts';
import { expectValid } from './examine-here.ts';

const CODES = {
  none: 'PASS',
  400: 'RUNTIME_DEGRADED',
  401: 'AUTHENTICATION_FAILED',
  403: 'AUTHENTICATION_FAILED',
  'logged-out': 'AUTHENTICATION_FAILED',
  429: 'RATE_LIMITED',
  500: 'NETWORK_FAILED',
  refused: 'NETWORK_FAILED',
  certificate: 'NETWORK_FAILED',
  proxy: 'NETWORK_FAILED',
  config: 'CONFIGURATION_FAILED',
  mcp: 'CONFIGURATION_FAILED',
  model: 'CONFIGURATION_FAILED',
  comma: 'CONFIGURATION_FAILED',
  root: 'PERMISSION_FAILED',
  denied: 'PERMISSION_FAILED',
  'read-only': 'PERMISSION_FAILED',
};
/** Only Codex can require an MCP server. The slower CLIs get fewer faults: `examine-broken.ts` runs any by hand. */
const FAULTS = {
  gemini: '401 429 refused config read-only',
  opencode: '401 429 certificate config denied read-only',
  claude: 'none 401 429 refused certificate config denied logged-out comma root',
  codex: 'none 400 401 403 429 500 refused certificate proxy config mcp read-only logged-out model',
};

function offline(context, args, HOME = makeFolder()) {
  const variables = Object.entries(withRealAgents(context, { HOME }).env).map((pair) => pair.join('='));
  return execa(join(REPO, 'scripts/offline'), [...variables, process.execPath, ...args], {
    cwd: REPO,
    reject: false,
    cancelSignal: context.signal,
  });
}

test('--scripted is READY on all four real CLIs', async (context) => {
  const { stdout, stderr, exitCode } = await offline(context, [
    CLI,
    'doctor',
    '--scripted',
    '--require',
    'ready',
    '--json',
    // Four CLIs start at once, beside whatever else is running.
    '--timeout=200000',
  ]);
  context.expect(exitCode, stdout + stderr).toBe(0);
  const report = JSON.parse(stdout);
  expectValid(report);
  context.expect(report.summary).toMatchObject({ total: 4, ready: 4, checksPassed: 20 });
});

test('--live with no key fails on a real CLI, and the scripted run clears the installation', async (context) => {
  const home = makeFolder({
    '.codex/config.toml':
      'model_provider = "mine"\n[model_providers.mine]\nname = "mine"\nbase_url = "http://127.0.0.1/v1"\nenv_key = "UNSET"',
  });
  const { stdout, exitCode } = await offline(context, [CLI, 'doctor', '--runtime', 'codex', '--live'], home);
  context.expect(stdout).toContain('[AUTHENTICATION_FAILED]');
  context.expect(stdout).toContain('the installation is sound, and the cause lies with the account or the network');
  context.expect(exitCode).toBe(1);
});

test.concurrent.for([...inSweep('gemini', 'opencode'), 'claude', 'codex'])(
  'the real failures of %s get their codes',
  { timeout: 900_000 },
  async (name, context) => {
    const faults = FAULTS[name].split(' ');
    const script = join(import.meta.dirname, 'examine-broken.ts');
    const { stdout, stderr, exitCode } = await offline(context, ['--import', 'tsx', script, name, ...faults]);
    context.expect(exitCode, stderr).toBe(0);
    context.expect(stdout).not.toContain(MADE_UP_KEY);
    const tasks = stdout.split('\n').map((line) => JSON.parse(line));
    context.expect(tasks.map(({ fault }) => fault)).toEqual(faults);
    for (const task of tasks) {
      const said = `${task.fault}:\n${task.stdout}\n${task.stderr}`;
      if (task.cause) context.expect.soft(task.cause.line, said).not.toContain(`${task.workspaceRoot}/home`);
      context.expect.soft([task.cause?.code ?? task.status, task.left], said).toEqual([CODES[task.fault], []]);
    }
  },
);
