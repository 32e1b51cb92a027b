import { describe, expect, test } from 'vitest';
import openab from '../../adapters/gateways/openab.ts';
import { validate } from '../../harness/base/validate.ts';
import { rangesOf } from '../../harness/base/versions.ts';
import { knownFailures } from '../../harness/config/schema-parts.ts';
import { evaluate } from '../../harness/engine/check.ts';
import { LayerRun } from '../../harness/engine/layer-run.ts';
import { forVersions } from '../../harness/engine/target-adapter.ts';
import { fail, observed, pass } from '../../harness/evidence/verdict.ts';
import { renderMarkdown } from '../../reports/render/markdown.ts';
import { reportOf } from '../reports/sample-run.ts';
import { REPO, runCanary } from '../support/run-canary.ts';

const ENTRY = { check: 'c', symptom: 'slow', reason: 'Reported.' };
const slow = async () => fail('It is slow.', 'Speed it up.');

function recordOf(target, { adapter = {}, check = slow, id = 'c' } = {}) {
  const defaults = { name: 't', env: {}, model: 'scripted', knownFailures: [], cannotCover: [] };
  const run = new LayerRun({ builtInAdapters: '/ours' }, { ...defaults, ...target }, adapter, 'layer');
  return evaluate(run, [], id, check);
}

describe('a known failure', () => {
  test.for([
    ['<1.2.0', { agent: '1.1.9' }, true],
    ['<1.2.0', { agent: '1.2.0' }, false],
    ['>=1.0.0 <1.2.0', { agent: '1.1.0-beta.2' }, true],
    [{ cli: '0.144.x' }, { agent: '9.0.0', cli: '0.144.1' }, true],
    [{ agent: '1.x', cli: '0.144.x' }, { agent: '1.1.4', cli: '0.145.0' }, false],
    [{ agent: '1.x', cli: '0.144.x' }, { cli: '0.145.0' }, false],
  ])('for %j on %j excuses: %s', async ([ranges, versions, excuses]) => {
    const record = await recordOf({ versions, knownFailures: [{ ...ENTRY, versions: ranges }] });
    expect([record.result, Boolean(record.known)]).toEqual(['fail', excuses]);
  });

  test('applies where the version cannot be read, and the report says so', async () => {
    const record = await recordOf({ versions: {}, knownFailures: [{ ...ENTRY, versions: '<1.2.0' }] });
    const report = reportOf({ other: 'pass', c: { ...record, layer: 'acp' } });
    expect(report.ok).toBe(true);
    expect(renderMarkdown(report)).toContain('applied because that version could not be read');
  });

  test('with a free-text version applies to every version', async () => {
    const record = await recordOf({ versions: { agent: '9.0.0' }, knownFailures: [{ ...ENTRY, version: '0.8.3' }] });
    expect(record.known).toEqual([{ source: 'config', reason: 'Reported.', version: '0.8.3' }]);
  });

  test.for([
    ['0.8.3', true],
    ['0.9.0', false],
  ])("of OpenAB's 0.8.3 excuses the same bug in %s: %s", async ([version, excuses]) => {
    const listed = openab.knownFailures.map((entry) => ({ ...entry, versions: rangesOf(entry.versions, 'gateway') }));
    const record = await recordOf(
      { versions: { gateway: version }, gateway: { knownFailures: listed } },
      { id: 'restart.killed', check: async () => fail('The message after SIGKILL went to a new session.', 'Save it.') },
    );
    expect(Boolean(record.known)).toBe(excuses);
    expect(record.advice.includes('known failure only of gateway <0.8.4, and this gateway is 0.9.0')).toBe(!excuses);
  });

  test.for([
    ['/ours/codex.ts', false],
    ['/project/my-agent.ts', true],
  ])('in %s that no longer occurs is pointed out: %s', async ([adapterPath, told]) => {
    const check = async () => pass('Seen.', observed('proof', 'x'));
    const record = await recordOf({ adapterPath }, { adapter: { knownFailures: [ENTRY] }, check });
    expect(renderMarkdown(reportOf({ c: record })).includes('no longer')).toBe(told);
  });

  test.for(['newest', '', { cli: 'since March' }, { adapter: '1.x' }])(
    'with the versions %j is refused',
    (versions) => {
      expect(() => validate(knownFailures, [{ ...ENTRY, versions }], 'config')).toThrow(/semver range|not a known key/);
    },
  );
});

test("an adapter's releases replace its keys, only for a version that was read", () => {
  const releases = [
    { versions: '<2', capabilities: ['list'], modes: { asks: 'old' } },
    { versions: '<1', capabilities: [] },
  ];
  const on = (agent) => forVersions({ name: 'a', capabilities: ['list', 'close'], releases }, { agent });
  expect(on('1.5.0')).toMatchObject({ capabilities: ['list'], modes: { asks: 'old' } });
  expect(on('0.5.0')).toMatchObject({ capabilities: [], modes: { asks: 'old' } });
  expect([on('2.0.0').capabilities, on(undefined).capabilities]).toEqual([
    ['list', 'close'],
    ['list', 'close'],
  ]);
});

test('a run reads the versions of the agent, its CLI and the gateway, and holds ranges against them', async () => {
  const adapter = (range) => `import control from '${REPO}/adapters/control.ts';
    export default { ...control, cli: 'my-cli', releases: [{ versions: '${range}', capabilities: ['loadSession'] }] };`;
  const known = (versions) => [{ check: 'error.unknown-method', symptom: /\w/, reason: 'Old.', versions }];
  const target = (path, versions) => `{
    adapter: '${path}', gateway: 'control', faults: ['init.capabilities', 'error.unknown-method'],
    env: { PATH: import.meta.dirname + '/bin:' + process.env.PATH },
    knownFailures: ${JSON.stringify(known(versions)).replace('{}', '/\\w/')} }`;
  const run = await runCanary({
    command: ['run', '-t', 'init.capabilities|error.unknown-method', 'acp.test'],
    files: { 'old.ts': adapter('<2'), 'new.ts': adapter('<1'), 'bin/my-cli': '#!/bin/sh\necho my-cli v3.2.1\n' },
    config: `export default { targets: {
      old: ${target('./old.ts', { cli: '3.x', gateway: '1.x' })}, new: ${target('./new.ts', { gateway: '<1' })} } };`,
  });
  expect(
    run.report.targets.map(({ versions }) => versions),
    run.output,
  ).toEqual([
    { agent: '1.0.0', cli: '3.2.1', gateway: '1.0.0' },
    { agent: '1.0.0', gateway: '1.0.0' },
  ]);
  const blocking = run.report.targets.map(({ checks }) => checks.flatMap(({ id, blocking }) => (blocking ? id : [])));
  expect(blocking).toEqual([[], ['init.capabilities', 'error.unknown-method']]);
});
