import { basename } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withBaselines } from '../../harness/config/target-baseline.ts';
import { outputFolder, readVariables } from '../../harness/config/variables.ts';
import { loadConfig } from '../../harness/plan/load-config.ts';
import { reproduceCommand } from '../../harness/plan/reproduce.ts';
import { resolveTargets } from '../../harness/plan/resolve-targets.ts';
import { makeFolder } from '../support/run-canary.ts';

const MODULES = {
  'plain.ts': { name: 'plain' },
  'faulty.ts': { name: 'faulty', command: ['true'], selfTest: true, faults: ['hang', 'crash'] },
  'vendor.ts': {
    name: 'vendor',
    command: ['true', 'acp'],
    capabilities: ['loadSession'],
    credentials: { env: ['VENDOR_KEY', 'VENDOR_TOKEN'], files: ['.vendor/auth.json', '.vendor/other.json'] },
  },
  'absent.ts': { name: 'absent', command: ['no-such-agent'], install: 'npm i -g absent' },
};
const root = makeFolder({
  ...Object.fromEntries(Object.keys(MODULES).map((file) => [`adapters/${file}`, ''])),
  'canary.config.ts': '',
  'own.ts': '',
  'last run/report.json': '{}',
  '.vendor/auth.json': '{}',
});

async function plan(config, variables = {}, ownAdapter = undefined) {
  const modules = { ...MODULES, 'canary.config.ts': config, 'own.ts': ownAdapter };
  const importModule = async (path) => ({ default: modules[basename(path)] });
  const env = { PATH: '/usr/bin:/bin', HOME: root, ...variables };
  const adapters = { folder: `${root}/adapters`, fallback: 'plain' };
  const context = { root, env, adapters, checkIds: ['turn.first', 'cancel.stop-reason'], importModule };
  return (await resolveTargets(await loadConfig(root, importModule), readVariables(env), context)).targets;
}
const one = (settings) => ({ targets: { a: { adapter: 'vendor', ...settings } } });
const two = { targets: { a: { adapter: 'vendor' }, b: { adapter: 'faulty' } } };
const known = { check: 'turn.first', symptom: /no reply/, reason: 'A bug' };
const names = (targets) => targets.map(({ name }) => name);

test('a target gets its defaults, and nothing from the environment', async () => {
  const [target] = structuredClone(await plan(one({}), { VENDOR_KEY: 'made-up' }));
  expect(target).toEqual({
    name: 'a',
    adapterPath: `${root}/adapters/vendor.ts`,
    selfTest: false,
    command: [expect.stringMatching(/^\/.*\/true$/), 'acp'],
    commandLine: 'true acp',
    secrets: [],
    env: { PATH: expect.stringContaining('/usr/bin') },
    faults: [],
    model: 'scripted',
    credentials: { env: [], files: [] },
    modes: {},
    isolation: {},
    optionIds: {},
    expect: { capabilities: [], configOptions: {} },
    cannotCover: [],
    knownFailures: [],
    timeouts: { startup: 60_000, session: 120_000, control: 30_000, turn: 60_000, retry: 15_000, grace: 10_000 },
  });
});

test("the target's settings are applied", async () => {
  const settings = { adapter: ' Vendor ', env: { A: '1' }, selectModel: 'big', expect: { capabilities: ['IMAGE'] } };
  expect((await plan(one(settings)))[0]).toMatchObject({
    env: { A: '1' },
    selectModel: { select: 'big' },
    expect: { capabilities: ['image'] },
  });
});

test('variables pick targets, whatever their spaces and case', async () => {
  expect(names(await plan(two, { CANARY_TARGET: ' ', CANARY_AGENT: '', CANARY_IMAGE: '' }))).toEqual(['a', 'b']);
  expect(names(await plan({ ...two, default: 'b' }))).toEqual(['b']);
  expect(names(await plan({ ...two, default: 'b' }, { CANARY_TARGET: ' B , a,b,' }))).toEqual(['b', 'a']);
  expect(names(await plan(two, { CANARY_AGENT: ' VENDOR\r' }))).toEqual(['vendor']);
});

test('a one-off target keeps the top-level known failures', async () => {
  const [target] = await plan({ ...two, knownFailures: [known] }, { CANARY_COMMAND: 'A_KEY=made-up true "a b"' });
  expect(target).toMatchObject({
    name: 'command',
    adapterPath: `${root}/adapters/plain.ts`,
    commandLine: 'A_KEY=$A_KEY true "a b"',
    env: { A_KEY: 'made-up' },
    knownFailures: [known],
  });
});

test('each target takes the faults that its adapter has', async () => {
  const targets = await plan(two, { CANARY_FAULT: 'Hang, crash' });
  expect(targets.map(({ faults }) => faults)).toEqual([[], ['hang', 'crash']]);
});

test("the target's timeouts beat the config's, and CANARY_TIMEOUT caps them all", async () => {
  const config = { ...one({ timeouts: { grace: 5 } }), timeouts: { grace: 6, retry: 7, turn: 900_000 } };
  const [{ timeouts }] = await plan(config, { CANARY_TIMEOUT: '40000' });
  expect(timeouts).toEqual({ startup: 40_000, session: 40_000, control: 30_000, turn: 40_000, retry: 7, grace: 5 });
});

describe('live mode passes on', () => {
  const live = { CANARY_MODEL: 'Live', VENDOR_KEY: 'made-up', OTHER: 'made-up' };
  const usual = { env: ['VENDOR_KEY'], files: ['.vendor/auth.json'] };
  test.for([
    ['nothing unless named', one({}), {}, { env: [], files: [] }],
    ["the adapter's, when asked", one({ credentials: 'adapter' }), {}, usual],
    ["the adapter's, for a one-off agent", {}, { CANARY_AGENT: 'vendor' }, usual],
    [
      'what is named',
      one({ credentials: { env: ['OTHER'], files: ['~/.vendor/auth.json'] } }),
      {},
      { ...usual, env: ['OTHER'] },
    ],
    [
      "the config's, for a command",
      { credentials: { env: ['OTHER'] } },
      { CANARY_COMMAND: 'true' },
      { env: ['OTHER'], files: [] },
    ],
  ])('%s', async ([, config, variables, credentials]) => {
    const [target] = await plan(config, { ...live, ...variables });
    expect(target.credentials).toEqual(credentials);
    expect(target.timeouts.turn).toBe(300_000);
  });
});

test.for([
  [{ target: {} }, {}, 'target is not a known key. Did you mean "targets"?'],
  [one({ comand: 'x' }), {}, 'targets.a.comand is not a known key. Did you mean "command"?'],
  [one({ expect: { capabilites: [] } }), {}, 'Did you mean "capabilities"?'],
  [one({ model: 'lvie' }), {}, 'targets.a.model is "lvie". Did you mean "live"?'],
  [one({ command: 5 }), {}, 'targets.a.command is 5. Give a string or an array of strings.'],
  [one({ command: ['a', 5] }), {}, 'targets.a.command[1] is 5. It must be a string.'],
  [one({ command: ' ' }), {}, 'targets.a.command is " ". It must not be empty.'],
  [one({ env: { PORT: 80 } }), {}, 'targets.a.env.PORT is 80. It must be a string.'],
  [one({ timeouts: { turn: '30s' } }), {}, 'targets.a.timeouts.turn is "30s". Give milliseconds'],
  [one({ timeouts: { turn: 0 } }), {}, 'turn is 0. Give milliseconds'],
  [one({ authenticate: {} }), {}, 'targets.a.authenticate.methodId is missing.'],
  [one({ credentials: { envs: [] } }), {}, 'credentials.envs is not a known key. Did you mean "env"?'],
  [one({ credentials: { env: ['sk-made-up'] } }), {}, 'env[0] is a string (not shown). Give the name of a variable'],
  [one({ model: 1, env: [] }), {}, 'canary.config.ts has 2 mistakes'],
  [one({ adapter: 'vendr' }), {}, 'targets.a.adapter is "vendr", but there is no such adapter. Did you mean "vendor"?'],
  [one({ adapter: './gone.ts' }), {}, 'gone.ts is not a file'],
  [one({ adapter: 'plain' }), {}, 'targets.a.command is missing'],
  [one({ watch: 'src/**' }), {}, 'Name a file or a whole folder'],
  [{ targets: { '../a': {} } }, {}, 'targets["../a"] is not a valid name'],
  [{ targets: { a: {}, A: {} } }, {}, 'differ only in case'],
  [{ ...two, default: 'c' }, {}, 'default names "c", but there is no such target'],
  [{ knownFailures: [{ ...known, check: 'turn.frist' }] }, {}, 'Did you mean "turn.first"?'],
  [one({ knownFailures: [{ ...known, check: 'x' }] }), {}, 'targets.a.knownFailures[0].check is "x"'],
  [{ knownFailures: [{ ...known, symptom: ' ' }] }, {}, 'would match every failure'],
  [{ knownFailures: [{ ...known, symptom: /.*/ }] }, {}, 'symptom is /.*/. That would match every failure'],
  [undefined, {}, 'has no default export'],
  [[], {}, 'the default export is []. It must be an object.'],
  [{}, {}, 'There is nothing to test. Set CANARY_AGENT'],
  [two, { CANARY_TARGET: 'vendor' }, 'set CANARY_AGENT=vendor instead'],
  [two, { CANARY_TARGET: 'a', CANARY_COMMAND: 'true' }, 'Unset one of them'],
  [two, { CANARY_AGENT: 'plain' }, 'CANARY_COMMAND is missing'],
  [two, { CANARY_AGENT: 'absent' }, 'Install it with: npm i -g absent'],
  [two, { CANARY_AGNET: 'vendor' }, 'Did you mean CANARY_AGENT?'],
  [two, { CANARY_FAULT: 'hang,crsh' }, 'Did you mean "crash"?'],
  [two, { CANARY_FAULT: 'bridge-double-reply' }, 'Set CANARY_GATEWAY=control'],
  [one({}), { CANARY_FAULT: 'hang' }, 'has no faults'],
  [two, { CANARY_MODEL: 'gpt' }, 'Choose from: scripted, live.'],
  [two, { CANARY_TIMEOUT: '30s' }, 'CANARY_TIMEOUT is "30s". Give a whole number of milliseconds'],
  [two, { CANARY_TIMEOUT: '0' }, 'above 0'],
  [one({ model: 'live', credentials: { env: ['UNSET'] } }), {}, 'names UNSET, which is not set'],
  [one({ model: 'live', credentials: { files: ['gone'] } }), {}, 'gone is not a file'],
  [one({ model: 'live', credentials: { files: ['../x'] } }), {}, 'outside your home folder'],
  [{}, { CANARY_MODEL: 'live', CANARY_AGENT: 'vendor', HOME: `${root}/adapters` }, 'found none of: VENDOR_KEY'],
])('refuses %j with %j', async ([config, variables, message]) => {
  await expect(plan(config, variables)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining(message),
  });
});

test("the user's own adapter is loaded and checked", async () => {
  const withOwn = (adapter) => plan(one({ adapter: './own.ts', command: 'true' }), {}, adapter);
  expect((await withOwn({ name: 'own', scripted: () => ({}) }))[0].adapterPath).toBe(`${root}/own.ts`);
  await expect(withOwn(undefined)).rejects.toThrow('export default defineAdapter');
  await expect(withOwn({})).rejects.toThrow('./own.ts: name is missing');
  await expect(withOwn({ name: 'own', scriptd() {} })).rejects.toThrow('Did you mean "scripted"?');
  await expect(withOwn({ name: 'own', scripted: {} })).rejects.toThrow('It must be a function');
  await expect(withOwn({ name: 'own', knownFailures: [{ ...known, check: 'x' }] })).rejects.toThrow('no such check');
});

test('any config and variables give targets or a usage error', async () => {
  const key = fc.constantFrom(
    'adapter',
    'env',
    'faults',
    'model',
    'selectModel',
    'credentials',
    'expect',
    'timeouts',
    'watch',
    'x',
  );
  const variable = fc.constantFrom(...['TARGET', 'AGENT', 'MODEL', 'FAULT', 'TIMEOUT'].map((name) => `CANARY_${name}`));
  const settings = fc.dictionary(key, fc.anything({ maxDepth: 2, key }), { maxKeys: 2 });
  await fc.assert(
    fc.asyncProperty(settings, fc.dictionary(variable, fc.string(), { maxKeys: 1 }), (own, variables) =>
      plan(one(own), variables).then(
        (targets) => expect(targets).toHaveLength(1) && true,
        (error) => expect(error.name, error.stack).toBe('UsageError') && true,
      ),
    ),
    { seed: 2, numRuns: 500 },
  );
});

test('the output folder is relative to the project', () => {
  expect(outputFolder({ CANARY_OUT: ' ' }, '/project')).toBe('/project/canary-report');
  expect(outputFolder({ CANARY_OUT: '~/out ', HOME: '/home' }, '/project')).toBe('/home/out');
});

test('the command that repeats a run holds what decided it, and no secret', () => {
  const variables = readVariables({ CANARY_TIMEOUT: '5', CANARY_COMMAND: 'A_KEY=made-up agent', CANARY_OUT: 'x' });
  const invocation = { root: '/p', configFile: '/p/vitest.config.ts', projects: ['acp'], namePattern: 'a b' };
  expect(reproduceCommand(variables, invocation)).toBe(
    "CANARY_COMMAND='A_KEY=$A_KEY agent' CANARY_TIMEOUT=5 npx vitest run --project acp -t 'a b'",
  );
});

describe('a baseline', () => {
  const baselineOf = async (...args) => (await plan(...args))[0].baseline;

  test("that is a command takes the candidate's settings, but not its faults", async () => {
    const config = one({ adapter: 'faulty', env: { A: '1' }, baseline: { command: 'echo old', env: { B: '2' } } });
    const [candidate] = await plan(config, { CANARY_FAULT: 'hang' });
    expect(candidate.faults).toEqual(['hang']);
    expect(candidate.baseline.target).toMatchObject({
      name: 'a@baseline',
      baselineOf: 'a',
      adapterPath: candidate.adapterPath,
      commandLine: 'echo old',
      env: { A: '1', B: '2' },
      faults: [],
    });
    expect(names(withBaselines([candidate]))).toEqual(['a', 'a@baseline']);
  });

  test('that is another target runs only as the baseline', async () => {
    const config = { targets: { a: { adapter: 'vendor', baseline: 'B' }, b: { adapter: 'faulty', faults: ['hang'] } } };
    const targets = await plan(config);
    expect(names(targets)).toEqual(['a']);
    expect(targets[0].baseline.target.faults).toEqual(['hang']);
    expect(names(withBaselines(await plan(two, { CANARY_BASELINE: 'b' })))).toEqual(['a', 'a@baseline']);
  });

  test.each(['last run', 'last run/report.json', '~/last run'])('is a report when it is %s', async (path) => {
    const targets = await plan(two, { CANARY_BASELINE: path });
    expect(targets.map(({ baseline }) => baseline)).toEqual(Array(2).fill({ report: `${root}/last run/report.json` }));
  });

  test('gives way to the variables', async () => {
    const config = one({ baseline: 'last run' });
    expect(await baselineOf(config, { CANARY_BASELINE: 'None' })).toBeUndefined();
    expect((await baselineOf(config, { CANARY_BASELINE_COMMAND: 'echo' })).target.commandLine).toBe('echo');
    expect(await baselineOf({ ...one({ baseline: false }), baseline: 'last run' })).toBeUndefined();
  });

  test.each([
    [{ command: ['true', 'acp'] }, /the same as the candidate/],
    [{ command: 'echo', compare: false }, /compare: false/],
  ])('%j is settled, but no layer runs on it', async (baseline, why) => {
    const targets = await plan(one({ baseline }));
    expect(targets[0].baseline).toMatchObject({
      target: { name: 'a@baseline' },
      notCompared: expect.stringMatching(why),
    });
    expect(names(withBaselines(targets))).toEqual(['a']);
  });

  test.each([
    [one({ baseline: {} }), {}, /targets.a.baseline needs exactly one of/],
    [one({ baseline: { target: 'b', report: 'x' } }), {}, /exactly one of/],
    [one({ baseline: { target: 'aa' } }), {}, /no such target/],
    [one({ baseline: { command: 'no-such-agent' } }), {}, /targets.a.baseline/],
    [one({}), { CANARY_BASELINE: 'gone.json' }, /CANARY_BASELINE is "gone.json", but .* is not a file/],
    [
      one({}),
      { CANARY_BASELINE: 'not an image' },
      /CANARY_BASELINE is "not an image", which is not the name of an image/,
    ],
    [two, { CANARY_BASELINE: 'acme/agent:1' }, /one baseline, but the run has several targets/],
  ])('is refused: %j %j', async (config, variables, message) => {
    await expect(plan(config, variables)).rejects.toThrow(message);
  });
});
