import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeReports } from '../../reports/merge/merge.ts';
import { renderJunit } from '../../reports/render/junit.ts';
import { MAX_COMMENT_LENGTH, renderMarkdown } from '../../reports/render/markdown.ts';
import { reportSchema } from '../../reports/schema.ts';
import { ALL_LAYERS, checkOf, fullReport, image, named } from './full-run.ts';

const merge = (reports, expected = [], unread = []) =>
  reportSchema.parse(
    mergeReports(
      reports.map((report, index) => ({ name: `job-${index + 1}`, folder: '/none', report })),
      unread,
      expected,
    ),
  );
const on = (digit, more = {}) => fullReport({ image: image(digit), ...more });
const verdicts = ({ targets }) => Object.fromEntries(targets.map(({ name, ready }) => [name, ready]));
const results = ({ targets: [{ checks }] }) => checks.map(({ id, result, blocking }) => [id, result, blocking]);

test('one bad, one crashed and one missing job do not hide the good one', () => {
  const crashed = on('c', { name: 'crashed', layers: [], run: { status: 'unfinished' } });
  const bad = on('b', { name: 'bad', results: { 'turn.reply': 'fail' } });
  const report = merge([on('a', { name: 'good' }), bad, crashed], ['Good', 'bad', 'crashed', 'missing']);

  expect(verdicts(report)).toEqual({ good: true, bad: false, crashed: false, missing: false });
  expect(report.ok).toBe(false);
  for (const { rows, blockers } of report.targets.slice(2)) {
    expect(rows.map(({ result }) => result)).toEqual(Array(6).fill('not-verified'));
    expect(blockers[0].message).toMatch(/did not finish|no report for missing/);
  }
});

test('an input that could not be read blocks in every output, though all targets pass', () => {
  const report = merge([on('a', { name: 'a' }), on('b', { name: 'b' })], [], [{ message: 'Cannot read job-3.' }]);
  expect([report.ok, verdicts(report)]).toEqual([false, { a: true, b: true }]);
  expect(renderMarkdown(report)).toContain('- **Blocks**: Cannot read job-3.');
  expect(renderJunit(report)).toContain('Cannot read job-3.');
});

test('platforms stay apart, and each can be expected', () => {
  const arm = fullReport({ image: image('a', 'linux/arm64') });
  expect(verdicts(merge([on('a'), arm], ['agent@amd64', 'agent@linux/arm64']))).toEqual({
    'agent@linux/amd64': true,
    'agent@linux/arm64': true,
  });
  expect(verdicts(merge([arm], ['agent@linux/amd64']))).toEqual({ agent: true, 'agent@linux/amd64': false });
});

test('scripted, live-model and live-Discord runs on one digest fill one checklist', () => {
  const changes = named('acp', 'model', 'gateway');
  const scripted = on('a', { changes, layers: ['image', 'acp'] });
  const model = on('a', { changes, layers: ['acp'], model: 'live', results: { 'tool.works': 'not-applicable' } });
  const discord = on('a', { changes, layers: ['discord'], gateway: { live: {} } });
  expect([scripted.ok, model.ok, discord.ok, merge([scripted, discord]).ok]).toEqual([false, false, false, false]);

  const report = merge([scripted, model, discord]);
  expect(report).toMatchObject({ ok: true, ready: true, targets: [{ name: 'agent' }] });
  expect(checkOf(report, 'tool.works')).toMatchObject({ result: 'pass', models: ['scripted'] });
  expect(report.targets[0].sources.map(({ layers }) => layers)).toEqual([['image', 'acp'], ['acp'], ['discord']]);
});

test.for([
  ['failed', 'fail'],
  ['was tried in vain', 'not-verified'],
  ['was filtered out', {}],
])('a scripted pass does not stand in for a live turn that %s', ([, given]) => {
  const changes = named('model');
  const report = merge([on('a', { changes }), on('a', { model: 'live', results: { 'turn.reply': given } })]);
  expect(report.targets[0].checklist.find(({ id }) => id === 'model').blocking).toBe(true);
  expect(report.ok).toBe(false);
});

test.for([
  ['digest', on('a'), on('b')],
  ['faults', on('a'), on('a', { faults: ['hang'] })],
  ['version', ...['1', '2'].map((Agent) => fullReport({ record: { facts: { Agent } } }))],
])('reports of one target that differ in %s are not merged', ([what, ...reports]) => {
  const report = merge(reports);
  expect(new Set(report.targets.map(({ name }) => name)).size).toBe(2);
  expect(report.ok).toBe(false);
  for (const { blockers } of report.targets) expect(blockers[0].message).toContain(`differ in ${what}`);
});

test('an image that was current is not verified once a later run has seen another head', () => {
  const at = (head, layers, day) =>
    on('a', {
      layers,
      pullRequest: { name: 'acme/bot#1', head, provenance: {} },
      run: { startedAt: new Date(2026, 0, day) },
    });
  const first = at('aaa', ['image', 'acp'], 1);
  expect(merge([first, at('aaa', ['acp'], 2)]).ready).toBe(true);
  expect(merge([first, at('bbb', ['image', 'acp'], 2)]).ready).toBe(true);

  const moved = merge([at('bbb', ['acp'], 2), first]);
  expect([moved.ready, moved.targets[0].facts['PR head']]).toEqual([false, 'bbb']);
  expect(checkOf(moved, 'image.pr-head').result).toBe('not-verified');
});

const onDay = (day, more) => on('a', { ...more, run: { startedAt: new Date(2026, 0, day), named: more.named ?? [] } });

test.for([
  ['scripted', ['acp']],
  ['scripted', []],
  ['live', ['acp']],
])('an older %s pass does not hide a later run that was blocked (named: %j)', ([model, named]) => {
  const good = (day) => onDay(day, { model, named, layers: ['acp'] });
  const blocked = onDay(2, { model, named, layers: ['acp'], results: { 'turn.reply': 'not-verified' } });
  for (const reports of [
    [good(1), blocked],
    [blocked, good(1)],
    [merge([good(1), onDay(3, { layers: ['image'] })]), blocked],
    [merge([good(0), blocked]), good(1)],
  ]) {
    const report = merge(reports);
    expect([checkOf(report, 'turn.reply').result, report.ready]).toEqual(['not-verified', false]);
    if (named.length > 0) expect(report.ok).toBe(false);
  }
  expect(merge([good(1), blocked, good(3)]).ready).toBe(true);
});

test('an older live pass does not hide a later scripted run that lost the check to trouble', () => {
  const lost = onDay(2, { results: { 'turn.reply': { result: 'not-verified', trouble: true } } });
  expect(merge([onDay(1, { model: 'live' }), lost])).toMatchObject({ ok: false, ready: false });
});

test('an older pass still counts where a later run did not try, or had only fakes', () => {
  const { checks } = ALL_LAYERS.find(({ id }) => id === 'rollback');
  const notSetUp = Object.fromEntries(Object.keys(checks).map((id) => [id, 'not-verified']));
  expect(merge([onDay(1, {}), onDay(2, { results: { ...notSetUp, 'turn.reply': {} } })]).ready).toBe(true);
  expect(merge([onDay(1, { model: 'live' }), onDay(2, { results: { 'turn.reply': 'not-verified' } })]).ready).toBe(
    true,
  );
});

test('one run can supply the comparison or the change types that another could not get', () => {
  const uncompared = on('a', { before: {}, layers: ['discord'], gateway: { live: {} } });
  const unknown = on('a', { changesUnknown: 'GitHub is down.' });
  expect([uncompared, unknown].map((report) => merge([report, on('a')]).ready)).toEqual([false, false]);
  expect(merge([uncompared, unknown, on('a', { before: {}, changes: named('acp') })]).ready).toBe(true);
});

test('shards are ready only when all are there', () => {
  const [first, second] = ['acp', 'image'].map((id, index) =>
    on('a', { layers: [id], run: { shard: `${index + 1}/2` } }),
  );
  expect(merge([first, second]).ready).toBe(true);
  expect(merge([first]).problems[0].message).toContain('Some shards are missing');
});

test("a shard's name is only text", () => {
  const markdown = renderMarkdown(on('a', { run: { shard: '<img src=x> @everyone' } }));
  expect(markdown).toContain('only shard &lt;img src=x&gt; `@everyone` of a run');
});

test('in any order and grouping, a failure is never outvoted and a pass is never made up', () => {
  const run = fc.record({
    model: fc.constantFrom('scripted', 'live'),
    result: fc.constantFrom('pass', 'warn', 'fail', 'not-verified', 'not-applicable'),
  });
  fc.assert(
    fc.property(fc.array(run, { minLength: 2, maxLength: 4 }), (runs) => {
      const reports = runs.map(({ model, result }) =>
        on('a', { model, layers: ['interactive'], results: { 'interactive.turn': result } }),
      );
      const given = runs.map(({ result }) => result);
      const whole = merge(reports);
      expect(results(merge(reports.toReversed()))).toEqual(results(whole));
      for (const report of [whole, merge([merge(reports.slice(1)), reports[0]])]) {
        const { result } = checkOf(report, 'interactive.turn');
        expect(given).toContain(result);
        expect(result === 'fail').toBe(given.includes('fail'));
      }
    }),
    { seed: 9, numRuns: 40 },
  );
});

test('the comment for 200 targets fits, names each, and puts the blocked one first', () => {
  const [good, bad] = [on('a', { layers: ['image'] }), on('a', { results: { 'turn.reply': 'fail' } })];
  const reports = Array.from({ length: 200 }, (_, index) => {
    const report = index === 199 ? bad : good;
    return { ...report, targets: [{ ...report.targets[0], name: `variant-${index}` }] };
  });
  const markdown = renderMarkdown(merge(reports));
  expect(markdown.length).toBeLessThanOrEqual(MAX_COMMENT_LENGTH);
  const listed = markdown.match(/(?<=^\| )variant-\d+/gm);
  expect([listed.length, listed[0]]).toEqual([200, 'variant-199']);
  expect(markdown).toMatch(/^1\. \*\*Not compared, blocks.*, on `variant-199`:/m);
});
