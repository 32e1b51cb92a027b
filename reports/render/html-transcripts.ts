// Which transcripts go into report.html, and how much of each.

import * as fs from 'node:fs';
import { join, sep } from 'node:path';
import { excerpt } from '../../harness/evidence/excerpt.ts';
import type { Check, Report } from '../schema.ts';

/** In characters, for the page and for one transcript. docs/report-page.md states them. */
export const MAX_EMBEDDED = 8_000_000;
export const MAX_EMBEDDED_EACH = 256_000;
/** Less than this shows nothing that the quoted evidence does not. */
const LEAST_EACH = 6000;
/** Of one entry, in a transcript that does not fit whole. */
const LONGEST_ENTRY = 4000;
const LARGEST_FILE_BYTES = 32_000_000;

const TRANSCRIPT_START = /^\{"ms":\d+,"channel":/;

/** Who gets room first. A transcript that no check cites comes after them all. */
const URGENCY: Check['result'][] = ['fail', 'warn', 'not-verified', 'pass', 'not-applicable'];

interface Wanted {
  file: string;
  urgency: number;
  /** Indexes of the cited lines, the most urgent first. */
  cited: number[];
}

/** JSON Lines by file. A line that is only a number stands for that many entries that are left out. */
export function embedTranscripts(report: Report, out: string): Map<string, string> {
  const wanted = wantedBy(report);
  const embedded = new Map<string, string>();
  let room = MAX_EMBEDDED;
  let failures = wanted.filter(({ urgency }) => urgency === 0).length;
  for (const { file, cited } of wanted) {
    if (room < LEAST_EACH) break;
    // Failures share the room, so that the last of 200 targets gets some too.
    const share = Math.max(room / Math.max(failures--, 1), LEAST_EACH);
    const text = readTranscript(out, file);
    if (!text) continue;
    const fitted = fit(text, cited, Math.min(share, MAX_EMBEDDED_EACH));
    embedded.set(file, fitted);
    room -= sizeInPage(fitted);
  }
  return embedded;
}

function wantedBy({ targets }: Report): Wanted[] {
  const files = new Map<string, Wanted>();
  const want = (file: string, urgency: number, line?: number): void => {
    const entry = files.get(file) ?? { file, urgency, cited: [] };
    files.set(file, entry);
    if (line) entry.cited.push(line - 1);
  };
  const checks = targets.flatMap((target) => target.checks);
  for (const [urgency, result] of URGENCY.entries()) {
    for (const check of checks.filter((each) => each.result === result)) {
      for (const { transcript, line } of [...check.evidence, ...(check.baseline?.evidence ?? [])]) {
        if (transcript) want(transcript, urgency, line);
      }
    }
  }
  for (const row of targets.flatMap(({ rows }) => rows)) for (const file of row.transcripts) want(file, URGENCY.length);
  return [...files.values()];
}

/** A merged report was written elsewhere, so its paths and links must not lead to any other file on this machine. */
function readTranscript(out: string, file: string): string | undefined {
  try {
    const path = fs.realpathSync.native(join(out, file));
    if (!path.startsWith(join(fs.realpathSync.native(out), 'transcripts') + sep)) return undefined;
    const stats = fs.statSync(path);
    if (!stats.isFile() || stats.size > LARGEST_FILE_BYTES) return undefined;
    const text = fs.readFileSync(path, 'utf8');
    return TRANSCRIPT_START.test(text) ? text.trimEnd() : undefined;
  } catch {
    // The page says that it is not there, and still has the quoted evidence.
    return undefined;
  }
}

/** Keeps the cited lines, then their neighbours, outwards, for as long as they fit. */
function fit(text: string, cited: number[], limit: number): string {
  if (text.length <= limit && sizeInPage(text) <= limit) return text;
  const lines = text.split('\n');
  const kept = new Map<number, string>();
  const queue = cited.length ? [...cited] : [0, lines.length - 1];
  let room = limit;
  for (const index of queue) {
    const line = lines[index];
    if (line === undefined || kept.has(index)) continue;
    const short = shorten(line);
    // The 16 are for its line break, and for the counts that may come before and after it.
    room -= sizeInPage(short) + 16;
    if (room < 0) break;
    kept.set(index, short);
    queue.push(index - 1, index + 1);
  }

  const parts: (string | number)[] = [];
  let next = 0;
  for (const [index, line] of [...kept].sort(([a], [b]) => a - b)) {
    if (index > next) parts.push(index - next);
    parts.push(line);
    next = index + 1;
  }
  if (next < lines.length) parts.push(lines.length - next);
  return parts.join('\n');
}

function shorten(line: string): string {
  if (line.length <= LONGEST_ENTRY) return line;
  try {
    const entry = JSON.parse(line);
    return JSON.stringify({ ...entry, text: excerpt(entry.text, LONGEST_ENTRY) });
  } catch {
    return '1';
  }
}

/** The page spells each `<` in six characters. */
function sizeInPage(text: string): number {
  return text.length + 5 * (text.split('<').length - 1);
}
