import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import shipped from '../../canary.config.ts';
import { validate } from '../../harness/base/validate.ts';
import { adapterSchema } from '../../harness/config/adapter-schema.ts';
import { checkKnownFailures } from '../../harness/config/known-failures.ts';
import { configSchema } from '../../harness/config/schema.ts';
import { ADAPTER_CATALOG as adapters, builtInAdapters, loadAdapter } from '../../harness/plan/load-adapter.ts';
import { LAYERS } from '../../suites/layers.ts';
import { REPO } from '../support/run-canary.ts';

const checkIds = LAYERS.flatMap((layer) => Object.keys(layer.checks));

// A run trusts the built-in adapters, so they are checked here.
test.for(builtInAdapters(adapters))("the %s adapter passes the checks that a user's own must pass", async (name) => {
  const { adapter } = await loadAdapter(name, 'adapter', { adapters, importModule: (path) => import(path) });
  expect(validate(adapterSchema, adapter, name).name).toBe(name);
  checkKnownFailures(adapter.knownFailures, checkIds, 'knownFailures');
});

test('the shipped config is valid, and runs the control agent', () => {
  const config = validate(configSchema, shipped, 'canary.config.ts');
  expect(config.targets[config.default].adapter).toBe('control');
});

test('the nightly matrix excuses no variant that is known to take a scripted turn', async () => {
  for (const name of Object.keys(shipped.matrix.cannotCover)) {
    const { adapter } = await loadAdapter(name, 'adapter', { adapters, importModule: (path) => import(path) });
    expect(adapter.untried || !(adapter.scripted || adapter.intercept), name).toBe(true);
  }
});

test("the manual's sample config is valid", () => {
  const manual = readFileSync(join(REPO, 'docs/configuration.md'), 'utf8');
  const sample = /export default defineCanary(\([\s\S]*?\n\}\));/.exec(manual)[1];
  const config = validate(configSchema, new Function(`return ${sample}`)(), 'the sample');
  expect(checkKnownFailures(config.knownFailures, checkIds, 'knownFailures')).toHaveLength(1);
});
