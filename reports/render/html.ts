// report.html: the report and its transcripts as data, and the script in html-page/ that draws them.

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Report } from '../schema.ts';
import { resultLabel } from '../wording.ts';
import { summaryOf } from './html-summary.ts';
import type { CauseLine, Summary } from './html-summary-types.ts';
import { embedTranscripts } from './html-transcripts.ts';
import { oneLine } from './plain-text.ts';

const PAGE = new URL('html-page/', import.meta.url);
const STYLES = ['page.css', 'summary.css', 'grid.css', 'evidence.css', 'sections.css', 'timeline.css'];
const IMPORT = /^import \{[^}]*\} from '(.+)';\n/gm;

let assets: { script: string; style: string; policy: string } | undefined;

/** `out` is the folder that holds the report's transcripts. */
export function renderHtml(report: Report, out: string): string {
  assets ??= loadAssets();
  const summary = summaryOf(report);
  const heading = `${summary.title}: ${summary.headline.label}`;
  const transcripts = [...embedTranscripts(report, out)].map(
    ([file, lines]) => `<script type="application/jsonl" data-file="${escapeHtml(file)}">${inert(lines)}</script>`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${assets.policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${heading}</title>
<style>${assets.style}</style>
</head>
<body>
<div id="plain"><h1>${heading}</h1>${plainSummary(report, summary)}</div>
<script type="application/json" id="report">${inert(JSON.stringify({ summary, report }))}</script>
${transcripts.join('\n')}
<script type="module">${assets.script}</script>
</body>
</html>
`;
}

/** What is left where scripts may not run, as in some CI servers' file viewers. */
function plainSummary({ targets }: Report, { headline, problems, causes }: Summary): string {
  const list = (items: string[]): string =>
    `<ul>${items.map((item) => `<li>${escapeHtml(oneLine(item))}`).join('')}</ul>`;
  return [
    `<p>${escapeHtml(oneLine(headline.detail))}</p>`,
    list(problems.map(({ message }) => message)),
    list(causes.map(plainCause)),
    '<p>The evidence needs JavaScript. Save this file, and open it in a browser.</p>',
    ...targets.flatMap(({ name, rows }) => [
      `<h2>${escapeHtml(oneLine(name))}</h2>`,
      list(rows.map((row) => `${row.title}: ${resultLabel(row)}. ${row.reason}`)),
    ]),
  ].join('\n');
}

function plainCause({ statusLabel, blocking, side, seen, summary, advice }: CauseLine): string {
  const where = seen.map(({ target }) => target).join(', ');
  return `${statusLabel}, ${blocking ? 'blocks' : 'does not block'} (${side}, on ${where}): ${summary}${advice ? ` Fix: ${advice}` : ''}`;
}

function loadAssets(): NonNullable<typeof assets> {
  const script = link(new URL('main.mjs', PAGE), new Set());
  const style = STYLES.map((name) => source(new URL(name, PAGE))).join('\n');
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${hash(script)}`,
    `style-src ${hash(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return { script, style, policy: policy.join('; ') };
}

/** A module after all that it imports, in one scope. So top-level names in html-page/ must be unique. */
function link(module: URL, linked: Set<string>): string {
  if (linked.has(module.href)) return '';
  linked.add(module.href);
  return source(module).replace(IMPORT, (_, path: string) => link(new URL(path, module), linked));
}

/** A browser hashes the text after it has turned CRLF into LF. */
function source(file: URL): string {
  return readFileSync(file, 'utf8').replaceAll('\r\n', '\n');
}

/** Only `<` can end a script element, and in JSON it occurs only in strings. */
function inert(json: string): string {
  return json.replaceAll('<', '\\u003c');
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
}
