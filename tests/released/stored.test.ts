// stored/ holds files as the first release, commit f0029de, wrote them. They are never regenerated.
// In the interactive record, the clone's path is replaced by /clone.
import fs from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { RecordStore } from '../../harness/cli/rollout/record.ts';
import { loadCursor } from '../../harness/layers/canopy/shadow/cursor-store.ts';
import { startProvider } from '../image/provider.ts';
import { runInteractive } from '../interactive/run.ts';
import { makeFolder, REPO, runCanary } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';
import { bridgeAddress, CONTROL_IMAGE, docker, needsTestBed } from '../support/test-bed.ts';

const STORED = join(import.meta.dirname, 'stored');
const read = (name) => fs.readFileSync(join(STORED, name), 'utf8');
const ROLLOUT = 'rollouts/testbed+test-ba62e50328+bot+openab/record.json';

test.for([
  ['report.json', 'report'],
  ['doctor.json', 'doctor'],
  ['canopy-pack.json', 'canopy-pack'],
  [ROLLOUT, 'rollout-record'],
])("%s is valid by today's schema", ([file, name]) => {
  const schema = JSON.parse(fs.readFileSync(join(REPO, `schemas/${name}.schema.json`), 'utf8'));
  expect(new Validator(schema, '2020-12').validate(JSON.parse(read(file))).errors).toEqual([]);
});

test('merge keeps every check of the report, and its verdict', async () => {
  const cwd = makeFolder({ 'runs/old/report.json': read('report.json') });
  const merge = await runCli(['merge', 'runs'], { cwd, all: true });

  expect(merge.exitCode, merge.all).toBe(1);
  const [before] = JSON.parse(read('report.json')).targets;
  const [after] = JSON.parse(fs.readFileSync(join(cwd, 'canary-report/report.json'), 'utf8')).targets;
  const essence = ({ checks }) =>
    checks.map(({ id, result, reason, blocking, evidence }) => [
      id,
      result,
      reason,
      blocking,
      evidence.map(({ text }) => text),
    ]);
  expect(essence(after)).toEqual(essence(before));
  expect(after).toMatchObject({ digest: before.digest, image: CONTROL_IMAGE, facts: before.facts });
});

test('the report serves as a baseline', async () => {
  const run = await runCanary({
    args: ['-t', 'turn.reply$'],
    env: { CANARY_AGENT: 'control', CANARY_BASELINE: join(STORED, 'report.json') },
  });

  expect(fs.readFileSync(join(run.out, 'report.md'), 'utf8')).toContain('`turn.reply` (fail → pass)');
});

test('the Canopy cursor is found and read', async () => {
  const settings = { dataDir: STORED, baseUrl: 'http://127.0.0.1:38651', agentId: 'builder' };
  expect(await loadCursor({ settings })).toMatchObject({ seq: 27, userId: 'user_040a86da0395d5fb' });
});

test('the rollout record is found and read whole', async () => {
  const record = JSON.parse(read(ROLLOUT));
  expect(await new RecordStore(join(STORED, 'rollouts'), record).read()).toEqual(record);
});

test('the interactive record counts in a run on the same version', async () => {
  const record = read('interactive-record.json').replace('/clone', REPO);
  const run = await runInteractive({
    env: { CANARY_OUT: makeFolder({ 'interactive/mine.json': record }) },
    config: { targets: { mine: { adapter: './mine.ts' } } },
    files: {
      'node_modules/.bin/my-cli': '#!/bin/sh\necho 3.1.0',
      'mine.ts': `import control from '${REPO}/adapters/control.ts';
        export default { ...control, name: 'mine', cli: 'my-cli', interactive: undefined };`,
    },
  });

  expect(run.unpassed(), run.reasons()).toEqual({});
  expect(run.check('interactive.deny-retry').reason).toMatch(/^Works in both; a person chose/);
});

test('the login volume serves live mode', async (context) => {
  needsTestBed(context);
  // The name, label, paths, owner and modes of the volume that its `agent-canary login` made for the target `stored`.
  const [volume, key] = ['agent-canary-login-stored-a978c84469', 'made-up-stored-login'];
  const fill = `mkdir /v/.control-agent && printf ${key} >/v/.control-agent/key && chown -R 1000:1000 /v && chmod -R go= /v`;
  await docker('volume', 'create', '--label', `agent-canary.login=stored in ${CONTROL_IMAGE}`, volume);
  context.onTestFinished(() => docker('volume', 'rm', volume));
  await docker('run', '--rm', '--user=0', `--volume=${volume}:/v`, '--entrypoint=sh', CONTROL_IMAGE, '-c', fill);

  const env = { OPENAI_BASE_URL: await startProvider(context, { key, host: await bridgeAddress() }) };
  const run = await runCanary({
    args: ['-t', 'turn.reply$'],
    env: { CANARY_MODEL: 'live' },
    config: { targets: { stored: { adapter: 'control', image: CONTROL_IMAGE, credentials: 'adapter', env } } },
  });

  expect(run.check('turn.reply').result, run.output).toBe('pass');
});
