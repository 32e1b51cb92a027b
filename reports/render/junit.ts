import { groundText } from '../../harness/evidence/ground-text.mjs';
import { repeatText } from '../check-text.mjs';
import type { Check, Report, Row, TargetReport } from '../schema.ts';
import { looseProblems } from '../verdict.ts';
import { resultLabel, title } from '../wording.ts';
import { oneLine, printable } from './plain-text.ts';

interface Case {
  name: string;
  outcome?: 'failure' | 'error' | 'skipped';
  message: string;
  detail?: string;
}

interface Suite {
  name: string;
  cases: Case[];
}

/** It holds a failure or an error exactly when the run is blocked. Known failures are skipped, as in Vitest. */
export function renderJunit(report: Report): string {
  const suites = report.targets.flatMap((target) => [
    ...target.rows.map((row) => ({ name: `${target.name}.${row.id}`, cases: rowCases(target, row) })),
    errors(
      `${target.name}.run`,
      target.blockers.filter(({ kind }) => kind !== 'failure'),
    ),
  ]);
  suites.push(errors('run', looseProblems(report)));
  const all = suites.flatMap((suite) => suite.cases);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${title(report)}" ${counts(all)} time="${report.durationMs / 1000}">`,
    ...suites.filter((suite) => suite.cases.length).flatMap((suite) => suiteXml(suite, report.startedAt)),
    '</testsuites>',
    '',
  ].join('\n');
}

function errors(name: string, blockers: { message: string }[]): Suite {
  return { name, cases: blockers.map(({ message }, at) => ({ name: `blocker ${at + 1}`, outcome: 'error', message })) };
}

function rowCases(target: TargetReport, row: Row): Case[] {
  const checks = target.checks.filter((check) => check.layer === row.id);
  if (checks.length) return checks.map(checkCase);
  return [{ name: row.title, outcome: 'skipped', message: `${resultLabel(row)}: ${row.reason}` }];
}

function checkCase(check: Check): Case {
  const { id: name, reason } = check;
  const detail = [
    check.rule,
    check.ground && `Ground: ${groundText(check.ground)}`,
    ...(check.findings ?? []),
    repeatText(check),
    check.advice,
    ...check.evidence.map(({ label, text }) => `${label}: ${text}`),
  ]
    .filter(Boolean)
    .join('\n');
  switch (check.result) {
    case 'pass':
      return { name, message: reason };
    case 'warn':
      return { name, message: `Warning: ${reason}`, detail };
    case 'fail':
      if (check.blocking) return { name, outcome: 'failure', message: reason, detail };
      if (check.excusedBy === 'already-broken') {
        return { name, outcome: 'skipped', message: `Already broken, and only what is new blocks: ${reason}`, detail };
      }
      return { name, outcome: 'skipped', message: `Known failure: ${reason}`, detail };
    case 'not-verified':
      return { name, outcome: 'skipped', message: `Not verified: ${reason}`, detail: check.advice };
    case 'not-applicable':
      return { name, outcome: 'skipped', message: `Not applicable: ${reason}` };
  }
}

function suiteXml({ name, cases }: Suite, timestamp: string): string[] {
  return [
    `  <testsuite name="${attribute(name)}" ${counts(cases)} timestamp="${timestamp}">`,
    ...cases.flatMap(({ name: id, outcome, message, detail = '' }) => [
      `    <testcase classname="${attribute(name)}" name="${attribute(id)}">`,
      outcome
        ? `      <${outcome} message="${attribute(message)}">${content(detail)}</${outcome}>`
        : `      <system-out>${content(`${message}\n${detail}`.trim())}</system-out>`,
      '    </testcase>',
    ]),
    '  </testsuite>',
  ];
}

function counts(cases: Case[]): string {
  const of = (outcome: Case['outcome']): number => cases.filter((each) => each.outcome === outcome).length;
  return `tests="${cases.length}" failures="${of('failure')}" errors="${of('error')}" skipped="${of('skipped')}"`;
}

function content(text: string): string {
  return printable(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function attribute(text: string): string {
  return content(oneLine(text)).replaceAll('"', '&quot;');
}
