import { appendFileSync, statSync } from 'node:fs';
import { messageOf } from '../harness/base/errors.ts';
import { reportLink } from '../harness/config/report-link.ts';
import { renderMarkdown } from './render/markdown.ts';
import type { Report } from './schema.ts';

/** GitHub shows nothing of a step's summary that is larger. */
const MAX_SUMMARY_BYTES = 1024 * 1024;

/** Adds the report to the page of the GitHub Actions run, if this is one. Trouble with that does not change the verdict. */
export function writeJobSummary(report: Report, env: NodeJS.ProcessEnv): void {
  const file = env.GITHUB_STEP_SUMMARY;
  if (!file) return;
  try {
    const text = `\n${renderMarkdown(report, reportLink(env))}`;
    const used = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (used + Buffer.byteLength(text) > MAX_SUMMARY_BYTES) throw new Error("it would pass GitHub's limit of 1 MiB");
    appendFileSync(file, text);
  } catch (error) {
    console.error(`agent-canary: The report is not in the job summary: ${messageOf(error)}.`);
  }
}
