import { expect, test } from 'vitest';
import { mergeReports } from '../../reports/merge/merge.ts';
import { readReport } from '../../reports/read-report.ts';
import { commentOf } from '../../reports/render/comment.ts';
import { plan, reportOf, suite, target } from './sample-run.ts';

const [HEAD, OTHER_HEAD] = ['a', 'b'].map((digit) => digit.repeat(40));
const [ID, OTHER_ID] = ['c', 'd'].map((digit) => `sha256:${digit.repeat(64)}`);
const merge = (...reports) =>
  mergeReports(
    reports.map((report) => ({ name: 'job', folder: '/none', report })),
    [],
    [],
  );

/** A report with none of the typed fields, and with this text, as it is read from a file. */
function stored(text) {
  const report = reportOf({ a: 'pass' });
  return readReport('report.json', JSON.stringify({ ...report, targets: [{ ...report.targets[0], ...text }] }));
}

test.for([
  [{ facts: { PR: 'acme/bot#1', 'PR head': HEAD } }, { pullRequests: [{ name: 'acme/bot#1', head: HEAD }] }],
  [{ facts: { PR: 'acme/bot#1', 'PR head': 'Not resolved' } }, { pullRequests: [{ name: 'acme/bot#1' }] }],
  [{ facts: { PR: 'acme/bot#1; acme/bot#2' } }, { pullRequests: [{ name: 'acme/bot#1' }, { name: 'acme/bot#2' }] }],
  [{ facts: { Image: 'bot', Digest: `${ID} (the id of the container's image)` } }, { image: 'bot', digest: ID }],
  [{ facts: { Image: 'bot', Digest: 'Not resolved' } }, { image: 'bot' }],
  [{ unready: 'No check could be compared with the baseline.' }, { unreadyKind: 'nothing-compared' }],
  [{ unready: 'GitHub did not list the files.' }, { unreadyKind: 'changes-unknown' }],
  [{ facts: {} }, {}],
])("the first release's %j is read as %j", async ([text, fields]) => {
  const [{ image, digest, pullRequests, unreadyKind }] = (await stored(text)).targets;
  expect({ image, digest, pullRequests, unreadyKind }).toEqual(fields);
});

test('a comment names the head of the typed field, whatever the text says', async () => {
  const pullRequests = [{ name: 'acme/bot#1', head: HEAD }];
  const report = await stored({ pullRequests, facts: { PR: 'acme/bot#2', 'PR head': OTHER_HEAD } });
  expect(commentOf(merge(report), '').heads).toEqual([HEAD]);
});

test('runs on attached containers are merged by their image, also with one of the first release', async () => {
  const attached = (attachedImageId) => reportOf({ a: 'pass' }, { suites: [suite({}, { attachedImageId })] });
  const old = await stored({ facts: { Image: 'bot', Digest: `${ID} (the id of the container's image)` } });
  expect(merge(attached(ID), old, attached(OTHER_ID)).targets.map(({ digest }) => digest)).toEqual([ID, OTHER_ID]);
});

test('a merge of runs that know no head keeps every pull request that they name', () => {
  const on = (name) =>
    reportOf({ a: 'pass' }, { plan: plan(target('agent', { pullRequest: { name, provenance: {} } })) });
  const [{ pullRequests }] = merge(on('acme/bot#1'), on('acme/bot#2'), on('acme/bot#1')).targets;
  expect(pullRequests).toEqual([{ name: 'acme/bot#1' }, { name: 'acme/bot#2' }]);
});
