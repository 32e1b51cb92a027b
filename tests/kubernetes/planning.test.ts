import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { standingBaseline } from '../../harness/cli/rollout/baseline.ts';
import { newRecord, RecordStore } from '../../harness/cli/rollout/record.ts';
import { makeFolder } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';

const baseline = { image: 'bot:1', failing: [], restarts: {} };

describe('the baseline', () => {
  const running = (image, more = {}) => ({ image, rolledOut: true, note: undefined, ...more });
  const recorded = (state) => ({ baseline, release: 'bot:2', state });

  test.for([
    ['no record', running('bot:1'), undefined, 'bot:2'],
    ['a release that was kept', running('bot:2'), recorded('kept'), 'bot:3'],
    ['a rollback', running('bot:1'), recorded('rolled-back'), 'bot:2'],
    ['a change by hand', running('bot:7'), recorded('unverified'), 'bot:3'],
  ])('is the image in service after %s', ([, now, record, release]) => {
    expect(standingBaseline(now, record, release)).toBeUndefined();
  });

  test.for([
    ['an interrupted run', running('bot:2'), recorded('unverified'), 'bot:3'],
    ['a failed rollback', running('bot:2', { rolledOut: false }), recorded('rollback-failed'), 'bot:3'],
    ['the same release again', running('bot:2'), recorded('kept'), 'bot:2'],
    ['a run elsewhere', running('bot:2', { note: JSON.stringify(recorded()) }), undefined, 'bot:3'],
  ])('stands after %s', ([, now, record, release]) => {
    expect(standingBaseline(now, record, release)).toEqual(baseline);
  });

  test.for([
    ['no record says', running('bot:2'), undefined, 'bot:2'],
    ['is no baseline', running('bot:1', { rolledOut: false }), undefined, 'bot:2'],
    ['is the recorded baseline', running('bot:2'), recorded('unverified'), 'bot:1'],
    ['cannot be read', running('bot:2', { note: '{' }), undefined, 'bot:3'],
  ])('is refused: %s', ([words, now, record, release]) => {
    expect(() => standingBaseline(now, record, release)).toThrow(words);
  });
});

describe('the record', () => {
  const address = { context: '../arn:aws:eks/prod', namespace: 'bots', deployment: 'bot', container: 'openab' };
  const record = newRecord({ address, uid: 'u', setImageCommand: (image) => `set ${image}` }, baseline, 'bot:2');
  const holding = (text) => {
    const store = new RecordStore(makeFolder(), address);
    mkdirSync(store.folder);
    writeFileSync(store.file, text);
    return store;
  };

  test('stays in its folder whatever the context is called, and survives an editor', async () => {
    const root = makeFolder();
    const store = new RecordStore(root, address);
    await store.write(record);
    expect(dirname(store.folder)).toBe(root);
    expect(await holding(`\uFEFF${readFileSync(store.file, 'utf8').replaceAll('\n', '\r\n')}`).read()).toEqual(record);
  });

  test.for([
    ['Cannot read the record', '{"schemaVersion":'],
    ['newer agent-canary', JSON.stringify({ schemaVersion: 2 })],
    ['baseline.image', JSON.stringify({ ...record, baseline: { ...baseline, image: '--all' } })],
  ])('is refused: %s', async ([words, text]) => {
    await expect(holding(text).read()).rejects.toThrow(words);
  });

  test('says so when it cannot be written', async () => {
    const store = new RecordStore(join(makeFolder({ file: '' }), 'file'), address);
    await expect(store.write(record)).rejects.toThrow('--records');
  });
});

// PATH is empty, so none of these can reach a cluster.
test.concurrent.for([
  [2, '--context', ['--namespace=a', '--deployment=b', '--image=bot:2']],
  [2, 'get-contexts', ['--context=', '--namespace=a', '--deployment=b', '--image=bot:2']],
  [2, 'bare name', ['--context=c', '--namespace=a', '--deployment=--all', '--image=bot:2']],
  [2, '--image', ['--context=c', '--namespace=a', '--deployment=b', '--image=bot:2 other=x']],
  [1, 'kubectl is not on PATH. Install it', ['--context=c', '--namespace=a', '--deployment=b', '--image=bot:2']],
])('rollout exits with %i, and says: %s', async ([code, words, args]) => {
  const cwd = makeFolder();
  const run = await runCli(['rollout', '--yes', ...args], { cwd, env: { PATH: cwd } });
  expect([run.exitCode, run.stderr]).toEqual([code, expect.stringContaining(words)]);
});
