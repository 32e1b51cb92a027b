import type { DoctorReport, RuntimeReport } from '../../harness/layers/doctor/report-schema.ts';
import { bullets, code, prose, table } from '../render/markdown-text.ts';
import { MODES } from './wording.ts';

/** It reads only the report, so it is as safe to share as that. */
export function doctorMarkdown({ mode, generatedAt, durationMs, summary, runtimes }: DoctorReport): string {
  const { ready, degraded, unavailable, unverified, checksPassed, checksFailed, checksNotRun } = summary;
  const blocks = [
    '# agent-canary doctor',
    ...bullets([`Mode: ${MODES[mode]}`, `Generated: ${generatedAt}`, `Duration: ${durationMs} ms`]),
    table(
      ['Ready', 'Degraded', 'Unavailable', 'Unverified', 'Checks passed', 'Checks failed', 'Checks not run'],
      [[ready, degraded, unavailable, unverified, checksPassed, checksFailed, checksNotRun].map(String)],
    ),
    table(
      ['Runtime', 'Status', 'Version'],
      runtimes.map(({ displayName, status, version }) => [displayName, status, version ?? 'none']),
    ),
    ...runtimes.flatMap(section),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function section({ displayName, checks, findings, comparison }: RuntimeReport): string[] {
  return [
    `## ${prose(displayName)}`,
    table(['Check', 'Result'], Object.entries(checks)),
    ...bullets(findings.map((each) => `${code(each.code)} (${each.category}): ${each.summary} Next: ${each.action}`)),
    ...(comparison ? [comparison.summary] : []),
  ];
}
