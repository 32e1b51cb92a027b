// The values that several schemas share: the config's, an adapter's and a gateway adapter's.
import validRange from 'semver/ranges/valid.js';
import * as z from 'zod/mini';
import { OPERATION_IDS, type OperationId, OUTCOMES } from './policy.ts';
import { CAPABILITIES } from './target.ts';
import { LONGEST_TIMEOUT } from './variables.ts';

// Each message completes "<key> is <value>." with the fix.

export const notEmpty = z.minLength(1, 'It must not be empty.');
export const text = z.string().check(z.refine((value) => value.trim() !== '', 'It must not be empty.'));
export const texts = z.array(text);
export const count = z.int().check(z.gte(1, 'It must be 1 or more.'));

export function oneOf<const Choices extends readonly [string, ...string[]]>(choices: Choices) {
  const forgive = (value: Choices[number]): unknown =>
    (typeof value === 'string' && choices.find((choice) => choice.toLowerCase() === value.trim().toLowerCase())) ||
    value;
  return z.pipe(z.transform(forgive), z.enum(choices));
}

const variableName = z.string().check(z.regex(/^[A-Za-z_]\w*$/, 'Give the name of a variable, such as MY_API_KEY.'));
export const variables = z.record(variableName, z.string());
export const credentialNames = z.strictObject({ env: z.optional(z.array(variableName)), files: z.optional(texts) });
export const capabilities = z.array(oneOf(CAPABILITIES));

export const pattern = z.union([z.string(), z.instanceof(RegExp)], 'Give a string or a regular expression.');
export const modelChoice = z.strictObject({ select: text, onWire: z.optional(pattern) });

/** A pattern that does not match every text. */
export function selectivePattern(advice: string): typeof pattern {
  return pattern.check(
    z.refine((value) => (typeof value === 'string' ? value.trim() !== '' : ''.search(value) < 0), advice),
  );
}

const symptom = selectivePattern(
  'That would match every failure of the check. Quote the part of the finding that identifies this defect.',
);
const RANGE = "Give a semver range, such as '<1.2.0' or '>=0.8.3 <0.9.0'.";
const range = z.string().check(z.refine((value) => value.trim() !== '' && !!validRange(value, { loose: true }), RANGE));
export const versionRanges = z.union(
  [range, z.partial(z.strictObject({ agent: range, cli: range, gateway: range }))],
  `${RANGE} For another program than the agent, write { cli: RANGE } or { gateway: RANGE }.`,
);
export const knownFailures = z.array(
  z.strictObject({
    check: text,
    symptom,
    reason: text,
    versions: z.optional(versionRanges),
    version: z.optional(text),
  }),
);
export const cannotCover = z.array(oneOf(['model', 'login']));

const outcomes = z.union(
  [oneOf(OUTCOMES), z.array(oneOf(OUTCOMES)).check(notEmpty)],
  `Give one of ${OUTCOMES.join(', ')}, or an array of them.`,
);
const modePolicy = Object.fromEntries(OPERATION_IDS.map((id) => [id, outcomes])) as Record<
  OperationId,
  typeof outcomes
>;
export const isolationKeys = {
  /** By mode id, or `*` for every mode: what each operation should come to. */
  policy: z.record(text, z.partial(z.strictObject(modePolicy))),
  sandbox: z.partial(
    z.strictObject({
      probe: z.array(z.string()).check(notEmpty),
      modes: texts,
      startFailure: symptom,
    }),
  ),
  /** The mode that an unconfigured session must be in. */
  defaultMode: text,
};

const MILLISECONDS = `Give milliseconds, from 1 to ${LONGEST_TIMEOUT}.`;
export const duration = z.optional(
  z.number(MILLISECONDS).check(z.refine((ms) => ms >= 1 && ms <= LONGEST_TIMEOUT, MILLISECONDS)),
);
export const timeouts = z.strictObject({
  startup: duration,
  session: duration,
  control: duration,
  turn: duration,
  retry: duration,
  grace: duration,
});

export const oneOrMore = z.union([text, texts.check(notEmpty)], 'Give a string or an array of strings.');

// A target's name becomes part of file names and of CANARY_TARGET.
export const targetName = z
  .string()
  .check(z.regex(/^[A-Za-z0-9][\w.-]*$/, 'Use letters, digits, ".", "_" and "-" in a name.'));
