import * as z from 'zod/mini';
import { type Adapter, RELEASE_KEYS } from './adapter.ts';
import { ROUTE } from './interception.ts';
import {
  capabilities,
  count,
  credentialNames,
  isolationKeys,
  knownFailures,
  modelChoice,
  targetName,
  text,
  texts,
  timeouts,
  variables,
  versionRanges,
} from './schema-parts.ts';

const launch = z.partial(
  z.strictObject({ env: variables, files: z.record(z.string(), z.string()), args: z.array(z.string()) }),
);

const screenPattern = z.instanceof(RegExp, { error: 'Give a regular expression.' });
const keys = z.optional(z.union([z.string(), z.array(z.string())], 'Give a string or an array of strings.'));
const interactive = z.partial(
  z.strictObject({
    sameCommand: z.boolean(),
    bundled: texts,
    args: z.array(z.string()),
    mode: text,
    asks: z.boolean(),
    argsByMode: z.record(z.string(), z.array(z.string())),
    firstRun: z.custom(
      (value) => typeof value === 'function',
      'It must be a function that returns { env, files, args }.',
    ),
    changes: texts,
    ready: screenPattern,
    busy: screenPattern,
    dialog: screenPattern,
    keys: z.strictObject({ allow: keys, deny: keys, cancel: keys }),
  }),
);

const doctor = z.strictObject({
  displayName: text,
  task: z.custom((value) => typeof value === 'function', 'It must be a function that returns { args, env, files }.'),
  ...z.partial(
    z.object({
      command: z.array(z.string()).check(z.minLength(1, 'It must not be empty.')),
      install: text,
      minimumVersion: z.string().check(z.regex(/^\d+\.\d+\.\d+$/, 'Give a version such as 1.2.0.')),
      timeoutMs: count,
      noise: screenPattern,
      retry: screenPattern,
      giveUpAfterMs: count,
      wordsOf: z.custom((value) => typeof value === 'function', 'It must be a function that returns text.'),
      settings: z.partial(z.strictObject({ env: texts, files: texts, strictJson: texts, reference: screenPattern })),
      movedBy: z.record(z.string(), z.string()),
      simulations: z.record(z.string(), z.looseObject({})),
    }),
  ).shape,
});

const answers = z
  .record(
    z.string(),
    z.custom((value) => Object(value) === value, 'Give JSON, as an object or an array, or a function.'),
  )
  .check(
    z.refine(
      (routes) => Object.keys(routes).every((route) => ROUTE.test(route)),
      "Write each route like 'GET api.example.com/v1/me', with no scheme, port or query.",
    ),
  );

const homeFolders = z.array(
  z.string().check(z.regex(/^(?![/~])(?!(.*\/)?\.\.(\/|$)).+$/, "Give a folder below the home, such as '.my-agent'.")),
);

// `satisfies` makes a key that is added to the interface, and not here, a type error.
const optionalKeys = {
  command: z.array(z.string()).check(z.minLength(1, 'It must not be empty.')),
  program: text,
  speaks: texts,
  install: text,
  selfTest: z.boolean(),
  faults: texts,
  generic: z.boolean(),
  untried: z.boolean(),
  scripted: z.custom(
    (value) => typeof value === 'function',
    'It must be a function that returns { env, files, args }.',
  ),
  intercept: z.partial(z.strictObject({ answers, authMethod: text })),
  savedLogin: z.custom(
    (value) => typeof value === 'function',
    'It must be a function that returns { login, env, files, args }.',
  ),
  changes: texts,
  dialect: z.looseObject({}),
  loggedOut: launch,
  live: launch,
  credentials: credentialNames,
  cli: text,
  interactive,
  doctor,
  authPaths: homeFolders,
  authCommand: text,
  capabilities,
  modes: z.partial(z.strictObject({ asks: text, permitsMost: texts })),
  isolation: z.partial(z.strictObject(isolationKeys)),
  model: modelChoice,
  concurrency: count,
  caches: homeFolders,
  timeouts,
  knownFailures,
} satisfies Record<Exclude<keyof Adapter, 'name' | 'releases'>, z.ZodMiniType>;

const release = z.strictObject({
  versions: versionRanges,
  ...Object.fromEntries(RELEASE_KEYS.map((key) => [key, z.optional(optionalKeys[key])])),
});

export const adapterSchema = z.strictObject({
  // It names a one-off target.
  name: targetName,
  ...z.partial(z.object(optionalKeys)).shape,
  releases: z.optional(z.array(release)),
});
