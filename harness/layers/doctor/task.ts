import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { duration } from '../../base/wait.ts';
import type { DoctorCli } from '../../config/doctor-cli.ts';
import { redactOutput } from '../../evidence/redact-output.ts';
import type { Place } from '../../runtime/runtime.ts';
import { capture, describeExit } from './capture.ts';
import { type Cause, classify, messagesIn } from './classify.ts';
import { cleanUp } from './cleanup.ts';
import { EVIDENCE_PATH, evidenceFor, promptFor, readEvidence } from './evidence.ts';
import type { Canary } from './report-schema.ts';
import { maskAssignments, maskProgram } from './secrets.ts';
import { faultOf, type Model, type Program, type Site, type Wiring } from './site.ts';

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
  workspaceRoot: string | null;
  /** What survived the cleanup. */
  left: string[];
}

/** Asks the CLI to write a random token to a file, reads that file, and cleans up whatever happened. */
export async function runTask(site: Site, order: TaskOrder): Promise<Task> {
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
  let place: Place | undefined;
  try {
    place = await site.open(order.model);
    task.workspaceRoot = dirname(place.paths.workspace);
    const wiring = await site.wire(place, order.model);
    // Redacted only after the release, which may learn of a renewed login.
    const outcome = await perform(site, order, place, wiring).finally(() => wiring.release?.());
    const { stdout = '', stderr = '', diagnostic = null, lastWords, cause } = outcome;
    Object.assign(task, outcome, site.redactor.value({ diagnostic, lastWords }));
    task.stdout = redactOutput(stdout, site.redactor);
    task.stderr = redactOutput(stderr, site.redactor);
    if (cause) task.cause = { code: cause.code, line: site.redactor.text(cause.line) };
  } catch (error) {
    task.diagnostic = site.redactor.text(messageOf(error));
  }
  if (place) task.left = await cleanUp(place, site, order.cli.simulations?.[site.simulation ?? '']?.skipsCleanup);
  return { ...task, cleaned: task.left.length === 0, durationMs: Math.round(performance.now() - started) };
}

async function perform(site: Site, order: TaskOrder, place: Place, wiring: Wiring): Promise<Partial<Task>> {
  const { cli, program, limitMs = cli.timeoutMs ?? DEFAULT_LIMIT_MS } = order;
  const { workspace } = place.paths;
  const token = randomUUID();
  const env = { ...program.env, ...wiring.env, ...faultOf(site) };
  const launch = cli.task({ prompt: promptFor(token), env });
  for (const [path, content] of Object.entries(launch.files ?? {})) {
    await place.files.write(`${workspace}/${path}`, content);
  }
  const turn = wiring.model?.script(token, [
    { tool: { kind: 'write', path: `${workspace}/${EVIDENCE_PATH}`, content: evidenceFor(token) } },
  ]);
  const before = await place.files.snapshot(workspace);

  const launched = { command: [...program.command, ...launch.args], env: { ...env, ...launch.env } };
  maskProgram(launched, site.redactor);
  const ran = await capture(place, launched, limitMs);
  // A live model is asked to repeat a tool's complaint. The scripted one only receives it.
  const said = [ran.merged, ...(turn?.toolCalls.map(({ result = '' }) => result) ?? [])].join('\n');
  for (const text of [ran.stdout, ran.stderr, said]) maskAssignments(text, site.redactor, token);
  const blame = (): Cause | undefined => classify(said, cli);
  const { timedOut, stdout, stderr } = ran;
  const seen = { exitCode: timedOut ? null : ran.code, timedOut, stdout, stderr };

  if (timedOut) {
    return { ...seen, status: 'TIMEOUT', diagnostic: `It did not end within ${duration(limitMs)}.`, cause: blame() };
  }
  if (ran.code !== 0) {
    const lastWords = messagesIn(ran.merged, cli).at(-1);
    return { ...seen, status: 'RUNTIME_DEGRADED', diagnostic: `It ${describeExit(ran)}.`, lastWords, cause: blame() };
  }
  const evidence = await readEvidence(place, token, before);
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
