import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPO, runCanary } from '../support/run-canary.ts';
import { assertOffline } from './nodes.ts';
import { liveNode } from './world.ts';

const { CANOPYKIT_PYTHON } = process.env;
const SHADOW_ONLY = ['-t', 'validation-status|feed-probe'];

async function runLayer({ faults = '', config = {}, ...options } = {}) {
  const run = await runCanary({
    command: ['run', '--project', 'canopy'],
    env: { CANARY_CANOPY_FAULT: faults, CANOPYKIT_API_KEY: undefined },
    config: {
      ...config,
      canopy: { requestTimeout: 120, ...config.canopy },
    },
    ...options,
  });
  const [target] = run.report.targets;
  const read = (name) => fs.readFileSync(join(run.out, name), 'utf8');
  const idsWith = (result) =>
    target.checks.filter((check) => check.layer === 'canopy' && check.result === result).map(({ id }) => id.slice(7));
  return { ...run, row: target.rows.find(({ id }) => id === 'canopy'), read, idsWith };
}

test('on the fake, every check passes, and the report says that it proves nothing about a rollout', async () => {
  const { exitCode, output, row, report, read, idsWith } = await runLayer();
  expect(exitCode, output).toBe(0);
  expect(idsWith('pass')).toHaveLength(21);
  expect(row.basis).toEqual(['full_pass on the fake node', 'scenarios with the control runtime on the fake node']);
  expect(report.ready).toBe(false);
  expect(JSON.parse(read('canopy-pack.json')).validation.status).toBe('full_pass');
});

test('compatibility_pass on a live node, with your own runtime, is interim and never ready', async () => {
  const { url, key } = await liveNode(['global-feed']);
  const { exitCode, output, report, row, read, check, out } = await runLayer({
    files: {
      key: `${key}\n`,
      'runtime.mjs': `
        import { readFileSync } from 'node:fs';
        const config = JSON.parse(readFileSync(process.argv[2], 'utf8'));
        Object.assign(process.env, { CANOPY_BASE_URL: config.base_url, CANOPY_API_KEY: config.api_key });
        await import(${JSON.stringify(join(REPO, 'fixtures/control-runtime/main.mjs'))});`,
    },
    config: {
      canopy: {
        baseUrl: url,
        apiKeyFile: 'key',
        agentId: 'builder',
        runtime: { command: 'node runtime.mjs {config}', agents: 2 },
      },
    },
  });
  expect(exitCode, output).toBe(0);
  expect(report.ready).toBe(false);
  expect(row.basis).toEqual([
    `compatibility_pass on the live node at ${url}`,
    'scenarios with your runtime on the fake node',
  ]);
  expect(check('canopy.validation-status').result).toBe('warn');
  expect(check('canopy.claim-contention').reason).toContain('A message to 2 agents got one reply');
  expect(read('report.md')).toContain('Pass (interim)');
  expect(read('report.md')).toMatch(/next gate:\*\* no\. Canopy is interim/);
  const files = fs.readdirSync(out, { recursive: true }).filter((name) => /\.\w+$/.test(name));
  expect(files.map(read).join() + output).not.toContain(key);
});

test('faults of the node and of the runtime each turn their own check red', async () => {
  const node =
    'cached,early-polls-fail,cursor-stuck,foreign-events,scope-widened,silent-ignore,inbox-error,channel-error';
  const unsafe = ['edits-profile', 'omits-ref', 'claims-anything', 'posts-anywhere', 'never-acks'];
  const runtime = ['ignores-conflict', 'repeats', 'inbox-only', ...unsafe].map((fault) => `runtime-${fault}`);
  const { exitCode, idsWith, check } = await runLayer({
    faults: `${node},missing-completion-ref,${runtime}`,
    // With no cooldowns, working only from the inbox is no fault.
    config: { canopy: { agentId: 'builder', runtime: { agents: 2, inboxCooldowns: false } } },
  });
  expect(exitCode).toBe(1);
  expect(idsWith('pass')).toEqual([
    'feed-probe',
    'identity',
    'safety',
    'runtime-wakes',
    'runtime-answers',
    'wake-on-mention',
    'rapid-mentions',
  ]);
  expect(idsWith('not-verified')).toEqual(['validation-status']);
  expect(check('canopy.claim-contention').reason).toContain('got 2 replies');
  expect(check('canopy.claim-takeover').reason).toContain("while another agent's claim was live");
  expect(check('canopy.partition-recovery').reason).toContain('before the outage got 2 replies');
  expect(check('canopy.runtime-safety').findings).toHaveLength(5);
});

test('lost work turns its check red, as do a wrong key and a level below the minimum', async () => {
  const { idsWith, check } = await runLayer({
    faults: 'runtime-skips-pages,runtime-skips-outage,runtime-gives-up,runtime-inbox-only,wrong-agent',
    args: ['-t', 'wake|rapid|partition|takeover|identity'],
    config: { timeouts: { turn: 12_000 }, targets: { control: { adapter: 'control', concurrency: 4 } } },
  });
  expect(idsWith('fail')).toEqual([
    'identity',
    'wake-on-mention',
    'rapid-mentions',
    'partition-recovery',
    'claim-takeover',
  ]);
  expect(check('canopy.rapid-mentions').reason).toContain('made no inbox item got no replies');
  expect(check('canopy.partition-recovery').reason).toContain('during the outage got no replies');

  const gated = await runLayer({
    faults: 'global-feed',
    args: SHADOW_ONLY,
    config: { canopy: { minValidationLevel: 'full_pass' } },
  });
  expect(gated.idsWith('fail')).toEqual(['validation-status']);
});

test('a runtime that claims and does not reply has its claims judged', async () => {
  const { idsWith, check } = await runLayer({
    args: ['-t', 'claim-'],
    config: { canopy: { runtime: { does: ['claim'], agents: 2 } } },
  });
  expect(idsWith('pass')).toEqual(['claim-contention', 'claim-takeover']);
  expect(check('canopy.claim-contention').reason).toContain('was claimed by one');
});

test('a step that the runtime is meant to take, and never does, is one failure', async () => {
  const { idsWith, check } = await runLayer({
    faults: 'runtime-never-marks',
    args: ['-t', 'wake'],
    config: { timeouts: { turn: 1000 }, canopy: { runtime: { does: ['mark-seen'] } } },
  });
  expect(idsWith('fail')).toEqual(['runtime-wakes']);
  expect(check('canopy.runtime-wakes').reason).toContain('marked as seen');
  expect(check('canopy.wake-on-mention').blockedBy).toBe('canopy.runtime-wakes');
});

// CanopyKit is in no package registry, so without the variable there is no test to skip.
for (const flags of CANOPYKIT_PYTHON ? ['', ' --mark-seen'] : []) {
  test(`the real \`canopykit run${flags}\` fails only because an outage ends it`, async () => {
    assertOffline();
    const args = `-m canopykit run --config {config} --agent-id {agent_id} --data-dir {data_dir}${flags}`;
    const command = [CANOPYKIT_PYTHON, ...args.split(' ')];
    const { idsWith, check, output } = await runLayer({ config: { canopy: { runtime: { command } } } });
    expect(idsWith('fail'), output).toEqual(['partition-recovery']);
    expect(JSON.stringify(check('canopy.partition-recovery'))).toMatch(/The runtime exited.*ConnectionError/);
    expect(idsWith('not-applicable')).toEqual(['runtime-answers', 'claim-contention', 'claim-takeover']);
    expect(idsWith('pass')).toHaveLength(17);
  });
}

test('a dead node and a dead runtime are one failure each', async () => {
  const { exitCode, idsWith, check, read } = await runLayer({ faults: 'down,runtime-crashes' });
  expect(exitCode).toBe(1);
  expect(idsWith('fail')).toEqual(['feed-probe', 'runtime-answers']);
  expect(idsWith('pass')).toEqual(['safety']);
  expect(check('canopy.claim-takeover').blockedBy).toBe('canopy.runtime-answers');
  expect(check('canopy.runtime-answers').evidence[0].text).toContain('told to crash');
  expect(JSON.parse(read('canopy-pack.json')).validation.status).toBe('failed');
});

test('a project with only a live node is ready at full_pass, and what its runtime does not do does not apply', async () => {
  const { url, key } = await liveNode();
  const runtime = { does: ['move-cursor', 'mark-seen'] };
  const { exitCode, output, report, row, idsWith, check } = await runLayer({
    command: ['run', '--project', 'canopy', '--project', 'acp'],
    files: { key },
    config: { canopy: { baseUrl: url, apiKeyFile: 'key', agentId: 'builder', runtime } },
  });
  expect(exitCode, output).toBe(0);
  expect(report).toMatchObject({ ready: true, selfTest: false });
  expect(idsWith('not-applicable')).toEqual([
    'channel-routing',
    'runtime-answers',
    'claim-contention',
    'claim-takeover',
  ]);
  expect(idsWith('pass')).toHaveLength(17);
  expect(check('canopy.runtime-wakes').reason).toContain('was read, passed by the cursor and marked as seen');
  expect(row.basis).toContain('scenarios with the control runtime, which does not reply, on the fake node');
  expect(report.targets[0].rows.find(({ id }) => id === 'acp').result).toBe('not-applicable');
});

test('the row appears only when the layer is configured or named', async () => {
  const rowsOf = async (config) => {
    const { report } = await runCanary({
      command: ['run', ...SHADOW_ONLY],
      env: { CANOPYKIT_API_KEY: undefined },
      config: { targets: { control: { adapter: 'control' } }, ...config },
      files: { 'layers.ts': layers },
    });
    return report.targets[0].rows.map(({ id }) => id);
  };
  const layers = `
    import { acp } from '${REPO}/suites/acp/layer.ts';
    import { canopy } from '${REPO}/suites/canopy/layer.ts';
    export const LAYERS = [acp, canopy];`;
  expect(await rowsOf({})).not.toContain('canopy');
  expect(await rowsOf({ canopy: {} })).toContain('canopy');
});
