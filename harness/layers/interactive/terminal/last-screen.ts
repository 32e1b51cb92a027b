import type { Redactor } from '../../../evidence/redactor.ts';

const MAX_LINES = 30;
const MAX_COLUMNS = 200;
/** Enough lines before the first one shown to hold the start of a secret that ends in it. */
const CONTEXT_LINES = 100;
const FRAME = /[|\s\u2500-\u259f]/;

/** The end of a terminal's text for the report: redacted, without blank lines, and with long rules cut short. */
export function lastScreen(text: string, redactor: Redactor): string {
  const lines = text
    .split('\n')
    .filter((line) => line.trim())
    .slice(-MAX_LINES - CONTEXT_LINES)
    .map(splitFrame);
  // A CLI that wraps its own lines may break a secret anywhere, and put an indent or a border between the parts.
  const redacted = redactor.pieces(lines.map(([, content]) => content));
  return lines
    .map(([before, , after], index) => `${before}${redacted[index]}${after}`)
    .slice(-MAX_LINES)
    .map((line) => line.replace(/([\s\u2500-\u259f])\1{20,}/g, (run) => run.slice(0, 20)))
    .map((line) => (line.length > MAX_COLUMNS ? `${line.slice(0, MAX_COLUMNS).toWellFormed()}…` : line))
    .join('\n');
}

function splitFrame(line: string): [before: string, content: string, after: string] {
  let [start, end] = [0, line.length];
  while (start < end && FRAME.test(line.charAt(start))) start++;
  while (end > start && FRAME.test(line.charAt(end - 1))) end--;
  return [line.slice(0, start), line.slice(start, end), line.slice(end)];
}
