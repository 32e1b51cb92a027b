import { messageOf } from '../../base/errors.ts';
import { duration } from '../../base/wait.ts';
import { redactOutput } from '../../evidence/redact-output.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import { describeExit } from '../../runtime/output.ts';
import { type Captured, capture } from './capture.ts';
import { cleanUp } from './cleanup.ts';
import { type DoctorEnvironment, faultOf, type Program } from './environment.ts';
import type { RuntimeReport } from './report-schema.ts';
import { maskAssignments, maskProgram } from './secrets.ts';

/** A healthy CLI can take seconds on a busy machine. */
export const PROBE_LIMIT_MS = 20_000;
const LONGEST_VERSION = 80;
const PATH = /(?<![\w.-])(?:[a-z]:[\\/]|~?[\\/]|\.\.?[\\/]).*|\S*[\\/]\S*[\\/].*/i;

export interface Probe {
  status: RuntimeReport['probeStatus'];
  /** Redacted, but private. */
  command: string[];
  /** Safe to share. */
  version: string | null;
  /** Redacted, but private. */
  diagnostic: string | null;
  /** Present when it is available. */
  program?: Program;
  /** What survived the cleanup. */
  left: string[];
}

/** Finds the CLI, and runs its `--version` in an environment of its own, with no credentials. */
export async function probe(doctorEnv: DoctorEnvironment, limitMs: number = PROBE_LIMIT_MS): Promise<Probe> {
  const result: Probe = { status: 'HARNESS_ERROR', command: [], version: null, diagnostic: null, left: [] };
  try {
    const found = await doctorEnv.locate();
    maskProgram({ env: {}, ...found }, doctorEnv.redactor);
    result.command = doctorEnv.redactor.value(found.command);
    if ('status' in found) return { ...result, ...doctorEnv.redactor.value(found) };

    const environment = await doctorEnv.open('probe');
    try {
      const asked = { command: [...found.command, '--version'], env: { ...found.env, ...faultOf(doctorEnv) } };
      const ran = await capture(environment, asked, limitMs);
      Object.assign(result, await evaluate(ran, found, doctorEnv, limitMs));
    } finally {
      result.left = await cleanUp(environment, doctorEnv);
    }
    return result.status === 'AVAILABLE' ? { ...result, program: found } : result;
  } catch (error) {
    return { ...result, diagnostic: doctorEnv.redactor.text(messageOf(error)) };
  }
}

async function evaluate(
  ran: Captured,
  { command: [file = ''] }: Program,
  { adapter, redactor }: DoctorEnvironment,
  limitMs: number,
): Promise<Partial<Probe>> {
  maskAssignments(ran.merged, redactor);
  if (ran.timedOut || ran.code !== 0) {
    const ending = ran.timedOut ? `did not end within ${duration(limitMs)}` : describeExit(ran);
    const said = redactOutput(ran.merged, redactor).trim().slice(-2000).toWellFormed();
    return { status: 'UNEXECUTABLE', diagnostic: `--version ${ending}${said ? `: ${said}` : '.'}` };
  }
  // The system hands an empty file to the shell, which exits with code 0. So does a launcher whose program is empty.
  if (!ran.merged.trim()) {
    const diagnostic = `${redactor.text(file)} printed nothing for --version. It, or the program that it starts, may be an empty file.`;
    return { status: 'UNEXECUTABLE', diagnostic };
  }
  const version = shareableVersion(`${ran.stdout}\n${ran.stderr}`, redactor);
  const minimum = adapter.doctor?.minimumVersion;
  if (minimum && (await isOlder(version, minimum))) {
    return { status: 'UNSUPPORTED_VERSION', version, diagnostic: `The oldest supported version is ${minimum}.` };
  }
  return { status: 'AVAILABLE', version };
}

/** The only output that enters a shared report: the first line that holds a version, up to any path in it. */
export function shareableVersion(output: string, redactor: Redactor): string {
  const lines = redactor
    .text(output)
    .split(/[\r\n]+/)
    .filter((line) => !/^\W*(?:node:\d+\W+)?\w*warn/i.test(line.slice(0, 40)))
    .map((line) => line.replace(/[\s\p{C}]+/gu, ' ').trim())
    .map((line) => line.slice(0, 2 * LONGEST_VERSION).replace(PATH, '…'));
  const line = lines.find((each) => /\d\.\d/.test(each));
  return line?.slice(0, LONGEST_VERSION).toWellFormed() ?? 'unknown';
}

async function isOlder(version: string, minimum: string): Promise<boolean> {
  const { default: coerce } = await import('semver/functions/coerce.js');
  return coerce(/\d+\.\d[\d.]*/.exec(version)?.[0])?.compare(minimum) === -1;
}
