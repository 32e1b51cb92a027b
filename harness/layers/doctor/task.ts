import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { duration } from '../../base/wait.ts';
import type { DoctorCli } from '../../config/doctor-cli.ts';
import { redactOutput } from '../../evidence/redact-output.ts';
import { describeExit } from '../../runtime/output.ts';
import { PROXIES, usersNetwork } from '../../runtime/process/variables.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import { capture } from './capture.ts';
import { type Cause, classify, messagesIn } from './classify.ts';
import { cleanUp } from './cleanup.ts';
import { type DoctorEnvironment, faultOf, type Model, type Program, type Wiring } from './environment.ts';
import { EVIDENCE_PATH, evidenceFor, promptFor, readEvidence } from './evidence.ts';
import { type Lent, rootCause, withOwnPaths } from './lent.ts';
import type { Canary } from './report-schema.ts';
import { RetryWatch } from './retry-watch.ts';
import { maskAssignments, maskProgram } from './secrets.ts';

const DEFAULT_LIMIT_MS = 120_000;

export interface TaskOrder {
  cli: DoctorCli;
  program: Program;
  model: Model;
  limitMs?: number | undefined;
}

/** One canary run. All its text is redacted, but private. */
export interface Task extends Canary {
  startedAt: string;
  stdout: string;
  stderr: string;
  diagnostic: string | null;
  /** What the output blames, when the run failed. */
  cause?: Cause | undefined;
  /** Its final message, when it exited with an error. */
  lastWords?: string | undefined;
  lent?: Lent | undefined;
  workspaceRoot: string | null;
  /** What survived the cleanup. */
  left: string[];
}

/** Asks the CLI to write a random token to a file, reads that file, and cleans up whatever happened. */
export async function runTask(doctorEnv: DoctorEnvironment, order: TaskOrder): Promise<Task> {
  const started = performance.now();
  const task: Task = {
    status: 'HARNESS_ERROR',
    startedAt: new Date().toISOString(),
    durationMs: 0,
    exitCode: null,
    timedOut: false,
    stdout: '',
    stderr: '',
    diagnostic: null,
    evidence: null,
    cleaned: true,
    workspaceRoot: null,
    left: [],
  };
  let environment: TargetEnvironment | undefined;
  try {
    environment = await doctorEnv.open(order.model);
    task.workspaceRoot = dirname(environment.paths.workspace);
    const wiring = await doctorEnv.wire(environment, order.model);
    // Redacted only after the release, which may learn of a renewed login.
    const outcome = await perform(doctorEnv, order, environment, wiring).finally(() => wiring.release?.());
    const { stdout = '', stderr = '', diagnostic = null, lastWords, cause } = outcome;
    const { redactor } = doctorEnv;
    const { lent } = wiring;
    const own = (text: string): string => (lent ? withOwnPaths(text, lent) : text);
    Object.assign(task, outcome, { lent }, redactor.value({ diagnostic, lastWords: lastWords && own(lastWords) }));
    task.stdout = redactOutput(own(stdout), redactor);
    task.stderr = redactOutput(own(stderr), redactor);
    if (cause) task.cause = { ...(lent ? rootCause(cause, lent) : cause), line: redactor.text(own(cause.line)) };
  } catch (error) {
    task.diagnostic = doctorEnv.redactor.text(messageOf(error));
  }
  if (environment)
    task.left = await cleanUp(
      environment,
      doctorEnv,
      order.cli.simulations?.[doctorEnv.simulation ?? '']?.skipsCleanup,
    );
  return { ...task, cleaned: task.left.length === 0, durationMs: Math.round(performance.now() - started) };
}

async function perform(
  doctorEnv: DoctorEnvironment,
  order: TaskOrder,
  environment: TargetEnvironment,
  wiring: Wiring,
): Promise<Partial<Task>> {
  const { cli, program, limitMs = cli.timeoutMs ?? DEFAULT_LIMIT_MS } = order;
  const { workspace } = environment.paths;
  const token = randomUUID();
  const env = { ...program.env, ...wiring.env, ...faultOf(doctorEnv) };
  const launch = cli.task({ prompt: promptFor(token), env });
  for (const [path, content] of Object.entries(launch.files ?? {})) {
    await environment.files.write(`${workspace}/${path}`, content);
  }
  const turn = wiring.model?.script(token, [
    { tool: { kind: 'write', path: `${workspace}/${EVIDENCE_PATH}`, content: evidenceFor(token) } },
  ]);
  const before = await environment.files.snapshot(workspace);

  const launched = { command: [...program.command, ...launch.args], env: { ...env, ...launch.env } };
  maskProgram(launched, doctorEnv.redactor);
  const variables: Record<string, string> = { ...usersNetwork(), ...launched.env };
  const watch = new RetryWatch(
    cli,
    PROXIES.some((name) => variables[name]),
  );
  const ran = await capture(environment, launched, limitMs, (lines) => watch.read(lines));
  // A live model is asked to repeat a tool's complaint. The scripted one only receives it.
  const said = [ran.merged, ...(turn?.toolCalls.map(({ result = '' }) => result) ?? [])].join('\n');
  for (const text of [ran.stdout, ran.stderr, said]) maskAssignments(text, doctorEnv.redactor, token);
  const blame = (): Cause | undefined => classify(said, cli);
  const { timedOut, stdout, stderr } = ran;
  const seen = { exitCode: timedOut || ran.stopped ? null : ran.code, timedOut, stdout, stderr };

  if (ran.stopped && watch.certain) {
    const { tries, durationMs, ...cause } = watch.certain;
    const diagnostic = `The doctor ended it, after it had retried this error ${tries} times in ${duration(durationMs)}.`;
    return { ...seen, status: 'RUNTIME_DEGRADED', diagnostic, cause };
  }
  if (timedOut) {
    return { ...seen, status: 'TIMEOUT', diagnostic: `It did not end within ${duration(limitMs)}.`, cause: blame() };
  }
  if (ran.code !== 0) {
    const lastWords = messagesIn(ran.merged, cli).at(-1);
    return { ...seen, status: 'RUNTIME_DEGRADED', diagnostic: `It ${describeExit(ran)}.`, lastWords, cause: blame() };
  }
  const evidence = await readEvidence(environment, token, before);
  if (!evidence.problem) return { ...seen, status: 'PASS', evidence };
  return {
    ...seen,
    status: 'ASSERTION_FAILED',
    evidence,
    diagnostic: turn?.problem?.message ?? `It exited with code 0, but the evidence is not right: ${evidence.problem}.`,
    // A file that was written, however badly, shows that no error stood in the way.
    cause: evidence.problem === 'missing' ? blame() : undefined,
  };
}
