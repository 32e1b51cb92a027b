// The parts of report.json that a worker writes. Workers import only types from here, because zod is slow to load.
import { z } from 'zod';

export const strings = z.array(z.string());
export const result = z.enum(['pass', 'fail', 'warn', 'not-verified', 'not-applicable']);

export const evidence = z.object({
  label: z.string(),
  text: z.string().describe('A bounded, redacted excerpt. Untrusted text.'),
  transcript: z.string().optional().describe('Relative to the output folder.'),
  line: z.int().min(1).optional(),
  lastStderr: z.boolean().optional().describe("It is the end of the agent's stderr."),
});

/** A `chat` has one `who: text` a line, with a message's further lines indented by four spaces. */
export const section = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('table'),
    view: z.literal('matrix').optional(),
    title: z.string(),
    columns: strings,
    rows: z.array(strings),
  }),
  z.object({
    kind: z.literal('text'),
    view: z.enum(['chat', 'screen']).optional(),
    label: z.string().optional().describe('That of the evidence that quotes this section.'),
    title: z.string(),
    text: z.string(),
  }),
]);

export const ground = z.discriminatedUnion('kind', [
  z.object({
    kind: z.enum(['must', 'should', 'guide']).describe('A MUST or a SHOULD of a specification, or a guide.'),
    document: z.string(),
    section: z.string(),
    note: z.string().optional().describe('Where the check and the cited text differ in reach.'),
  }),
  z.object({
    kind: z.literal('practice'),
    client: z.string().optional().describe('A client that is known to break.'),
    harm: z.string().describe('What goes wrong when the rule is broken.'),
  }),
]);

const known = z.object({
  source: z.enum(['adapter', 'config']),
  reason: z.string(),
  version: z.string().optional().describe('Free text: the version on which it was seen.'),
  versions: z.string().optional().describe('The version ranges in which it applies, in words.'),
  versionUnread: z.boolean().optional().describe('It applies only because a version could not be read.'),
});

export const side = z.enum(['agent', 'gateway', 'image', 'runtime']);

const causeKey = z.object({
  key: z.string().optional().describe('Checks with the same key show one bug. Absent for the findings that name none.'),
  explainedBy: strings.optional().describe('Keys or check ids. If one of them failed, these findings are part of it.'),
  side: side.optional().describe("Absent when it is the row's."),
  summary: z.string(),
  advice: z.string().optional().describe("Absent when it is the check's."),
  known: z.boolean().optional().describe('Known failures cover its findings, though not all those of the check.'),
});

export const traits = z.record(z.string(), z.union([z.string(), strings, z.number()]));

export const checkRecord = z.object({
  id: z.string(),
  layer: z.string().describe('The id of its row.'),
  result,
  reason: z.string().describe('What was seen, or why nothing was.'),
  evidence: z.array(evidence),
  findings: strings.optional().describe('Each breach on its own.'),
  breaches: z
    .int()
    .min(1)
    .optional()
    .describe('On fail: how many findings make it fail. They come first, and the rest only warn. Default: all.'),
  causeKeys: z
    .array(causeKey)
    .optional()
    .describe('On fail: its findings, by bug. On not-verified: the bug that kept it from running.'),
  advice: z.string().optional().describe('What to try next, or what would make the check run.'),
  blockedBy: z.string().optional().describe('The check whose failure kept this one from running.'),
  notOffered: z.boolean().optional().describe('The agent lacks the feature that it is about.'),
  watchedOnly: strings
    .optional()
    .describe('Set when a check on all traffic saw only these scenarios, because -t chose few checks.'),
  gap: z
    .object({ kind: z.enum(['model', 'login']), declared: z.boolean() })
    .optional()
    .describe('What the target lacked, and whether it declared so.'),
  noTurn: z.boolean().optional().describe('The gap kept the target from completing any turn in this layer.'),
  trouble: z
    .boolean()
    .optional()
    .describe('It was lost to trouble in a setting, the engine, the harness or the image.'),
  known: z
    .array(known)
    .optional()
    .describe("The known failures that cover it. On pass and warn: the user's own that no longer occur."),
  runs: z
    .object({ failed: z.int().min(0), passed: z.int().min(0) })
    .optional()
    .describe('Set when it was repeated: how many of its runs, the first included, had each result.'),
  intermittent: z.boolean().optional().describe('On fail: it passed in another of its runs.'),
});
