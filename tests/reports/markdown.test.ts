import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { CHANGE_TYPES } from '../../harness/config/change-types.ts';
import { readVariables } from '../../harness/config/variables.ts';
import { mergeReports } from '../../reports/merge/merge.ts';
import { writeReport } from '../../reports/output.ts';
import { MAX_COMMENT_LENGTH, MAX_REPORT_LENGTH, renderMarkdown } from '../../reports/render/markdown.ts';
import { makeFolder } from '../support/run-canary.ts';
import { ALL_LAYERS, fullReport, named } from './full-run.ts';
import { KNOWN } from './sample-run.ts';

const SECTIONS = /### Test target.*### Results.*### Conclusion.*\*\*Ready for the next gate:\*\* no\./s;
const LEAK = { result: 'fail', causeKeys: [{ key: 'leak', summary: 'A cancel leaks.', advice: 'End it.' }] };
const IDS = ALL_LAYERS.flatMap(({ checks }) => Object.keys(checks));
const merge = (reports) =>
  mergeReports(
    reports.map((report, index) => ({ name: `job-${index}`, report })),
    [],
    [],
  );

test('it opens with the verdict, and then a line for each cause, new ones first', () => {
  const old = { 'init.agent-info': KNOWN, 'thread.cancel': 'fail' };
  const results = { ...old, 'cancel.stops-work': LEAK, 'interactive.cancel-command': LEAK };
  expect(
    renderMarkdown(fullReport({ results, before: { results: old } }))
      .split('\n')
      .slice(2, 9),
  ).toEqual([
    '**Blocked.** 2 blocking causes: 1 new, 1 already broken. 1 other cause does not block.',
    '',
    '`agent` was compared with `old --acp`.',
    '',
    '1. **New, blocks. In the agent:** A cancel leaks. **Next:** End it. Seen by `cancel.stops-work`, `interactive.cancel-command`.',
    '2. **Already broken, blocks. In the gateway:** Saw thread.cancel. Seen by `thread.cancel`.',
    '3. **Known. In the agent:** Saw init.agent-info. Seen by `init.agent-info`.',
  ]);
});

test('passes, frames and files are left to the page, and a setting is said once', () => {
  const evidence = [{ label: 'agent stdout', text: '{"jsonrpc":"2.0"}', transcript: 'transcripts/a.jsonl', line: 7 }];
  const report = fullReport({ results: { 'turn.second': { result: 'fail', evidence } } });
  for (const row of report.targets[0].rows) row.changes = ['Retries are off'];
  const text = renderMarkdown(report);
  expect(text).not.toMatch(/jsonrpc|transcripts\/|report\.(json|html)|turn\.reply/);
  expect(text.match(/Retries are off/g)).toHaveLength(1);
});

describe('the limit for one target', () => {
  test('holds when every check fails, and what is left out is counted', () => {
    const failure = { result: 'fail', reason: 'word '.repeat(400), advice: 'Mend it. '.repeat(50) };
    const text = renderMarkdown(fullReport({ results: Object.fromEntries(IDS.map((id) => [id, failure])) }));
    expect(text.length).toBeLessThanOrEqual(MAX_REPORT_LENGTH);
    expect(text).toMatch(SECTIONS);
    const rest = IDS.length - text.match(/^\d+\. \*\*/gm).length;
    expect(text).toContain(`… and ${rest} more causes, ${rest} of them blocking.`);
  });

  test('holds whatever the texts are', () => {
    const long = fc.tuple(fc.constantFrom('&', '`', '@ ', '\x1b', '|', '😀', 'a '), fc.integer({ min: 1, max: 1500 }));
    fc.assert(
      fc.property(long, fc.constantFrom('fail', 'not-verified', 'warn'), ([unit, times], result) => {
        const said = unit.repeat(times);
        const many = Array.from({ length: 30 }, (_, index) => `${said}${index}`);
        const labels = [
          'PR',
          'PR head',
          'Agent',
          'Image',
          'Digest',
          'Platform and runtime',
          'Gateway evidence',
          'Faults',
        ];
        const report = fullReport({
          name: said,
          commandLine: said,
          changes: named(...CHANGE_TYPES),
          results: Object.fromEntries(IDS.slice(0, 40).map((id) => [id, { result, reason: said, advice: said }])),
          record: {
            basis: many,
            changes: many,
            facts: Object.fromEntries([...labels, ...many].map((each) => [each, said])),
          },
          before: { target: { commandLine: said } },
          run: { problems: many.map((message) => ({ message, layer: 'rollback' })) },
        });
        const [target] = report.targets;
        target.rows.push(...many.map((id) => ({ ...target.rows[1], id, title: id })));
        const text = renderMarkdown({ ...report, reproduce: said }, `https://example.com/${'x'.repeat(480)}`);
        expect(text.length).toBeLessThanOrEqual(MAX_REPORT_LENGTH);
        expect(text).toMatch(SECTIONS);
      }),
      { seed: 3, numRuns: 6, examples: [[['&', 1500], 'fail']] },
    );
  });
});

describe('a matrix', () => {
  const reports = Array.from({ length: 32 }, (_, index) =>
    fullReport({
      name: `variant-${index}`,
      results: {
        'cancel.stops-work': index ? { ...LEAK, ...KNOWN } : LEAK,
        ...(index === 7 && { 'thread.tool': 'fail' }),
      },
    }),
  );

  test('of 32 is one table, and says a shared cause once', () => {
    const text = renderMarkdown(merge(reports));
    expect(text).toContain('**Blocked.** Of 32 targets: 2 blocked, 30 ready.');
    expect(text.match(/^\|---/gm)).toHaveLength(1);
    expect(text.match(/^\| variant-\d+/gm)).toHaveLength(32);
    expect(text.match(/A cancel leaks.*/g)).toEqual([
      expect.stringMatching(/Not compared on `variant-0`\. Known on `variant-1`, .*`variant-31`\.$/),
    ]);
    expect(text).toContain('| variant-7 | Blocked | 1, 2 | Pass | Fail (known) | Pass | Pass | Fail | Pass |');
    expect(text).toMatch(SECTIONS);
  });

  test('says a failed check once for one agent, and apart for two', () => {
    const targetOf = (name, command) => ({
      ...merge([fullReport({ name, results: { 'turn.reply': 'fail' } })]).targets[0],
      command,
    });
    const targets = [targetOf('a-amd64', 'a'), targetOf('a-arm64', 'a'), targetOf('b-amd64', 'b')];
    expect(
      renderMarkdown({ ...merge(reports.slice(0, 1)), targets }).match(/(?<=^\d+\. .*) on `.*?(?=:|\.$)/gim),
    ).toEqual([' On `a-amd64`, `a-arm64`', ' on `b-amd64`']);
  });

  test('of any size fits in a comment', () => {
    const one = merge(reports.slice(0, 1));
    const targets = Array.from({ length: 1000 }, (_, index) => ({
      ...one.targets[0],
      name: `${'&'.repeat(200)}${index}`,
    }));
    expect(renderMarkdown({ ...one, targets }).length).toBeLessThanOrEqual(MAX_COMMENT_LENGTH);
  });
});

describe('CANARY_LINK', () => {
  test('gives report.md its link to the page', ({ onTestFinished }) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('CANARY_LINK', ' https://example.com/run (1)/report.html\r\n');
    const out = makeFolder();
    writeReport(out, fullReport());
    expect(readFileSync(join(out, 'report.md'), 'utf8')).toContain('](https://example.com/run%20%281%29/report.html)');
  });

  test.for(['report.html', 'javascript:alert(1)', 'https://'])('is refused as %s', (CANARY_LINK) => {
    expect(() => readVariables({ CANARY_LINK })).toThrow('CANARY_LINK must be an http or https URL');
  });
});
