import { existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { readReport } from '../../../reports/read-report.ts';
import { oneLine, safeJson } from '../../../reports/render/plain-text.ts';
import type { Report } from '../../../reports/schema.ts';
import { looseProblems, rootCause } from '../../../reports/verdict.ts';
import { count } from '../../../reports/wording.ts';
import { HarnessError, messageOf, UsageError } from '../../base/errors.ts';
import { readText } from '../../base/read-text.ts';
import { ACCEPTED_FILE, ACCEPTED_VERSION, type AcceptedFailure } from '../../config/accepted-failures.ts';
import { outputFolder } from '../../config/variables.ts';
import { loadAccepted } from '../../plan/load-accepted.ts';
import { findProjectRoot } from '../../plan/project-root.ts';
import { print } from '../print.ts';
import { acceptFailures, type Outcome } from './entries.ts';

interface Options {
  reason?: string;
  anyVersion?: boolean;
  dryRun?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[report]', 'a report.json, or its folder (default: CANARY_OUT, or canary-report)')
    .option('--reason <text>', 'why they are accepted, or a link to the bug', notBlank)
    .option('--any-version', 'do not limit the entries to the version that was tested')
    .option('--dry-run', 'show what would be accepted, and write nothing')
    .action(accept);
}

async function accept(path: string | undefined, { dryRun, ...options }: Options): Promise<void> {
  const report = await finishedReport(path ? resolve(path) : outputFolder(process.env, process.cwd()));
  const root = findProjectRoot(process.cwd());
  const file = join(root, ACCEPTED_FILE);
  const { entries, outcomes } = acceptFailures(report, loadAccepted(root), { root, ...options });
  const changed = outcomes.filter(({ change }) => change !== 'none');
  if (changed.length > 0 && !dryRun) save(file, entries);

  const [failures, name] = [count(changed.length, 'failed check'), relative(process.cwd(), file)];
  const summary = dryRun
    ? `That would accept ${failures} in ${name}.`
    : `Accepted ${failures} in ${name}. Read it, and commit it. The next run uses it.`;
  const nothing =
    outcomes.length > 0 ? `${name} is unchanged.` : 'The report has no failure that is not known already.';
  const left = stillBlocking(report, outcomes);
  print(
    ...changed.map((outcome) => describe(outcome, report)),
    changed.length > 0 ? summary : `Nothing to add: ${nothing}`,
    ...left.map((message) => `Still blocks: ${oneLine(message, 400)}`),
  );
  if (left.length > 0) process.exitCode = 1;
}

async function finishedReport(path: string): Promise<Report> {
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, 'report.json') : path;
  if (!existsSync(file))
    throw new UsageError(`There is no report at ${file}. Run the canary first, or name its report.`);
  const report = await readReport(file);
  if (report.status === 'finished') return report;
  throw new UsageError(`${file} is from a run that did not finish. Run the canary to its end, and accept that report.`);
}

function describe({ target, check, change }: Outcome, { targets }: Report): string {
  const all = targets.find(({ name }) => name === target)?.checks ?? [];
  const heldUp = all.filter((each) => each !== check && rootCause(each, all) === check).length;
  const remarks = [
    change === 'extended' && 'It was accepted for another version.',
    check.baseline?.kind === 'regression' && 'It is a regression.',
    heldUp > 0 && `It keeps ${count(heldUp, 'check')} from running, which will not block either.`,
  ];
  return [`${oneLine(`${target}: ${check.id}: ${check.reason}`, 240)}`, ...remarks].filter(Boolean).join(' ');
}

/** Only a failure can be accepted. What was not verified, or went wrong with the run, has to be put right. */
function stillBlocking(report: Report, outcomes: Outcome[]): string[] {
  const partial = outcomes.filter(({ isPartial }) => isPartial);
  return [
    ...outcomes
      .filter(({ isFatal }) => isFatal)
      .map(
        ({ target, check }) =>
          `${target}: ${check.id} shows that the agent cannot start or complete a turn. That is never accepted: fix it.`,
      ),
    ...partial.map(
      ({ target, check }) =>
        `${target}: ${check.id} has findings that the report does not hold, or that have no fixed words. Write a \`knownFailures\` entry for it in the config.`,
    ),
    ...report.targets.flatMap(({ name, blockers }) =>
      blockers.filter(({ kind }) => kind !== 'failure').map(({ message }) => `${name}: ${message}`),
    ),
    ...looseProblems(report).map(({ message }) => message),
  ];
}

/** Replaces the file in one step, so that a full disk or a kill cannot cost the user's entries. */
function save(file: string, knownFailures: AcceptedFailure[]): void {
  const path = existsSync(file) ? realpathSync(file) : file;
  const lineEnd = existsSync(path) && readText(path).includes('\r\n') ? '\r\n' : '\n';
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, `${safeJson({ schemaVersion: ACCEPTED_VERSION, knownFailures })}\n`.replaceAll('\n', lineEnd));
    renameSync(draft, path);
  } catch (cause) {
    rmSync(draft, { force: true });
    throw new HarnessError(`Cannot write ${file}: ${messageOf(cause)}. It is as it was.`, { cause });
  }
}

function notBlank(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError('Give a reason, or leave --reason out.');
}
