import validRange from 'semver/ranges/valid.js';
import * as z from 'zod/mini';
import { canopy } from './canopy-schema.ts';
import { CHANGE_TYPES, type ChangeType } from './change-types.ts';
import { imageExpectations } from './image-expectations.ts';
import { OPERATION_IDS, type OperationId, OUTCOMES } from './policy.ts';
import { CAPABILITIES } from './target.ts';
import { BLOCK_ON, LONGEST_TIMEOUT, MODELS } from './variables.ts';

// Each message completes "<key> is <value>." with the fix.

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

const pattern = z.union([z.string(), z.instanceof(RegExp)], 'Give a string or a regular expression.');
export const modelChoice = z.strictObject({ select: text, onWire: z.optional(pattern) });

const symptom = pattern.check(
  z.refine(
    (value) => (typeof value === 'string' ? value.trim() !== '' : ''.search(value) < 0),
    'That would match every failure of the check. Quote the part of the finding that identifies this defect.',
  ),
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
const cannotCover = z.array(oneOf(['model', 'login']));

const outcomes = z.union(
  [oneOf(OUTCOMES), z.array(oneOf(OUTCOMES)).check(z.minLength(1, 'It must not be empty.'))],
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
      probe: z.array(z.string()).check(z.minLength(1, 'It must not be empty.')),
      modes: texts,
      startFailure: symptom,
    }),
  ),
  /** The mode that an unconfigured session must be in. */
  defaultMode: text,
};

const MILLISECONDS = `Give milliseconds, from 1 to ${LONGEST_TIMEOUT}.`;
const duration = z.optional(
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

const credentials = z.union(
  [z.literal('adapter'), credentialNames],
  "Give 'adapter', or { env: [...], files: [...] }.",
);
const oneOrMore = z.union(
  [text, texts.check(z.minLength(1, 'It must not be empty.'))],
  'Give a string or an array of strings.',
);

const security = z.partial(z.strictObject({ options: texts, capAdd: texts, capDrop: texts }));
const dockerfile = z.union(
  [
    text,
    z.strictObject({ path: text, context: z.optional(text), stage: z.optional(text), args: z.optional(variables) }),
  ],
  'Give its path, or { path, context, stage, args }.',
);

const gatewayNeeds = z.union(
  [
    text,
    z.strictObject({
      name: text,
      numericRequestIds: z.optional(z.boolean()),
      flatOptions: z.optional(z.boolean()),
      limitsMs: z.optional(z.record(text, count)),
    }),
  ],
  "Give a preset's name, or { name, numericRequestIds, flatOptions, limitsMs }.",
);

const logPattern = pattern.check(
  z.refine(
    (value) => (typeof value === 'string' ? value.trim() !== '' : ''.search(value) < 0),
    'That would match every line of the log.',
  ),
);
const idAdvice = "Give Discord's id in quotes, such as '1234567890123456789'.";
const discordId = z.pipe(
  z.transform((value: string): unknown => (typeof value === 'string' ? value.trim() : value)),
  z.string(idAdvice).check(z.regex(/^\d{15,20}$/, idAdvice)),
);
const gateway = z.union(
  [
    text,
    z.literal(false),
    z.partial(
      z.strictObject({
        /** A built-in gateway, or the path of your own adapter. The default is what the image's stock command runs. */
        adapter: text,
        /** How the gateway starts when the target is a process. */
        command: oneOrMore,
        /** Where the image has the gateway's executable, and where its stock command looks for the config. */
        program: text,
        configPath: text.check(z.regex(/^\//, 'Give an absolute path in the image.')),
        swap: oneOf(['trust-anchor', 'url']),
        /** Laid over the config that is generated for the gateway. */
        settings: z.record(z.string(), z.unknown()),
        expect: z.partial(z.strictObject({ agent: text, model: text, mode: text })),
        /** What the gateway's log held before the change under test. */
        regression: z.union(
          [logPattern, z.array(logPattern)],
          'Give a string, a regular expression, or an array of them.',
        ),
        harmless: z.array(logPattern),
        /** With `false`, the checks that need the scripted agent are Not applicable. */
        scriptedAgent: z.boolean(),
        /** Used when CANARY_DISCORD is `live`. */
        live: z.strictObject({
          channel: discordId,
          user: discordId,
          wait: duration,
          api: z.optional(text.check(z.regex(/^https?:\/\/\S+$/, 'Give a URL, such as https://discord.com/api.'))),
        }),
      }),
    ),
  ],
  "Give a gateway's name, false, or { adapter, settings, ... }.",
);

const SHARE = 'Give a number above 0 and below 1, such as 0.8.';
const openclaw = z.partial(
  z.strictObject({
    /** The path of your backend's module. The default is the reference backend. */
    backend: text,
    /** What your backend does not implement. Those checks are Not applicable. */
    without: z.array(oneOf(['file-in', 'attach', 'send-file', 'openai-compat'])),
    /** The name or id of a gateway container that is already running. */
    attach: text,
    auth: oneOf(['token', 'none']),
    /** Merged into the openclaw.json of a gateway that the canary starts. */
    config: z.record(z.string(), z.unknown()),
    /** How often a live run tries the openai-compat envelope, and the share that must comply. */
    runs: count,
    threshold: z.number(SHARE).check(z.gt(0, SHARE), z.lt(1, SHARE)),
  }),
);

const command = z.union(
  [text, z.array(z.string()).check(z.minLength(1, 'It must not be empty.'))],
  'Give a string or an array of strings.',
);

const baseline = z.union(
  [
    text,
    z.literal(false),
    z.partial(
      z.strictObject({
        image: text,
        command,
        /** These change the settings that an image or a command takes from the candidate. */
        adapter: text,
        env: variables,
        /** Another target in this config. */
        target: text,
        /** The path of an earlier `report.json`. */
        report: text,
        /** With `false`, no layer runs on it: it is only what the rollback layer goes back to. */
        compare: z.boolean(),
      }),
    ),
  ],
  "Give an image, a target's name, the path of a report.json, false, or { image, command, target, report }.",
);

const changeTypes = z.array(oneOf(CHANGE_TYPES));

/** Each layer has the schema of its own section. */
const layers = z.record(z.string(), z.record(z.string(), z.unknown()));

const target = z.partial(
  z.strictObject({
    /** The name of a built-in adapter, or the path of your own. The default is the generic one. */
    adapter: text,
    /** The command that speaks ACP, quoted as in a shell or as an array. The default is the adapter's. */
    command,
    env: variables,
    /** `acp-v2` adds that layer. With `['cli']` alone, `command` is the agent's CLI. The default is the adapter's. */
    speaks: z.array(oneOf(['acp', 'acp-v2', 'cli'])).check(z.minLength(1, 'It must not be empty.')),
    /** Runs the target in a pod, from this image. The default command is then the image's own. */
    image: text,
    /** Tests the pull request's preview image of this variant. */
    variant: text,
    /** Builds the image first. */
    dockerfile,
    /** Such as linux/arm64. The default is the engine's own. */
    platform: text,
    /** How the image's containers are confined. The default is the engine's own. */
    security,
    /** The chat gateway in front of the agent. */
    gateway,
    openclaw,
    /** By layer id: the settings of your own layers. Each key replaces the top-level one. */
    layers,
    /** The last good version, which the target is compared with. */
    baseline,
    /** With `new`, a failure that the baseline has in the same way does not block. The default is `any`. */
    blockOn: oneOf(BLOCK_ON),
    /** Adds the Doctor row. */
    doctor: z.boolean(),
    /** The rows of the acceptance checklist that apply. The default is what the pull request's files suggest. */
    changeTypes,
    faults: texts,
    model: oneOf(MODELS),
    selectModel: z.union([text, modelChoice], "Give a model's id, or { select, onWire }."),
    /** What live mode passes on. Nothing else of yours reaches the target. */
    credentials,
    authenticate: z.strictObject({ methodId: text, env: z.optional(variables) }),
    modes: z.partial(z.strictObject({ asks: text, permitsMost: text })),
    /** `mode` is the one that the deployment selects. */
    isolation: z.partial(z.strictObject({ ...isolationKeys, mode: text })),
    optionIds: z.partial(z.strictObject({ model: text, mode: text })),
    expect: z.partial(
      z.strictObject({
        capabilities,
        configOptions: z.record(z.string(), z.partial(z.strictObject({ values: texts, default: text }))),
        image: imageExpectations,
        gatewayNeeds,
      }),
    ),
    cannotCover,
    knownFailures,
    timeouts,
    concurrency: count,
    /** Files and folders whose change reruns `--watch`. The default is the files in the command. */
    watch: oneOrMore,
  }),
);

// A target's name becomes part of file names and of CANARY_TARGET.
export const targetName = z
  .string()
  .check(z.regex(/^[A-Za-z0-9][\w.-]*$/, 'Use letters, digits, ".", "_" and "-" in a name.'));

const imagePattern = z
  .string()
  .check(
    z.regex(/^(?=.*\{pr\})(?:[^\s{}]|\{pr\}|\{variant\})+$/, 'Give an image with {pr} in it, and perhaps {variant}.'),
  );
const repository = z.union(
  [
    text,
    z.partial(
      z.strictObject({
        /** The preset that the other keys change. */
        preset: text,
        name: z.string().check(z.regex(/^[\w.-]+\/[\w.-]+$/, 'Give it as owner/name.')),
        image: imagePattern,
        imageByVariant: z.record(z.string(), imagePattern),
        variants: texts,
        preview: z.partial(
          z.strictObject({
            workflow: text,
            ref: text,
            inputs: z.record(z.string(), z.string()),
            variantVariable: text,
          }),
        ),
        requiredWorkflows: texts,
        /** By file name: a required workflow's `paths` filter. */
        workflowPaths: z.record(z.string(), texts),
        docs: texts,
        /** By change type: globs of the files that suggest it. */
        changes: z.partial(
          z.strictObject(Object.fromEntries(CHANGE_TYPES.map((id) => [id, texts])) as Record<ChangeType, typeof texts>),
        ),
      }),
    ),
  ],
  "Give a preset's name, or { name, image, preview, ... }.",
);

const notEmpty = z.minLength(1, 'It must not be empty.');
const matrix = z.strictObject({
  /** The released tag to test, such as `beta`. */
  tag: text,
  /** The tag of the last good release. */
  baseline: z.optional(text),
  /** By variant: the gaps that its targets declare. */
  cannotCover: z.optional(z.record(targetName, cannotCover)),
  /** The defaults of these three are the preset's. */
  image: z.optional(
    z
      .string()
      .check(
        z.regex(
          /^(?=.*\{tag\})(?=.*\{variant\})(?:[^\s{}]|\{tag\}|\{variant\})+$/,
          'Give an image with {tag} and {variant} in it.',
        ),
      ),
  ),
  variants: z.optional(z.array(targetName).check(notEmpty)),
  platforms: z.optional(texts.check(notEmpty)),
  /** By platform: the label of the GitHub Actions runner. */
  runners: z.optional(z.record(text, text)),
});

export const configSchema = z.partial(
  z.strictObject({
    targets: z.record(targetName, target),
    /** The targets that run when no variable picks any. The default is all of them. */
    default: oneOrMore,
    /** Where pull requests and their preview images come from. */
    repository,
    /** Adds a target for each variant and platform of a release. */
    matrix,
    /** A Canopy node, a Canopy runtime, or both. It adds the Canopy row. */
    canopy,
    /** These apply to every target, one-off ones too. */
    knownFailures,
    timeouts,
    credentials,
    security,
    baseline,
    blockOn: oneOf(BLOCK_ON),
    changeTypes,
    gateway,
    openclaw,
    layers,
  }),
);

export type CanaryConfig = z.output<typeof configSchema>;
export type BaselineConfig = z.output<typeof baseline>;
export type GatewayConfig = z.output<typeof gateway>;
export type TargetConfig = z.output<typeof target>;
export type OpenclawSettings = z.output<typeof openclaw>;
