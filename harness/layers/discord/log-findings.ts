// What counts against a gateway in its log, in a run and in a cluster alike.
import { describeError } from '../../acp/frame.ts';
import type { Entry } from '../../evidence/transcript.ts';
import type { Finding } from '../../evidence/verdict.ts';
import type { GatewayLog } from './gateway-log.ts';

/** Quoting a line means redacting its whole stream, and a flood of errors needs no more than this to be understood. */
const MAX_LINES = 50;

type Pattern = string | RegExp;

export function regressionsIn(log: GatewayLog, patterns: readonly Pattern[]): Finding[] {
  return patterns.flatMap((pattern) => {
    const found = log.lines.find(
      ({ text, entry, provoked }) => !provoked && [text, entry.text].some((form) => matches(form, pattern)),
    );
    return found ? [{ text: `The log still shows ${pattern}: ${quoted(found.entry)}`, proof: [found.entry] }] : [];
  });
}

export function showsRegression({ text }: Entry, patterns: readonly Pattern[]): boolean {
  return patterns.some((pattern) => matches(text, pattern));
}

/** The warnings and errors that were not provoked, and match nothing `allowed`. */
export function troubleIn(log: GatewayLog, allowed: readonly Pattern[]): Finding[] {
  const counts = (entry: Entry): boolean => !allowed.some((pattern) => matches(entry.text, pattern));
  const trouble = log.lines.filter(
    ({ level, provoked, entry }) => level && (level === 'fatal' || !provoked) && counts(entry),
  );
  const worst = [
    ...trouble.filter(({ level }) => level !== 'warn'),
    ...trouble.filter(({ level }) => level === 'warn'),
  ];
  const findings: Finding[] = worst.slice(0, MAX_LINES).map(({ entry, level }) => ({
    text: `The log has: ${quoted(entry)}`,
    proof: [entry],
    minor: level === 'warn',
  }));

  // A gateway may post a failed prompt to Discord and log it only as traffic.
  const provoked = new Set(log.lines.filter((line) => line.provoked).map(({ entry }) => entry));
  for (const { method, response } of log.calls) {
    if (!response?.error || provoked.has(response.entry) || !counts(response.entry)) continue;
    findings.push({
      text: `The agent answered ${method} with ${describeError(response.error)}.`,
      proof: [response.entry],
    });
  }
  return findings;
}

function matches(text: string, pattern: string | RegExp): boolean {
  return typeof pattern === 'string' ? text.toLowerCase().includes(pattern.toLowerCase()) : text.search(pattern) >= 0;
}

/** Without its time, so that a line which repeats is one finding. */
function quoted(entry: Entry): string {
  return entry.transcript.quote(entry).text.replace(/^\d{4}-\d\d-\d\dT\S+\s+/, '');
}
