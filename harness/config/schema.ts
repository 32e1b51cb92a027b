import * as z from 'zod/mini';
import { canopy } from './canopy-schema.ts';
import { CHANGE_TYPES } from './change-types.ts';
import { gateway } from './gateway-schema.ts';
import { imageExpectations } from './image-expectations.ts';
import { matrix, repository } from './repository-schema.ts';
import {
  cannotCover,
  capabilities,
  count,
  credentialNames,
  isolationKeys,
  knownFailures,
  modelChoice,
  notEmpty,
  oneOf,
  oneOrMore,
  targetName,
  text,
  texts,
  timeouts,
  variables,
} from './schema-parts.ts';
import { BLOCK_ON, MODELS } from './variables.ts';

const credentials = z.union(
  [z.literal('adapter'), credentialNames],
  "Give 'adapter', or { env: [...], files: [...] }.",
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

const command = z.union([text, z.array(z.string()).check(notEmpty)], 'Give a string or an array of strings.');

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
    speaks: z.array(oneOf(['acp', 'acp-v2', 'cli'])).check(notEmpty),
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
