import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { announce } from '../../harness/engine/announce.ts';
import { withOneFailureEach } from '../../reports/baseline/differences.ts';
import { writeReport } from '../../reports/output.ts';
import { renderJunit } from '../../reports/render/junit.ts';
import { renderMarkdown } from '../../reports/render/markdown.ts';
import { reportSchema } from '../../reports/schema.ts';
import { breaks, citing, practice } from '../../suites/sources.ts';
import { openPage } from '../support/browser.ts';
import { makeFolder } from '../support/run-canary.ts';
import { KNOWN, layer, reportOf, target } from './sample-run.ts';

const RESULTS = { broken: 'fail', odd: 'warn', old: KNOWN, guided: 'fail', fine: 'pass' };
const GROUNDS = {
  broken: citing('must', 'ACP v1')('Prompt Turn, Cancellation', 'It sets no time limit.'),
  odd: breaks('Chatter 1.0', 'It drops the message.'),
  old: practice('The user waits for good.'),
  guided: citing('guide', 'the "Canary" guide')('Layer 2'),
  fine: citing('should', 'ACP v1')('Initialization'),
};
const MUST = 'Ground: A MUST of ACP v1 (Prompt Turn, Cancellation). It sets no time limit.';
const PRACTICE = 'Ground: Practice, for Chatter 1.0. It drops the message.';

const stored = (report) => reportSchema.parse(JSON.parse(JSON.stringify(report)));
const report = stored(reportOf(RESULTS, { layers: [layer('acp', Object.keys(RESULTS), GROUNDS)] }));

test("report.json has each check's ground", () => {
  expect(Object.fromEntries(report.targets[0].checks.map(({ id, ground }) => [id, ground]))).toEqual(GROUNDS);
});

test.for([
  ['report.md', 'a failure', renderMarkdown, []],
  ['junit.xml', 'a failure and a warning', renderJunit, [PRACTICE]],
])('%s gives the ground of %s, and of no pass', ([, , render, ofWarnings]) => {
  expect(
    render(report)
      .match(/Ground: [^<\n]*/g)
      .sort(),
  ).toEqual([
    MUST,
    'Ground: A criterion of the "Canary" guide (Layer 2).',
    ...ofWarnings,
    'Ground: Practice. The user waits for good.',
  ]);
  expect(render(stored(reportOf(RESULTS)))).not.toContain('Ground');
});

test('report.html gives the ground of the open check', async (context) => {
  const out = makeFolder({});
  writeReport(out, report);
  const { pane, visit } = await openPage(context, join(out, 'report.html'), {});
  await visit({ check: 'broken' });
  expect(await pane.innerText()).toContain(MUST);
});

test("Vitest's error and warning give the ground", async () => {
  const context = { skip: vi.fn(), annotate: vi.fn() };
  const record = { reason: 'It went on.', findings: ['It went on.'], advice: 'Stop.', evidence: [] };
  const say = (result, demand) => announce({ ...record, result }, target('agent'), demand, context);

  await expect(say('fail', { rule: 'It stops.', ground: GROUNDS.broken })).rejects.toMatchObject({
    message: `It went on.\nRule: It stops.\n${MUST}\nNext: Stop.`,
  });
  await expect(say('fail', {})).rejects.toMatchObject({ message: 'It went on.\nNext: Stop.' });
  await say('warn', { ground: GROUNDS.odd });
  expect(context.annotate.mock.calls).toEqual([[`It went on. ${PRACTICE}`, 'warning']]);
});

test('a check that points at the loss of a feature keeps its own ground', () => {
  const lost = (id) => ({ id, layer: 'acp', result: 'fail', notOffered: true, reason: 'Gone.', ground: GROUNDS[id] });
  const [, second] = withOneFailureEach([lost('broken'), lost('odd')]);
  expect(second).toMatchObject({ blockedBy: 'broken', ground: GROUNDS.odd });
});
