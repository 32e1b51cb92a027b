// The commands import only types from here, so that the probe does not wait for zod.
import * as z from 'zod';
import { type Code, FINDINGS } from './findings.ts';

const count = z.int().nonnegative();
const state = z.enum(['PASS', 'FAIL', 'NOT_RUN']);
const code = z.enum(Object.keys(FINDINGS) as Code[]);

const finding = z.object({
  code,
  category: z.enum([...new Set(Object.values(FINDINGS).map(({ category }) => category))]),
  summary: z.string(),
  action: z.string(),
});

const problem = z.enum(['missing', 'not-json', 'wrong-token', 'extra-fields', 'extra-files']);
const evidence = z.object({
  path: z.string().describe('Relative to the workspace.'),
  observed: z.boolean().describe('The file was read, and is JSON.'),
  tokenMatched: z.boolean(),
  problem: problem.nullable(),
});

const canary = z.object({
  status: z.enum(['PASS', 'TIMEOUT', 'RUNTIME_DEGRADED', 'ASSERTION_FAILED', 'HARNESS_ERROR']),
  durationMs: count,
  exitCode: z.int().nullable(),
  timedOut: z.boolean(),
  evidence: evidence.nullable(),
  cleaned: z.boolean(),
});

const runtime = z.object({
  runtime: z.string(),
  displayName: z.string(),
  status: z.enum(['READY', 'DEGRADED', 'UNAVAILABLE', 'UNVERIFIED']),
  version: z.string().nullable(),
  durationMs: count.describe('That of the canary, or 0 without one.'),
  probeStatus: z.enum(['AVAILABLE', 'NOT_INSTALLED', 'UNEXECUTABLE', 'UNSUPPORTED_VERSION', 'HARNESS_ERROR']),
  canary: canary.nullable(),
  checks: z.object({ discovery: state, launch: state, task: state, evidence: state, cleanup: state }),
  findings: z.array(finding).describe('The cause comes first.'),
  comparison: z
    .object({ passed: z.boolean(), summary: z.string() })
    .nullable()
    .describe('After a failed live run: how the same task went on the scripted model.'),
});

export const doctorSchema = z
  .object({
    schemaVersion: z.literal(1),
    mode: z.enum(['probe', 'scripted', 'live']),
    generatedAt: z.iso.datetime(),
    durationMs: count,
    summary: z.object({
      total: count,
      ready: count,
      degraded: count,
      unavailable: count,
      unverified: count,
      checksPassed: count,
      checksFailed: count,
      checksNotRun: count,
    }),
    runtimes: z.array(runtime),
  })
  .meta({ title: 'agent-canary doctor report' });

export type DoctorReport = z.infer<typeof doctorSchema>;
export type RuntimeReport = z.infer<typeof runtime>;
export type Canary = z.infer<typeof canary>;
export type FileEvidence = z.infer<typeof evidence>;
export type EvidenceProblem = z.infer<typeof problem>;
export type Finding = z.infer<typeof finding>;
