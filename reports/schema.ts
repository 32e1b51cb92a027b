// The reporter imports only types from here, because loading zod would slow every run.

import { z } from 'zod';
import {
  checkRecord,
  evidence,
  ground,
  result,
  section,
  side,
  strings,
  traits,
} from '../harness/evidence/record-schema.ts';
import { SCHEMA_VERSION } from './schema-version.ts';

const model = z.enum(['scripted', 'live']);

const difference = z.object({
  kind: z
    .enum(['regression', 'fix', 'already-broken', 'changed'])
    .describe(
      'A `regression` that is not verified is lost coverage. `changed` is any other difference, such as a new warning, or a failure where the baseline has no result.',
    ),
  result: result.describe("The baseline's."),
  reason: z.string().describe("The baseline's."),
  evidence: z.array(evidence).describe("The baseline's."),
  keys: strings
    .optional()
    .describe("On `already-broken`: the cause keys of the baseline's failure. Findings with none give ``."),
  excuses: z.boolean().optional().describe("Under `blockOn: 'new'`: the baseline fails in the same way."),
  differs: z.boolean().optional().describe("Under `blockOn: 'new'`: it has a finding that the baseline lacks."),
  note: z.string().optional().describe('What the two results alone do not show.'),
});

const check = checkRecord.extend({
  rule: z.string().describe('What the check demands.'),
  ground: ground.optional().describe('Why it may demand that. Every built-in check has one.'),
  skipped: z.boolean().optional().describe('On not-verified: it was left out of the run, as opposed to tried in vain.'),
  models: z.array(model).optional().describe('In a merged report: the models with which it had this result.'),
  excusedBy: z
    .enum(['known-failure', 'declared-gap', 'already-broken'])
    .optional()
    .describe('Why a fail or not-verified cannot block.'),
  baseline: difference.optional().describe('How it differs from the baseline, if it does or if both fail.'),
  blocking: z.boolean().describe('Whether this check makes the exit code non-zero.'),
  causes: strings.optional().describe('The ids of the causes that it shows, or that kept it from running.'),
});

const cause = z.object({
  id: z.string().describe('The key of its findings, or else one made from its layer. It is the same in every run.'),
  kind: z
    .enum(['failure', 'not-verified'])
    .describe('`not-verified` is trouble that kept checks from a verdict, though none failed.'),
  summary: z.string(),
  side: side.describe('Whose it is. The `runtime` is the machine, the container engine and its options.'),
  status: z
    .enum(['new', 'already-broken', 'known'])
    .describe('`new` when neither a known failure nor the baseline accounts for it. See `compared`.'),
  compared: z.boolean().describe('Whether a baseline had a result for it. If not, a `new` cause may well be old.'),
  intermittent: z.boolean().optional().describe('Each of its checks passed in another of its runs.'),
  checks: strings.describe('The ids of the checks that show it.'),
  unverified: strings.describe('The ids of the other checks that it kept from running.'),
  blocking: z.boolean().describe('Whether it makes the exit code non-zero.'),
  advice: z.string().optional().describe('What to do.'),
});

const row = z.object({
  id: z.string().describe("The name of the layer's Vitest project."),
  title: z.string(),
  result: z.enum(['pass', 'fail', 'not-verified', 'not-applicable']),
  side: side.optional().describe('Whose its failures are, unless a finding says otherwise. Default: `agent`.'),
  reason: z.string().describe('A count of its checks by result, or why none ran.'),
  ran: z.boolean().describe('Whether the layer was part of this run, for this target.'),
  named: z.boolean().describe('Whether the user asked for it, so that it must be verified.'),
  known: z.boolean().describe('Whether it failed, and only through known failures.'),
  basis: strings.describe('What its evidence stood on, such as a scripted model.'),
  interim: z.string().optional().describe('Why even a pass of this row does not make the target ready.'),
  changes: strings.describe('Settings that the adapter changed to make the target testable.'),
  refusedHosts: strings,
  sections: z.array(section),
  traits: traits
    .optional()
    .describe('What is compared with a baseline, such as capabilities. A number is milliseconds.'),
  transcripts: strings.describe('Relative to the output folder.'),
});

const blocker = z.object({
  kind: z.enum(['failure', 'not-verified', 'nothing-verified', 'problem']),
  message: z.string(),
  cause: z.string().optional().describe('The id of the cause that it stands for.'),
});

const baseline = z.object({
  name: z.string().describe('Its image, its command, or the path of its report.'),
  facts: z.record(z.string(), z.string()).describe('Its lines of "Test target", by label.'),
  compared: z.int().min(0).describe('How many checks have a result on both sides.'),
  notes: strings.describe('What was not compared, and why.'),
  changes: z
    .array(
      z.object({
        what: z.string(),
        before: z.string(),
        after: z.string(),
        timing: z.boolean().optional().describe('A time, taken while other checks ran. It is no finding.'),
      }),
    )
    .describe('Versions, capabilities, models, modes, permission policy and start-up time.'),
  transcripts: strings.describe('Relative to the output folder.'),
});

const checklistRow = z.object({
  id: z.string().describe('The change type, as `CANARY_CHANGE` takes it.'),
  title: z.string(),
  required: z.string().describe('The evidence that it needs, in words.'),
  selected: z.enum(['named', 'suggested']).optional().describe('Absent when the change type does not apply.'),
  because: strings.optional().describe('The changed files that suggested it.'),
  result: z.enum(['pass', 'fail', 'not-verified', 'not-applicable']),
  reason: z.string(),
  checks: z.array(z.object({ layer: z.string(), id: z.string() })).describe('The checks that are its evidence.'),
  blocking: z.boolean().describe('Whether it keeps the target from being ready. A named one also fails the run.'),
});

const source = z.object({
  name: z.string().describe('The report that was merged.'),
  startedAt: z.iso.datetime(),
  reproduce: z.string().optional(),
  layers: strings.describe('The ids of the rows that it ran.'),
});

const pullRequest = z.object({
  name: z.string().describe('Such as `owner/name#12`.'),
  head: z.string().optional().describe('Its newest commit when the run began. Absent when GitHub could not be asked.'),
});

const target = z.object({
  name: z.string(),
  selfTest: z.boolean(),
  command: z.string().optional(),
  image: z.string().optional().describe("Its image's name, also when that could not be resolved to a digest."),
  digest: z.string().optional().describe("Its image's digest, or the id of a local image."),
  platform: z.string().optional().describe("Its image's, such as `linux/arm64`."),
  versions: z
    .object({ agent: z.string(), cli: z.string(), gateway: z.string() })
    .partial()
    .optional()
    .describe('Those that were read to match version ranges, and the one that the agent stated.'),
  blockOn: z.literal('new').optional().describe('Set when failures that the baseline has too do not block.'),
  model: model.optional().describe('In a merged report, `live` only if every run was.'),
  discord: z.literal('live').optional().describe('Set when its gateway was on a live Discord, in every run.'),
  faults: strings,
  pullRequests: z
    .array(pullRequest)
    .optional()
    .describe('The one that it was tested for. Only a merged report can have several.'),
  facts: z.record(z.string(), z.string()).describe('The lines of "Test target", by label.'),
  ready: z.boolean().describe('Whether it is ready for a gate that needs only the layers that ran.'),
  unready: z.string().optional().describe('Why it cannot be ready, even when nothing blocks.'),
  unreadyKind: z.enum(['nothing-compared', 'changes-unknown']).optional().describe('Set with `unready`.'),
  causes: z
    .array(cause)
    .optional()
    .describe('What is wrong, each bug once, new ones first. Only reports of the first release lack it.'),
  blockers: z.array(blocker),
  rows: z.array(row),
  checks: z.array(check),
  baseline: baseline.optional(),
  checklist: z.array(checklistRow).optional().describe('All eleven change types. Absent when none is selected.'),
  sources: z.array(source).optional().describe('In a merged report: the runs that this target came from.'),
});

const problem = z.object({ message: z.string(), target: z.string().optional(), layer: z.string().optional() });

export const reportSchema = z
  .object({
    schemaVersion: z.literal(SCHEMA_VERSION),
    status: z
      .enum(['finished', 'interrupted', 'unfinished', 'not-started'])
      .describe('`unfinished` is written when a run starts, and stays if the run is killed.'),
    ok: z.boolean().describe('Whether nothing blocks. If false, the exit code is non-zero.'),
    ready: z.boolean().describe('Whether every target is ready.'),
    selfTest: z.boolean().describe('Whether every target is a control, which tests only the framework.'),
    runId: z.string().optional(),
    startedAt: z.iso.datetime(),
    durationMs: z.int().min(0),
    reproduce: z.string().optional().describe('The one shell command that repeats this run.'),
    shard: z.string().optional().describe('Such as `1/3`, when this is only a part of a run.'),
    problems: z.array(problem).describe('What went wrong with the run itself. Each one blocks.'),
    targets: z.array(target).describe('Empty when the run ended before its targets were known.'),
  })
  .meta({ title: 'agent-canary report' });

/** A target as a file has it. `readReport` adds what an earlier release did not write. */
export type StoredTarget = z.infer<typeof target>;
export type TargetReport = StoredTarget & { causes: Cause[] };
export type Report = Omit<z.infer<typeof reportSchema>, 'targets'> & { targets: TargetReport[] };
export type Cause = z.infer<typeof cause>;
export type Row = z.infer<typeof row>;
export type Check = z.infer<typeof check>;
export type Difference = z.infer<typeof difference>;
export type BaselineReport = z.infer<typeof baseline>;
export type ChecklistRow = z.infer<typeof checklistRow>;
export type Blocker = z.infer<typeof blocker>;
export type Problem = z.infer<typeof problem>;
