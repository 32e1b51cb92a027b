import fc from 'fast-check';
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { renderJunit } from '../../reports/render/junit.ts';
import { renderMarkdown } from '../../reports/render/markdown.ts';
import { prose } from '../../reports/render/markdown-text.ts';
import { renderTerminal } from '../../reports/render/terminal.ts';
import { fullReport, image } from './full-run.ts';
import { blockedBy, KNOWN, plan, reportOf, seen, suite, target } from './sample-run.ts';

const html = (markdown) =>
  micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });

/** The opening tags of a document. Throws unless it is well formed. */
function parseXml(xml) {
  const tags = [];
  const parser = new SaxesParser();
  parser.on('opentag', (tag) => tags.push(tag));
  parser.write(xml).close();
  return tags;
}

const MIXED = {
  'init.ok': 'pass',
  'init.fixed': { ...KNOWN, result: 'pass' },
  'turn.broken': {
    result: 'fail',
    reason: 'Expected `end_turn`. (and 1 more)',
    findings: ['Expected `end_turn`.', 'It answered twice.'],
    advice: 'Answer once.',
    evidence: [{ label: 'agent stdout', text: '{"id":1}', transcript: 'transcripts/a.jsonl', line: 7 }],
  },
  'turn.second': blockedBy('turn.broken'),
  'turn.third': blockedBy('turn.second'),
  'load.old': KNOWN,
  'exit.slow': 'warn',
  'list.none': 'not-applicable',
};

describe('report.md', () => {
  test("has the guide's form", async () => {
    const record = {
      changes: ['retries off'],
      facts: { Agent: 'agent 1.2.3', 'Platform and runtime': 'linux/x64' },
      refusedHosts: ['telemetry.example'],
      sections: [{ kind: 'table', title: 'Modes', columns: ['Mode', 'Asks'], rows: [['default', 'yes']] }],
    };
    const report = reportOf(MIXED, { suites: [suite({}, record)], startedAt: new Date(0), durationMs: 1500 });
    await expect(renderMarkdown(report)).toMatchFileSnapshot('report.md.snap');
  });

  test('says how far a pass goes', () => {
    const scripted = renderMarkdown(reportOf({ a: 'pass' }));
    expect(scripted).toContain('**Ready for the next gate:** yes, if that gate needs only ACP protocol smoke.');
    expect(scripted).toContain('Model compatibility: only a live turn proves it');
    const live = renderMarkdown(reportOf({ a: 'pass' }, { plan: plan(target('agent', { model: 'live' })) }));
    expect(live).not.toContain('only a live turn');
  });

  test('a layer that cannot apply is not listed as not run', () => {
    const report = reportOf({ a: 'pass' });
    report.targets[0].rows[0].result = 'not-applicable';
    expect(renderMarkdown(report)).toContain('- Not run: Runtime isolation,');
  });

  test.for([
    ['linux/amd64', {}, 'linux/amd64 (Docker 28.2.2)'],
    ['linux/arm64', {}, 'linux/arm64 (Docker 28.2.2, on linux/amd64)'],
    ['linux/amd64', { 'Platform and runtime': 'Pod on linux/amd64' }, 'Pod on linux/amd64'],
  ])("gives an image's platform and engine, unless a pod has said more (%#)", ([platform, facts, shown]) => {
    const report = fullReport({ image: image('a', platform), record: { facts } });
    expect(renderMarkdown(report)).toContain(`- Platform and runtime: \`${shown}\`\n`);
  });

  test('a self-test says so, and names no pull request', () => {
    const control = plan(target('agent', { selfTest: true }));
    const text = renderMarkdown(
      reportOf({ a: 'pass' }, { plan: control, suites: [suite({}, { facts: { 'PR head': 'abc' } })] }),
    );
    expect(text).toMatch(/^## Canary report \(self-test\)\n/);
    expect(text).toContain('**Ready for the next gate:** no.');
    expect(text).not.toContain('PR head');
  });

  test.for([
    ['Call `session/new`, then `a b`.', 'Call <code>session/new</code>, then <code>a b</code>.'],
    ['ask (@octocat) on #12.', 'ask (<code>@octocat</code>) on <code>#12</code>.'],
    ['1. end_turn *is* <b>', '1. end_turn *is* &lt;b&gt;'],
  ])('shows %s as it was written', ([text, shown]) => {
    expect(html(prose(text))).toBe(`<p>${shown}</p>`);
  });
});

test('junit.xml fails exactly when the run is blocked, and has every check', () => {
  const totals = (report) => parseXml(renderJunit(report))[0].attributes;
  expect(totals(reportOf(MIXED))).toMatchObject({ tests: '13', failures: '1', errors: '0', skipped: '9' });
  expect(totals(reportOf({ a: 'pass', b: KNOWN }))).toMatchObject({ failures: '0', errors: '0' });
  expect(totals(reportOf({ a: 'pass', b: {} }))).toMatchObject({ failures: '0', errors: '1' });
  expect(totals(reportOf({}, { status: 'unfinished', plan: undefined, suites: [] }))).toMatchObject({ errors: '1' });
});

test('junit.xml does not call a layer that cannot apply Not verified', () => {
  expect(renderJunit(fullReport({ speaks: ['cli'] }))).toMatch(
    /name="ACP protocol smoke">\s*<skipped message="Not applicable: /,
  );
});

describe("a target's text stays text", () => {
  const fragments = [
    ...'|\\`*_~$#@&<>[]()!:-+="\' \n\r\t\0\x07\x08\x9b\u202e\u2028\ud800\uffffa1.',
    ...['```', '\n\n', '    ', '\\|', '---', '1. ', '- [x] ', '[^1]', '<!--', ']]>', '&#64;', '&commat;', '\x1b[2J'],
    ...['@octocat', '#12', 'GH-12', 'a@b.example', 'www.a.example', 'https://a.example', '[a](b)', '![a](b)'],
    ...['<img src=x>', '</details>', '</code>', '\x1b]8;;a\x07', '\x1b[31m'],
  ];
  const text = fc.array(fc.constantFrom(...fragments), { maxLength: 12 }).map((parts) => parts.join(''));
  const seeded = { seed: 11, numRuns: 60 };

  function reportWith(said) {
    const evidence = [{ label: said, text: said, transcript: `t${said}`, line: 1 }];
    const all = { reason: said, findings: [said], advice: `a${said}`, evidence };
    const known = [{ source: 'config', reason: said, version: said }];
    const sections = [
      { kind: 'table', title: said, columns: [said, said], rows: [[said, said], [said]] },
      { kind: 'text', title: said, text: said },
    ];
    const record = { basis: [said], changes: [said], facts: { [`f${said}`]: said }, refusedHosts: [said], sections };
    const checks = {
      a: { ...all, result: 'fail' },
      b: { ...all, result: 'fail', known },
      c: { ...all, result: 'warn', known },
      d: { ...all, result: 'not-verified' },
      e: { ...all, result: 'pass' },
    };
    const tests = Object.entries(checks).map(([id, given]) => seen(id, given));
    return reportOf(checks, {
      plan: { ...plan(target('agent', { commandLine: `c${said}` }), target('other')), reproduce: `r${said}` },
      tests,
      suites: [suite({}, record)],
      problems: [{ message: `p${said}`, target: 'other' }],
    });
  }

  const withoutCode = (page) => page.replace(/<code[^>]*>[^<]*<\/code>/g, ' ');
  const structure = (page) => withoutCode(page).match(/<(?!\/?p>)[^>]*>/g);
  const ACTIVE = /@|#\d|gh-\d|:\/\/|www\./i;
  const CONTROL = /(?![\n\t])[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028]/u;

  test('in a line of Markdown', () => {
    fc.assert(
      fc.property(text, (said) => {
        const shown = withoutCode(html(prose(said))).replace(/^<p>|<\/p>$/g, '');
        expect(shown).not.toContain('<');
        expect(shown).not.toMatch(ACTIVE);
      }),
      { ...seeded, numRuns: 1500 },
    );
  });

  test('in report.md', () => {
    const expected = structure(html(renderMarkdown(reportWith('plain'))));
    fc.assert(
      fc.property(text, (said) => {
        const markdown = renderMarkdown(reportWith(said));
        const page = html(markdown);
        expect(structure(page)).toEqual(expected);
        expect(withoutCode(page)).not.toMatch(ACTIVE);
        expect(markdown).not.toMatch(CONTROL);
      }),
      seeded,
    );
  });

  test('in junit.xml', () => {
    const names = (said) => parseXml(renderJunit(reportWith(said))).map(({ name }) => name);
    fc.assert(
      fc.property(text, (said) => void expect(names(said)).toEqual(names('plain'))),
      seeded,
    );
  });

  test('on the terminal', () => {
    const screen = (said) => renderTerminal(reportWith(said), { out: '/out', color: false });
    fc.assert(
      fc.property(text, (said) => {
        expect(screen(said)).not.toMatch(CONTROL);
        expect(screen(said).split('\n')).toHaveLength(screen('plain').split('\n').length);
      }),
      seeded,
    );
  });
});
