// Untrusted text, made safe for GitHub's Markdown.

import { excerpt } from '../../harness/evidence/excerpt.ts';
import { oneLine, printable } from './plain-text.ts';

// GitHub finds mentions, issues and links after it has undone any escaping. Only code is left alone.
const ACTIVE = /[@`]|#\d|gh-\d|:\/\/|www\.|mailto:|xmpp:/i;
const WORD = /(?:`[^`]+`|\S)+/g;
const QUOTED = /^([("']*)`([^`]+)`([.,;:!?)"']*|'s)$/;
const PUNCTUATED = /^([("']*)(.+?)([.,;)"']{0,3})$/;

/** One line of text. What it puts in `backticks` stays code, and nothing else in it is markup. */
export function prose(text: string, limit?: number): string {
  return words(text, limit, span);
}

export function code(text: string): string {
  return span(oneLine(text));
}

export function codeBlock(text: string, limit: number, language: string = 'text'): string {
  const content = excerpt(printable(text), limit);
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(content) + 1));
  return `${fence}${language}\n${content}\n${fence}`;
}

/** Takes plain text, as `prose` does. Short rows are padded, and long ones widen the table. */
export function table(columns: string[], rows: string[][]): string {
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), Math.max(columns.length, 1));
  const line = (row: string[]): string =>
    `| ${Array.from({ length: width }, (_, index) => words(row[index] ?? '', 600, cellSpan)).join(' | ')} |`;
  return [line(columns), `|${'---|'.repeat(width)}`, ...rows.map(line)].join('\n');
}

/** `blocks` are Markdown. `summary` is HTML, so it must be our own words. Nothing is shown for no blocks. */
export function collapsed(summary: string, blocks: string[]): string[] {
  return blocks.length ? [`<details><summary>${summary}</summary>`, ...blocks, '</details>'] : [];
}

/** Nothing is shown for no blocks. */
export function section(heading: string, blocks: string[]): string[] {
  return blocks.length ? [`### ${heading}`, ...blocks] : [];
}

/** `items` are Markdown, one line each. */
export function bullets(items: string[]): string[] {
  return items.length ? [items.map((item) => `- ${item}`).join('\n')] : [];
}

function words(text: string, limit: number | undefined, toCode: (text: string) => string): string {
  return oneLine(text, limit)
    .replace(WORD, (word) => {
      const [, before, inner, after] = (ACTIVE.test(word) && (QUOTED.exec(word) ?? PUNCTUATED.exec(word))) || [];
      return inner ? before + toCode(inner) + after : escapeWord(word);
    })
    .replace(/^[-+=]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

function escapeWord(word: string): string {
  return word
    .replace(/[\\*[\]|~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
}

function span(text: string): string {
  const ticks = '`'.repeat(longestBacktickRun(text) + 1);
  const pad = !text || text.includes('`') ? ' ' : '';
  return ticks + pad + text + pad + ticks;
}

/** A pipe ends a cell even in code. Parsers disagree on a backslash before its escape, so a word joiner parts them. */
function cellSpan(text: string): string {
  return span(text.replaceAll('\\|', '\\\u2060|').replaceAll('|', '\\|'));
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
