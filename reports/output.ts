// Synchronous throughout: Vitest exits about a millisecond after a signal, and waits for nothing.

import * as fs from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '../harness/base/errors.ts';
import { readText } from '../harness/base/read-text.ts';
import { reportLink } from '../harness/config/report-link.ts';
import { TRANSCRIPT_LIST } from '../harness/evidence/transcript-list.ts';
import { renderHtml } from './render/html.ts';
import { renderJson } from './render/json.ts';
import { renderJunit } from './render/junit.ts';
import { renderMarkdown } from './render/markdown.ts';
import type { Report } from './schema.ts';
import { transcriptsOf } from './transcripts-of.ts';

const RENDERERS: Record<string, (report: Report, out: string) => string> = {
  'report.json': renderJson,
  'report.md': (report) => renderMarkdown(report, reportLink(process.env)),
  'junit.xml': renderJunit,
  'report.html': renderHtml,
};

/** Writes every output, each whole or not at all. One that cannot be written does not keep the others stale. */
export function writeReport(out: string, report: Report): void {
  const errors: unknown[] = [];
  for (const [name, render] of Object.entries(RENDERERS)) {
    const draft = join(out, `.${name}.${process.pid}.tmp`);
    try {
      fs.mkdirSync(out, { recursive: true });
      fs.writeFileSync(draft, render(report, out));
      fs.renameSync(draft, join(out, name));
    } catch (error) {
      errors.push(error);
      // On a full disk, no report is better than the last run's.
      for (const path of [draft, join(out, name)]) attempt(() => fs.unlinkSync(path));
    }
  }
  if (errors.length) throw unwritable(out, errors[0]);
}

/** Writes `report` in place of an earlier run's or merge's, whose transcripts go. The user's own files stay. */
export function replaceReport(out: string, report: Report): void {
  const list = join(out, TRANSCRIPT_LIST);
  const written: string[] = [];
  attempt(() => written.push(...readText(list).split('\n')));
  // Earlier releases kept no list, and CI's artifacts leave hidden files out.
  attempt(() => written.push(...transcriptsOf(JSON.parse(readText(join(out, 'report.json'))))));
  writeReport(out, report);
  try {
    const folder = fs.lstatSync(join(out, 'transcripts'), { throwIfNoEntry: false });
    if (folder?.isDirectory()) sweep(out, 'transcripts', new Set(written));
    fs.rmSync(list, { force: true });
  } catch (error) {
    throw unwritable(out, error);
  }
}

/** Returns whether it removed anything. It walks the folder, so that no listed path or link can lead out of it. */
function sweep(out: string, folder: string, written: Set<string>): boolean {
  let removed = false;
  for (const entry of fs.readdirSync(join(out, folder), { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) removed = sweep(out, path, written) || removed;
    else if (entry.isFile() && written.has(path)) {
      fs.unlinkSync(join(out, path));
      removed = true;
    }
  }
  if (removed && !fs.readdirSync(join(out, folder)).length) fs.rmdirSync(join(out, folder));
  return removed;
}

function attempt(action: () => void): void {
  try {
    action();
  } catch {
    // A file that cannot be read lists nothing, and one that cannot be removed is reported by the caller.
  }
}

function unwritable(out: string, cause: unknown): UsageError {
  const error = new UsageError(
    `Cannot write the canary report to ${out}: ${messageOf(cause)}. Any report there is not from this run. ` +
      'Set CANARY_OUT to a folder that you can write to.',
  );
  // Vitest prints the stack of whatever a reporter throws.
  error.stack = `${error.name}: ${error.message}`;
  return error;
}
