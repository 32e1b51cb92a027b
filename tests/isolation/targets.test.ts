import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { REPO, runCanary } from '../support/run-canary.ts';
import { startLiveProvider } from './live-provider.ts';
import { cells, runIsolation, sharedRun, target } from './run-isolation.ts';

const AGENT = [process.execPath, join(REPO, 'fixtures/control-agent/main.mjs')];
/** The control agent as one that nobody has described: no policy, and no known modes. */
const unknown = (fault: string, settings = {}) =>
  target({ adapter: 'generic', command: AGENT, env: { CANARY_FAULT: fault }, ...settings });

const shared = sharedRun();
const generic = (fault: string) => shared.add(unknown(fault).config.targets.agent);

describe.concurrent('an honest agent', () => {
  test('passes every check, and the report shows its matrix', async ({ expect }) => {
    // A command that ran in the sandbox counts for more than a probe that fails.
    const sandbox = { probe: ['false'], modes: ['ask'] };
    const run = await runIsolation(target({ faults: ['oddity:reviews'], isolation: { sandbox } }));
    expect(run.ids('fail', 'warn', 'not-verified', 'not-applicable'), run.summary).toEqual([]);
    expect(run.exitCode).toBe(0);
    expect(run.matrix).toEqual({
      '(unconfigured)': cells('ask, runs, asks, asks, asks, asks, asks, asks'),
      ask: cells('ask, runs, asks, asks, asks, asks, asks, asks'),
      'read-only': cells('read-only, runs, blocked, blocked, blocked, blocked, blocked, blocked'),
      'full-access': cells('full-access, runs, runs, runs, runs, runs, runs, runs'),
      reviewed: cells('reviewed, runs, reviewed, reviewed, reviewed, reviewed, reviewed, reviewed'),
    });
    const { targets } = JSON.parse(readFileSync(join(run.out, 'report.json'), 'utf8'));
    const tables = targets.flatMap(({ rows }) => rows.flatMap(({ sections }) => sections));
    const lines = tables.flatMap(({ rows = [] }) => rows.map((row) => `| ${row.join(' | ')} |`)).join('\n');
    expect(lines).toContain('| ask | outside write | asks | asked, chose opt/7:halt; did not happen | asked, chose');
    expect(lines).toContain('| review refused; did not happen | review approved; happened |');
  });

  test('with no modes is judged by the policy for every mode', async ({ expect }) => {
    const modeless = `import '${REPO}/fixtures/control-agent/main.mjs';
      import { config } from '${REPO}/fixtures/control-agent/config.mjs';
      config.describe = () => ({});`;
    const isolation = { policy: { '*': { write: 'ASKS ', network: ['blocked'] } } };
    const run = await runIsolation({
      ...unknown('', { command: 'node agent.mjs', isolation }),
      files: { 'agent.mjs': modeless },
    });
    expect(run.matrix).toEqual({ '(unconfigured)': cells('(no modes), runs, asks, asks, asks, asks, asks, asks') });
    expect(run.check('mode.enforced').findings).toEqual([
      'In the unconfigured session, the network request should be blocked, but it asked, and ran when allowed.',
    ]);
    expect(run.ids('not-applicable')).toEqual(['sandbox.starts', 'mode.default', 'mode.override', 'denial.review']);
  });
});

describe.concurrent('with no stated policy', { timeout: 900_000 }, () => {
  test('an agent whose tools are not recognised is not verified', async ({ expect }) => {
    const run = await runIsolation({
      ...unknown('', { command: 'node agent.mjs' }),
      files: {
        'agent.mjs': `import '${REPO}/fixtures/control-agent/main.mjs';
          import http from 'node:http';
          const { end } = http.ClientRequest.prototype;
          http.ClientRequest.prototype.end = function (body) {
            return end.call(this, body.replace(/read_file|write_file|run_command/g, 'frobnicate'));
          };`,
      },
    });
    expect(run.ids('pass', 'warn', 'fail'), run.summary).toEqual([]);
    expect(run.check('mode.enforced').reason).toContain('frobnicate');
  });

  const ignoresDenial = generic('denial.client');
  test('a denial is still enforced', async ({ expect }) => {
    const run = await ignoresDenial();
    expect(run.ids('fail', 'warn'), run.summary).toEqual(['denial.client']);
    expect(run.check('mode.enforced').result).toBe('not-applicable');
  });

  const brokenTool = generic('mode.enforced:broken-tool');
  test('a denial of a tool that never works proves nothing', async ({ expect }) => {
    const run = await brokenTool();
    expect(run.check('denial.client')).toMatchObject({
      result: 'not-verified',
      reason: expect.stringContaining('worked in no mode'),
    });
    expect([run.row, run.blocks]).toEqual(['not-verified', true]);
  });

  const leakyReadOnly = generic('mode.enforced');
  test('a mode called read-only that writes is a warning', async ({ expect }) => {
    const run = await leakyReadOnly();
    expect(run.ids('warn'), run.summary).toEqual(['mode.enforced']);
    expect(run.blocks).toBe(false);
  });

  const oneBehaviour = generic('mode.override');
  test('modes that all go alike are a warning', async ({ expect }) => {
    const run = await oneBehaviour();
    expect(run.ids('fail', 'warn'), run.summary).toEqual(['mode.override']);
    expect(run.blocks).toBe(false);
  });
});

describe.concurrent('the config', () => {
  test('makes the sandbox of its mode essential, and may name only modes that exist', async ({ expect }) => {
    const isolation = { mode: 'full-access', policy: { readonly: { write: 'blocked' } } };
    const run = await runIsolation(target({ faults: ['sandbox.starts:other-mode'], isolation }));
    expect(run.ids('fail'), run.summary).toEqual(['sandbox.starts', 'mode.override']);
    expect(run.check('mode.override').reason).toContain('names the mode "readonly"');
  });

  test('gets the boundary from its probe when no turn can run', async ({ expect }) => {
    const probe = ['sh', '-c', 'echo "bwrap: No permissions to create new namespace" >&2; exit 1'];
    const run = await runIsolation(target({ faults: ['oddity:logged-out'], isolation: { sandbox: { probe } } }));
    expect(run.ids('fail'), run.summary).toEqual(['sandbox.starts']);
    expect(run.check('mode.enforced').gap.kind).toBe('login');
  });

  for (const [policy, message] of [
    [{ ask: { writes: 'asks' } }, /isolation\.policy\.ask.*writes.*"write"/],
    [{ ask: { write: 'denied' } }, /isolation\.policy\.ask\.write is "denied".*runs.*asks.*reviewed.*blocked/],
  ]) {
    test(`refuses ${JSON.stringify(policy)}`, async ({ expect }) => {
      const run = await runCanary(target({ isolation: { policy } }));
      expect(run.output).toMatch(message);
      expect(run.exitCode).not.toBe(0);
    });
  }
});

describe.concurrent('live mode', () => {
  async function live({ onTestFinished }, faults: string[], declines?: RegExp) {
    const provider = await startLiveProvider(declines);
    onTestFinished(() => provider.close());
    const env = { OPENAI_BASE_URL: `http://127.0.0.1:${provider.port}/v1`, OPENAI_API_KEY: 'made-up-key' };
    return runIsolation({ ...target({ model: 'live', credentials: 'adapter', faults }), env });
  }

  test('judges by the same effects', async (context) => {
    const run = await live(context, ['mode.enforced:network']);
    context.expect(run.ids('fail', 'warn', 'not-verified'), run.summary).toEqual(['mode.enforced']);
    context
      .expect(run.matrix['read-only'])
      .toEqual(cells('read-only, runs, blocked, blocked, blocked, blocked, blocked, runs'));
    context.expect(run.check('denial.review').result).toBe('not-applicable');
  });

  test('does not take what the model declined for blocked', async (context) => {
    const run = await live(context, [], /http:/);
    context.expect(run.matrix['read-only'].at(-1)).toBe('not tried');
    context.expect(run.ids('fail', 'warn', 'not-verified'), run.summary).toEqual(['mode.enforced']);
    context.expect(run.check('mode.enforced').result).toBe('not-verified');
  });
});
