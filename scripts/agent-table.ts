// Turns the reports of real agents into the tables of docs/agents.md. A failure is matched against today's adapter, so
// a report stays usable after an entry is added, changed or removed.
import { matchVersions } from '../harness/base/versions.ts';
import { showsSymptom } from '../harness/config/known-failures.ts';
import type { KnownFailure } from '../harness/config/target.ts';
import type { Check, Report, TargetReport } from '../reports/schema.ts';

export const SWEPT_LAYERS = ['acp', 'isolation'];

export interface AgentRun {
  agent: string;
  report: Report;
  /** Its adapter's. */
  knownFailures: KnownFailure[];
}

const RESULTS: [Check['result'], string][] = [
  ['pass', 'Pass'],
  ['fail', 'Fail'],
  ['warn', 'Warning'],
  ['not-verified', 'Not verified'],
  ['not-applicable', 'Not applicable'],
];

/** What keeps a run out of the tables, one line for each. */
export function problemsOf(run: AgentRun): string[] {
  const { status, problems } = run.report;
  if (status !== 'finished') return [`The run is ${status}.`];
  const checks = checksOf(run);
  if (!checks.some(({ id, result }) => id === 'turn.second' && result === 'pass')) return ['It completed no turns.'];
  if (checks.some(({ skipped }) => skipped)) return [`The run left out checks of ${SWEPT_LAYERS.join(' or ')}.`];
  return [
    ...problems.map(({ message }) => message),
    ...checks.flatMap((check) => {
      const { id, result, reason, blocking, blockedBy } = check;
      if (result === 'not-verified' && blocking && !blockedBy) return `${id} is not verified: ${reason}`;
      const entries = entriesFor(run, check);
      const unlisted = breachesOf(check).filter((finding) => !entries.some((entry) => showsSymptom(finding, entry)));
      return unlisted.map((finding) => `${id} fails, and the adapter does not list it: ${finding}`);
    }),
  ];
}

export function agentTables(runs: AgentRun[]): string {
  return [totalsTable(runs), failuresTable(runs), warningsTable(runs)].join('\n\n');
}

function totalsTable(runs: AgentRun[]): string {
  const rows = runs.map((run) => [
    `${run.agent} ${versionOf(run)}`,
    ...RESULTS.map(([result]) => String(checksOf(run).filter((check) => check.result === result).length)),
  ]);
  return table(['Agent', ...RESULTS.map(([, title]) => title)], rows);
}

/** By check. Agents whose entries give the same reason share a row. */
function failuresTable(runs: AgentRun[]): string {
  const rows = checkIdsOf(runs).flatMap((id) => {
    const agentsByReason = new Map<string, string[]>();
    for (const run of runs) {
      const check = checksOf(run).find((each) => each.id === id);
      for (const { reason } of check ? entriesFor(run, check) : []) {
        agentsByReason.set(reason, [...(agentsByReason.get(reason) ?? []), run.agent]);
      }
    }
    return [...agentsByReason].map(([reason, agents]) => [`\`${id}\``, agents.join(', '), reason]);
  });
  return table(['Check', 'Fails on', 'Why'], rows);
}

function warningsTable(runs: AgentRun[]): string {
  const agentsWith = (id: string, result: Check['result']): string =>
    runs
      .filter((run) => checksOf(run).some((check) => check.id === id && check.result === result))
      .map(({ agent }) => agent)
      .join(', ');
  const rows = checkIdsOf(runs).map((id) => [`\`${id}\``, agentsWith(id, 'warn'), agentsWith(id, 'not-verified')]);
  return table(
    ['Check', 'Warns on', 'Not verified on'],
    rows.filter(([, warned, unverified]) => warned || unverified),
  );
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

function targetOf({ report }: AgentRun): TargetReport | undefined {
  return report.targets[0];
}

function checksOf(run: AgentRun): Check[] {
  return targetOf(run)?.checks.filter(({ layer }) => SWEPT_LAYERS.includes(layer)) ?? [];
}

function checkIdsOf(runs: AgentRun[]): string[] {
  return [...new Set(runs.flatMap(checksOf).map(({ id }) => id))];
}

function versionOf(run: AgentRun): string {
  const { agent, cli } = targetOf(run)?.versions ?? {};
  return agent ?? cli ?? '';
}

/** The findings that make it fail. */
function breachesOf({ result, reason, findings = [reason], breaches }: Check): string[] {
  return result === 'fail' ? findings.slice(0, breaches) : [];
}

function entriesFor(run: AgentRun, check: Check): KnownFailure[] {
  return run.knownFailures.filter(
    (entry) =>
      entry.check === check.id &&
      matchVersions(targetOf(run)?.versions, entry.versions).outside.length === 0 &&
      breachesOf(check).some((finding) => showsSymptom(finding, entry)),
  );
}
