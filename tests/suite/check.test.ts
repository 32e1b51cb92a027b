import { describe, expect, test, vi } from 'vitest';
import { HarnessError } from '../../harness/base/errors.ts';
import { evaluate } from '../../harness/engine/check.ts';
import { LayerRun } from '../../harness/engine/layer-run.ts';
import { defineScenario } from '../../harness/engine/scenario.ts';
import { fail, fromFindings, lacking, observed, pass, step, VerdictError } from '../../harness/evidence/verdict.ts';

function layerRun(target = {}, adapter = {}) {
  const defaults = { name: 't', env: {}, model: 'scripted', knownFailures: [], cannotCover: [] };
  return new LayerRun({}, { ...defaults, ...target }, { name: 'a', ...adapter }, 'layer');
}

const passes = pass('Seen.', observed('proof', 'x'));
const needing =
  (scenario, key) =>
  async ({ observation }) =>
    observation(scenario, key).then(() => passes);

describe('a scenario that stops', () => {
  test('plays once, fails the owner of the step, and blocks only what it did not reach', async () => {
    const body = vi.fn(async (_, record) => {
      record('early', 1);
      await step('middle', async () => {
        throw new VerdictError(fail('It broke.', 'Fix it.'));
      });
    });
    const scenario = defineScenario('s', 'owner', body);
    const run = layerRun();
    const [early, middle, late] = await Promise.all([
      evaluate(run, [], 'early', needing(scenario, 'early')),
      evaluate(run, [], 'middle', needing(scenario, 'early')),
      evaluate(run, [], 'late', needing(scenario, 'late')),
    ]);
    expect(body).toHaveBeenCalledOnce();
    expect(early.result).toBe('pass');
    expect(middle).toMatchObject({ result: 'fail', findings: ['It broke.'], advice: 'Fix it.' });
    expect(late).toMatchObject({ result: 'not-verified', blockedBy: 'middle' });
  });

  test('hands its root cause on to the scenarios that build on it', async () => {
    const base = defineScenario('base', 'root', async () => {
      throw new VerdictError(fail('It broke.', 'Fix it.'));
    });
    const above = defineScenario('above', 'other', (context) => context.observation(base, 'ready'));
    expect(await evaluate(layerRun(), [], 'other', needing(above, 'x'))).toMatchObject({
      result: 'not-verified',
      blockedBy: 'root',
    });
  });

  test.for([new HarnessError('The disk is full.'), new TypeError('A bug of ours.')])(
    'on %s blames no target',
    async (error) => {
      const scenario = defineScenario('s', 'owner', () => Promise.reject(error));
      const record = await evaluate(layerRun(), [], 'owner', needing(scenario, 'x'));
      expect(record).toMatchObject({ result: 'not-verified', reason: expect.stringContaining(error.message) });
    },
  );

  test.for([
    [['model'], true],
    [['login'], false],
  ])('for want of a model, with cannotCover %j', async ([cannotCover, declared]) => {
    const scenario = defineScenario('s', 'owner', () =>
      Promise.reject(new VerdictError(lacking('model', 'No model.', 'Add one.'))),
    );
    const record = await evaluate(layerRun({ cannotCover }), [], 'owner', needing(scenario, 'x'));
    expect(record).toMatchObject({ result: 'not-verified', gap: { kind: 'model', declared } });
  });
});

describe('known failures', () => {
  const entry = { check: 'c', symptom: /slow/g, reason: 'Reported.', version: '1.0' };
  const finding =
    (...texts) =>
    async () =>
      fromFindings(
        texts.map((text) => ({ text })),
        'Fix it.',
      );

  test('cover a failure whose every finding shows the symptom, and say whose list it is on', async () => {
    const record = await evaluate(layerRun({}, { knownFailures: [entry] }), [], 'c', finding('too slow', 'slow again'));
    expect(record).toMatchObject({
      result: 'fail',
      known: [{ source: 'adapter', reason: 'Reported.', version: '1.0' }],
    });
  });

  test('hide neither another bug in the check, nor the symptom in another check', async () => {
    const run = layerRun({ knownFailures: [entry] });
    const many = Array.from({ length: 30 }, (_, index) => `slow ${index}`);
    expect(await evaluate(run, [], 'c', finding(...many, 'crashed'))).not.toHaveProperty('known');
    expect(await evaluate(run, [], 'd', finding('too slow'))).not.toHaveProperty('known');
  });

  test('are flagged when the check passes', async () => {
    const record = await evaluate(layerRun({ knownFailures: [entry] }), [], 'c', async () => passes);
    expect(record).toMatchObject({ result: 'pass', known: [{ source: 'config' }] });
  });
});

test('a secret of the target is in no part of a record', async () => {
  const secret = 'hunter2-hunter2-hunter2';
  const check = async () => fail(`It said ${secret}.`, `Revoke ${secret}.`, observed('stderr', secret));
  const record = await evaluate(layerRun({ env: { MY_TOKEN: secret } }), [], 'c', check);
  expect(record.result).toBe('fail');
  expect(JSON.stringify(record)).not.toContain('hunter2');
});
