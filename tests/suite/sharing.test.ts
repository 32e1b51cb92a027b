import os from 'node:os';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { evaluate } from '../../harness/engine/check.ts';
import { LayerRun } from '../../harness/engine/layer-run.ts';
import { defineScenario } from '../../harness/engine/scenario.ts';
import { scenarioSlots, targetSlots } from '../../harness/engine/slots.ts';
import { fail, notVerified, observed, pass, VerdictError } from '../../harness/evidence/verdict.ts';

vi.mock('node:os', async (original) => {
  const real = await original();
  const mocked = { ...real, availableParallelism: () => 2, loadavg: vi.fn(() => [0]), cpus: vi.fn(() => []) };
  return { ...mocked, default: mocked };
});
afterEach(() => {
  vi.useRealTimers();
  vi.resetAllMocks();
});

const adapterPath = (name) => `${import.meta.dirname}/../../adapters/${name}.ts`;
const passes = pass('Seen.', observed('proof', 'x'));
const seeing =
  (scenario) =>
  async ({ observation }) =>
    observation(scenario, 'done').then(() => passes);

/** A layer whose scenarios each lease a counter of uses, and give it to `body`. */
function layer(target = {}) {
  const defaults = { name: 't', env: {}, model: 'scripted', knownFailures: [], cannotCover: [] };
  const run = new LayerRun({}, { ...defaults, ...target }, { name: 'a' }, 'layer');
  const opened = [];
  const leasing = (name, body = () => {}, { passesOn = true, kind = 'k' } = {}) =>
    defineScenario(name, name, async (context, record) => {
      const thing = await context.lease({
        kind,
        takesUsed: true,
        passesOn: () => passesOn,
        async open(owner) {
          const made = { uses: 0, closed: false, log: (text) => owner.transcript.add('thing', text) };
          owner.defer(() => void Object.assign(made, { closed: true }));
          opened.push(made);
          return made;
        },
      });
      thing.uses++;
      body(thing, context);
      record('done', true);
    });
  const judge = (id, checks) => evaluate(run, [], id, checks[id], checks);
  return { run, opened, leasing, judge };
}

const breaks = (thing) => {
  throw new VerdictError(fail('It broke.', 'Fix it.', thing.log('broke')));
};
const breaksWhenUsed = (thing) => thing.uses > 1 && breaks(thing);
const listing = async ({ sharedFailures }) => {
  const listed = (await sharedFailures()).map(({ check, after, explainedBy }) => [check, after, explainedBy]);
  return pass(JSON.stringify(listed), observed('proof', 'x'));
};

describe('what a scenario passes on', () => {
  test("serves the next of its kind, and logs to that one's transcript", async () => {
    const { run, opened, leasing } = layer();
    let entry;
    const scenarios = [
      leasing('one'),
      leasing('other', undefined, { kind: 'other' }),
      leasing('two', (thing) => (entry = thing.log('x')), { passesOn: false }),
      leasing('three', breaks),
    ];
    for (const scenario of scenarios) await run.recording(scenario).finished;
    expect(opened.map(({ uses, closed }) => [uses, closed])).toEqual([
      [2, true],
      [1, false],
      [1, true],
    ]);
    expect(entry.transcript.file).toBe('transcripts/t/layer/two.jsonl');
  });

  test('fails no check that passes alone, nor what builds on it, and is reported as that', async () => {
    const { run, leasing, judge } = layer();
    await run.recording(leasing('one')).finished;
    const two = leasing('two', breaksWhenUsed);
    const above = defineScenario('above', 'above', async (context, record) => {
      record('done', await context.observation(two, 'done'));
    });
    const checks = { two: seeing(two), above: seeing(above), shared: listing };
    expect(await Promise.all(Object.keys(checks).map((id) => judge(id, checks)))).toMatchObject([
      { result: 'pass', reason: expect.stringContaining('after it failed in a process that had served') },
      { result: 'pass' },
      { reason: '[["two",["one"],null]]' },
    ]);
  });

  test('is put down to a check that failed earlier in the same process', async () => {
    const { run, leasing, judge } = layer();
    let entry;
    const one = leasing('one', (thing) => (entry = thing.log('wrong')));
    await run.recording(one).finished;
    const checks = {
      one: async () => fail('Wrong.', 'Fix it.', entry),
      two: seeing(leasing('two', breaksWhenUsed)),
      shared: listing,
    };
    expect((await judge('shared', checks)).reason).toBe('[["two",["one"],"one"]]');
  });

  test('leaves a failure that shows alone too, with the evidence of the replay', async () => {
    const { run, leasing, judge } = layer();
    await run.recording(leasing('one')).finished;
    const checks = { two: seeing(leasing('two', breaks)), shared: listing };
    expect(await judge('two', checks)).toMatchObject({
      result: 'fail',
      evidence: [{ transcript: 'transcripts/t/layer/two.alone.jsonl' }],
    });
    expect((await judge('shared', checks)).reason).toBe('[]');
  });

  test('costs no replay for a known failure', async () => {
    const { run, opened, leasing, judge } = layer({ knownFailures: [{ check: 'two', symptom: /broke/, reason: 'r' }] });
    await run.recording(leasing('one')).finished;
    expect(await judge('two', { two: seeing(leasing('two', breaks)) })).toHaveProperty('known');
    expect(opened).toHaveLength(1);
  });

  test('leaves no check unverified', async () => {
    const { run, leasing, judge } = layer();
    await run.recording(leasing('one')).finished;
    const two = leasing('two', ({ uses }) => {
      if (uses > 1) throw new VerdictError(notVerified('Spoiled.', 'Run it alone.'));
    });
    expect(await judge('two', { two: seeing(two) })).toMatchObject({ result: 'pass', reason: 'Seen.' });
  });
});

describe('a missed time limit', () => {
  const missing = (times) => (thing, context) => {
    if (times-- <= 0) return;
    context.timedOut();
    breaks(thing);
  };

  test.for([
    [3, 1, { result: 'fail', advice: 'Fix it.' }],
    [14, 1, { result: 'pass', reason: expect.stringContaining('failed under a load of 14 on 2 cores') }],
    [14, 2, { result: 'fail', advice: expect.stringContaining('and again when it was played alone') }],
  ])('under a load of %i, %i times', async ([load, times, expected]) => {
    os.loadavg.mockReturnValue([load]);
    const { leasing, judge } = layer();
    const checks = { one: seeing(leasing('one', missing(times))), shared: listing };
    expect(await judge('one', checks)).toMatchObject(expected);
    expect((await judge('shared', checks)).reason).toBe('[]');
  });

  test('is the only failure that load puts in doubt', async () => {
    os.loadavg.mockReturnValue([14]);
    const { opened, leasing, judge } = layer();
    expect((await judge('one', { one: seeing(leasing('one', breaks)) })).result).toBe('fail');
    expect(opened).toHaveLength(1);
  });
});

test('the longest scenario starts first, after those that it builds on', async () => {
  const { run, leasing } = layer({ concurrency: 1 });
  const order = [];
  const noting = (name, more) => ({ ...leasing(name, () => order.push(name)), ...more });
  const after = (base, scenario) => ({
    ...scenario,
    async run(context, record) {
      await context.observation(base, 'done');
      await scenario.run(context, record);
    },
  });
  const bottom = noting('bottom');
  const scenarios = [
    noting('first'),
    noting('short'),
    noting('as short'),
    noting('longer', { typicalSeconds: 20 }),
    bottom,
    after(after(bottom, noting('middle')), noting('longest', { typicalSeconds: 60 })),
  ];
  await Promise.all(scenarios.map((scenario) => run.recording(scenario).finished));
  expect(order).toEqual(['first', 'bottom', 'middle', 'longest', 'longer', 'short', 'as short']);
});

test.for([
  { limit: undefined, idleCores: 0.2, running: 3 },
  { limit: undefined, idleCores: 1, running: 6 },
  { limit: 1, idleCores: 2, running: 1 },
])('with the limit $limit and $idleCores idle cores, $running scenarios run', ({ limit, idleCores, running }) => {
  vi.useFakeTimers();
  os.cpus.mockImplementation(() => [{ times: { idle: performance.now() * idleCores } }]);
  const slots = scenarioSlots(limit);
  for (let i = 0; i < 10; i++) slots.take();
  vi.advanceTimersByTime(10_000);
  expect(slots.taken).toBe(running);
});

test.for([
  { what: 'a busy machine', idleCores: 0.2, running: 1 },
  { what: 'an idle core', running: 2 },
  { what: 'a live target', other: { model: 'live' }, running: 1 },
  { what: 'a target with a limit', other: { concurrency: 4 }, running: 1 },
  { what: 'an adapter with a limit', other: { adapterPath: adapterPath('openclaw-acp') }, running: 1 },
])('with $what, $running targets run', async ({ idleCores = 1, other, running }) => {
  const target = { model: 'scripted', adapterPath: adapterPath('codex') };
  const slots = await targetSlots([target, target, { ...target, ...other }]);
  vi.useFakeTimers();
  os.cpus.mockImplementation(() => [{ times: { idle: performance.now() * idleCores } }]);
  for (let i = 0; i < 3; i++) slots.take();
  vi.advanceTimersByTime(1000);
  expect(slots.taken).toBe(1);
  vi.advanceTimersByTime(10_000);
  expect(slots.taken).toBe(running);
});
