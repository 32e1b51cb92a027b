// Turns the way that a user's test ended into a check's record.
import { stripVTControlCharacters } from 'node:util';
import { expect, type TestContext } from 'vitest';
import { messageOf, UsageError } from '../errors.ts';
import { excerpt } from '../evidence/excerpt.ts';
import type { CheckMeta } from '../evidence/records.ts';
import { announce, asOneLine } from '../suite/announce.ts';
import { judge } from '../suite/check.ts';
import { breach, type Finding, Halt, notVerified, pass, type Verdict } from '../suite/verdict.ts';
import type { Trial } from './trial.ts';

/** The parts of an error that survive in a test's result, where `expect.soft` leaves it. */
interface Thrown {
  name?: string;
  message?: string;
  stack?: string;
  code?: unknown;
  /** Set on the error of a matcher from `expect.extend`. */
  __vitest_error_context__?: unknown;
}

/** Records the verdict, and ends the test in keeping with it. `errors` has what the test threw, if it did. */
export async function conclude(trial: Trial, context: TestContext, errors: unknown[]): Promise<void> {
  const { task } = context;
  const late = await trial.assertions.unawaitedErrors(task);
  // A test that failed may never have come to its `await`.
  const hasFailed = errors.some((error) => isAssertion(error) || (error instanceof Halt && error.failed));
  const unawaited = hasFailed ? [] : late.map(notAwaited);
  const soft = task.result?.errors?.splice(0) ?? [];
  if (task.result && soft.length > 0) Object.assign(task.result, { state: 'run', errors: undefined });
  const all = [...soft, ...errors, ...unawaited];
  const skip = all.find((error) => (error as Thrown | undefined)?.code === 'VITEST_PENDING');
  const thrown = all.filter((error) => error !== skip);
  if (skip && thrown.length === 0) throw skip;

  const obstacle = obstacleOf(trial, errors);
  const bug = thrown.findIndex((error) => !(error instanceof Halt) && !isAssertion(error));
  // The test's own mistake says nothing about the target. The report shows it as a problem of the run.
  if (bug >= 0 && !obstacle) throw pointingAt(thrown[bug], new Error(describe(trial, thrown[bug])));

  const verdict = obstacle?.verdict ?? (thrown.length > 0 ? failed(trial, thrown) : passed(trial, context));
  const meta = task.meta.canaryCheck as CheckMeta;
  const record = await judge(trial.run, [], meta.id, async () => verdict);
  task.meta.canaryCheck = { ...meta, record };
  await announce(record, trial.target, {}, context).catch((error: Error) => {
    throw error.name === 'CheckFailed' ? pointingAt(thrown[0], error) : error;
  });
}

function notAwaited(error: unknown): Error {
  const text = `An expectation was not awaited. Write \`await expect(...)\`. It failed with: ${messageOf(error)}`;
  return Object.assign(new UsageError(text), { stack: '' });
}

/** A test that ends because the rest does not apply keeps the soft failures that came before. */
function obstacleOf({ obstacle }: Trial, errors: unknown[]): Halt | undefined {
  return obstacle?.verdict.result === 'not-applicable' && errors.includes(obstacle) ? undefined : obstacle;
}

function isAssertion(error: unknown): boolean {
  const { name, message, __vitest_error_context__: matcher } = (error ?? {}) as Thrown;
  const isMatcher = matcher !== undefined || (error as object | undefined)?.constructor?.name === 'JestExtendError';
  return (
    name === 'AssertionError' ||
    isMatcher ||
    /^(Snapshot .* mismatched|promise (resolved|rejected) )/.test(message ?? '')
  );
}

function failed(trial: Trial, thrown: unknown[]): Verdict {
  const halts = thrown.filter((error) => error instanceof Halt);
  const findings = thrown.flatMap((error): Finding[] => {
    if (error instanceof Halt) return error.verdict.findings ?? [];
    const { message = '' } = error as Thrown;
    const cited = [...trial.cited].find(([text]) => message.endsWith(text))?.[1];
    return [{ text: describe(trial, error), proof: cited ?? trial.seen }];
  });
  const [halt] = halts;
  if (halt && findings.length === 0) return halt.verdict;
  return breach(findings, halt?.verdict.advice ?? "Read the frames, and the test's transcript.");
}

function passed(trial: Trial, context: TestContext): Verdict {
  const count = expect.getState().assertionCalls + context.expect.getState().assertionCalls;
  if (count === 0) return notVerified('The test expects nothing.', 'Add an `expect`.');
  const [first, ...more] = [...[...trial.cited.values()].flat(), ...trial.seen].filter((proof) => proof !== undefined);
  if (!first) return notVerified('The test saw nothing of the target.', 'Use a fixture, or `evidence.add`.');
  return pass(count === 1 ? 'Its expectation held.' : `Its ${count} expectations held.`, first, ...more);
}

function describe({ lab }: Trial, error: unknown): string {
  const { name, message = messageOf(error) } = (error ?? {}) as Thrown;
  const text = isAssertion(error) || !name || name === 'Error' ? message : `${name}: ${message}`;
  return asOneLine(excerpt(lab.redactor.text(stripVTControlCharacters(text))));
}

/** Lets Vitest show the line of the user's test, without the first error's message, which is not redacted. */
function pointingAt(original: unknown, error: Error): Error {
  const { stack = '', message = '' } = (original ?? {}) as Thrown;
  const frames = stack.replace(message, '').match(/^\s+at .*$/gm) ?? [];
  error.stack = original instanceof Halt ? '' : frames.join('\n');
  return error;
}
