import type { Adapter } from '../../config/adapter.ts';
import { causeFinding, invalidFileFinding } from './advice.ts';
import type { DoctorEnvironment, Model } from './environment.ts';
import { evidenceFinding, finding, stalledFinding, withRuntime } from './findings.ts';
import { PROBE_LIMIT_MS, type Probe, probe } from './probe.ts';
import type { DoctorReport, Finding, RuntimeReport } from './report-schema.ts';
import type { Task } from './task.ts';

export interface Order {
  mode: DoctorReport['mode'];
  /** For the task. With no task, it is for the probe. */
  limitMs?: number | undefined;
  /** For the probe that precedes a task. The default is its usual limit, or `limitMs` if that is longer. */
  probeLimitMs?: number | undefined;
  /** Repeats a failed live task on the scripted model. */
  compare?: boolean;
}

/** Only `report` is safe to share. */
export interface DoctorResult {
  report: RuntimeReport;
  probe: Probe;
  task?: Task | undefined;
  /** What survived any of the cleanups. */
  left: string[];
  /** The command that installs the CLI, if it is missing. */
  install?: string | undefined;
}

const PROBE_FINDINGS = {
  NOT_INSTALLED: 'RUNTIME_NOT_INSTALLED',
  UNEXECUTABLE: 'RUNTIME_UNEXECUTABLE',
  UNSUPPORTED_VERSION: 'UNSUPPORTED_VERSION',
  HARNESS_ERROR: 'HARNESS_ERROR',
} as const;

/** The five checks, on one CLI. */
export async function examine(
  doctorEnv: DoctorEnvironment,
  { mode, limitMs, probeLimitMs, compare }: Order,
): Promise<DoctorResult> {
  const { name, doctor: cli, scripted } = doctorEnv.adapter;
  const beforeTask = probeLimitMs ?? Math.max(PROBE_LIMIT_MS, limitMs ?? 0);
  const probed = await probe(doctorEnv, mode === 'probe' ? limitMs : beforeTask);
  const { program } = probed;
  const attempt = async (model: Model, where: DoctorEnvironment): Promise<Task | undefined> =>
    cli && program && (model === 'live' || scripted)
      ? (await import('./task.ts')).runTask(where, { cli, program, model, limitMs })
      : undefined;

  const task = mode === 'probe' ? undefined : await attempt(mode, doctorEnv);
  const failed = task && task.status !== 'PASS' && task.status !== 'HARNESS_ERROR';
  const isRemote = cli?.simulations?.[doctorEnv.simulation ?? '']?.remote;
  const again = isRemote ? { ...doctorEnv, simulation: undefined } : doctorEnv;
  const second = compare && failed && mode === 'live' ? await attempt('scripted', again) : undefined;

  const left = [probed, task, second].flatMap((run) => run?.left ?? []);
  const findings = [
    ...findingsOf(probed, task, mode, doctorEnv.adapter),
    ...(left.length > 0 ? [finding('CLEANUP_FAILED')] : []),
  ];
  const checks = checksOf(probed, task, left);
  const report: RuntimeReport = {
    runtime: name,
    displayName: cli?.displayName ?? name,
    status: statusOf(probed, checks),
    version: probed.version,
    durationMs: task?.durationMs ?? 0,
    probeStatus: probed.status,
    canary: task ? shareable(task) : null,
    checks,
    findings: findings.map((each) => ({ ...each, action: withRuntime(each.action, name) })),
    comparison: task && second ? comparisonOf(task, second, doctorEnv.adapter) : null,
  };
  const install = probed.status === 'NOT_INSTALLED' ? (cli?.install ?? doctorEnv.adapter.install) : undefined;
  return { report, probe: probed, task, left, install };
}

function shareable({ status, durationMs, exitCode, timedOut, evidence, cleaned }: Task): RuntimeReport['canary'] {
  return { status, durationMs, exitCode, timedOut, evidence, cleaned };
}

function checksOf({ status, command }: Probe, task: Task | undefined, left: string[]): RuntimeReport['checks'] {
  const state = (ran: unknown, passed: boolean): 'PASS' | 'FAIL' | 'NOT_RUN' => {
    if (!ran) return 'NOT_RUN';
    return passed ? 'PASS' : 'FAIL';
  };
  return {
    discovery: state(command.length > 0, status !== 'NOT_INSTALLED'),
    launch: state(status !== 'NOT_INSTALLED' && status !== 'HARNESS_ERROR', status !== 'UNEXECUTABLE'),
    task: state(task, task?.status === 'PASS' || task?.status === 'ASSERTION_FAILED'),
    evidence: state(task?.evidence, task?.status === 'PASS'),
    cleanup: state(task || left.length > 0, left.length === 0),
  };
}

function statusOf({ status }: Probe, checks: RuntimeReport['checks']): RuntimeReport['status'] {
  if (status === 'NOT_INSTALLED') return 'UNAVAILABLE';
  const states = Object.values(checks);
  if (status !== 'AVAILABLE' || states.includes('FAIL')) return 'DEGRADED';
  return states.includes('NOT_RUN') ? 'UNVERIFIED' : 'READY';
}

function findingsOf({ status }: Probe, task: Task | undefined, mode: Order['mode'], adapter: Adapter): Finding[] {
  if (status !== 'AVAILABLE') return [finding(PROBE_FINDINGS[status])];
  if (!task) return [finding(mode === 'probe' ? 'LIVE_CHECK_NOT_RUN' : 'LIVE_CHECK_UNSUPPORTED')];
  const found = taskFindings(task, adapter);
  // What an invalid file holds was missing from the run, which may be why it failed.
  const isUntold = found.length > 0 && found.every(({ code }) => code !== 'CONFIGURATION_FAILED');
  const invalid = isUntold && task.lent && invalidFileFinding(task.lent);
  return invalid ? [...found, invalid] : found;
}

function taskFindings({ status, cause, evidence, lent }: Task, adapter: Adapter): Finding[] {
  const blamed = cause ? [causeFinding(cause, adapter, lent)] : [];
  if (status === 'HARNESS_ERROR') return [finding('HARNESS_ERROR')];
  if (status === 'TIMEOUT') return cause ? [...blamed, stalledFinding()] : [finding('RUNTIME_TIMEOUT')];
  if (status === 'RUNTIME_DEGRADED') return cause ? blamed : [finding('RUNTIME_FAILED')];
  return evidence?.problem ? [...blamed, evidenceFinding(evidence.problem)] : [];
}

/** The scripted run has neither the user's login nor their settings, so a pass clears only the installation. */
function comparisonOf(live: Task, scripted: Task, adapter: Adapter): RuntimeReport['comparison'] {
  if (scripted.status === 'HARNESS_ERROR') return null;
  const [first] = taskFindings(scripted, adapter);
  if (first) {
    const summary = `The task also failed on the scripted model (${first.code}), which needs no account and no network.`;
    return { passed: false, summary };
  }
  const suspects: Record<string, string> = {
    AUTHENTICATION_FAILED: 'the account or the network',
    RATE_LIMITED: 'the account or the network',
    NETWORK_FAILED: 'the account or the network',
    CONFIGURATION_FAILED: 'your settings',
    PERMISSION_FAILED: 'your settings',
  };
  const suspect = suspects[live.cause?.code ?? ''] ?? 'the account or the network, or else your settings or the model';
  const summary = `The same task passed on the scripted model: the installation is sound, and the cause lies with ${suspect}.`;
  return { passed: true, summary };
}
