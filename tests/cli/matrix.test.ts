import { expect, test } from 'vitest';
import { jobsOf } from '../../harness/cli/matrix.ts';
import { readVariables } from '../../harness/config/variables.ts';
import { loadConfig } from '../../harness/plan/load-config.ts';
import { selectTargets } from '../../harness/plan/select-targets.ts';
import { makeFolder } from '../support/run-canary.ts';

const root = makeFolder({ 'canary.config.ts': '' });
const load = (config) => loadConfig(root, async () => ({ default: config }));
const jobs = async (config, env = {}) => jobsOf(await load(config), readVariables(env));
const openab = (matrix = {}, more = {}) => ({ repository: 'openab', matrix: { tag: 'beta', ...matrix }, ...more });
const own = (matrix = {}) => ({
  matrix: { tag: 'v1', image: 'acme/bot:{tag}-{variant}', variants: ['blue'], ...matrix },
});

test("OpenAB's releases are one job for each variant and platform", async () => {
  const all = await jobs(openab());
  expect(new Set(all.map(({ target }) => target)).size).toBe(32);
  expect(all).toContainEqual({
    target: 'codex-arm64',
    variant: 'codex',
    platform: 'linux/arm64',
    image: 'ghcr.io/openabdev/openab:beta-codex',
    runner: 'ubuntu-24.04-arm',
  });
});

test('CANARY_TAG replaces the tag unless it is empty, and CANARY_TARGET picks jobs', async () => {
  const images = async (env) => (await jobs(openab(), env)).map(({ image }) => image.split(':')[1]);
  expect(await images({ CANARY_TAG: ' stable ', CANARY_TARGET: 'Co*-AMD64' })).toEqual([
    'stable-codex',
    'stable-copilot',
  ]);
  expect(await images({ CANARY_TAG: '', CANARY_TARGET: 'pi-amd64' })).toEqual(['beta-pi']);
});

test('another project gives its own image, platforms and runners', async () => {
  const config = own({ platforms: ['linux/amd64', 'linux/arm/v7'], runners: { 'linux/arm/v7': 'small-board' } });
  expect(await jobs(config)).toMatchObject([
    { target: 'blue-amd64', image: 'acme/bot:v1-blue', runner: 'ubuntu-24.04' },
    { target: 'blue-arm-v7', image: 'acme/bot:v1-blue', runner: 'small-board' },
  ]);
});

test("a run on a job's target tests that job's image, with the variant's settings and its baseline", async () => {
  const knownFailures = [{ check: 'turn.reply', symptom: /late/, reason: 'A bug' }];
  const config = await load(openab({ baseline: 'stable' }, { targets: { mine: { variant: 'codex', knownFailures } } }));
  const select = (env) => selectTargets(config, readVariables(env), ['codex']).map(({ settings }) => settings);
  expect(select({ CANARY_TARGET: 'codex-arm64', CANARY_TAG: '1.2.0' })).toMatchObject([
    {
      adapter: 'codex',
      image: 'ghcr.io/openabdev/openab:1.2.0-codex',
      platform: 'linux/arm64',
      baseline: { image: 'ghcr.io/openabdev/openab:stable-codex' },
      knownFailures,
    },
  ]);
  expect(select({ CANARY_TARGET: 'codex-amd64', CANARY_TAG: 'stable' })).toMatchObject([{ baseline: false }]);
  expect(select({ CANARY_TARGET: '*-amd64' })).toHaveLength(16);
  expect(select({})).toMatchObject([{ variant: 'codex' }]);
  expect(() => select({ CANARY_TAG: 'beta' })).toThrow(/CANARY_TAG is for the targets of the matrix/);
});

test.for([
  [{}, {}, /has no matrix/],
  [{ matrix: {} }, {}, /matrix\.tag/],
  [{ matrix: { tag: 'v1' } }, {}, /matrix\.image is missing/],
  [own({ image: 'acme/bot:{tag}' }), {}, /\{tag\} and \{variant\}/],
  [own({ variants: undefined }), {}, /matrix\.variants is missing/],
  [own({ platforms: ['linux/riscv64'] }), {}, /no runner for linux\/riscv64/],
  [own({ variants: Array.from({ length: 257 }, (_, index) => `v${index}`) }), {}, /257 jobs.*at most 256/],
  [openab({ variants: ['codx'] }), {}, /no release.*codex/],
  [openab({}, { targets: { 'pi-amd64': { command: 'pi' } } }), {}, /Rename that one/],
  [openab(), { CANARY_TAG: 'openab:beta' }, /CANARY_TAG is "openab:beta". Give only the tag/],
  [openab(), { CANARY_TARGET: 'codex-amd46' }, /no such target.*codex-amd64/],
])('a mistake is named (%#)', async ([config, env, message]) => {
  await expect(jobs(config, env)).rejects.toThrow(message);
});
