import * as z from 'zod/mini';
import { notEmpty, pattern, text } from './schema-parts.ts';

const presence = z.union(
  [z.boolean(), z.string(), z.instanceof(RegExp)],
  'Give true, false, a string or a regular expression.',
);
const words = z.array(z.string());

/** What the `image` layer holds an image against, beyond its own rules. */
export const imageExpectations = z.partial(
  z.strictObject({
    digest: z.string().check(z.regex(/^\s*sha256:[\da-f]{64}\s*$/i, 'Give sha256: and 64 hexadecimal digits.')),
    /** What the manifest must list. The default is the preset's. */
    platforms: z.array(text),
    /** Semver ranges. */
    versions: z.partial(z.strictObject({ gateway: text, adapter: text, cli: text })),
    defaults: z.partial(
      z.strictObject({ user: text, workingDir: text, entrypoint: words, cmd: words, agentCommand: text }),
    ),
    /** What the image prints, when started with no config, once it has accepted its command line. */
    start: pattern,
    /** By name: set, not set, equal to a string, or matching a pattern. */
    variables: z.record(text, presence),
    /** By path: there, not there, or holding a string or a pattern. */
    files: z.record(z.string().check(z.regex(/^~?\//, 'Start the path with / or ~/.')), presence),
    /** A string is run by the image's /bin/sh. */
    commands: z.array(
      z.strictObject({
        run: z.union([text, words.check(notEmpty)], 'Give a string or an array of strings.'),
        exitCode: z.optional(z.int()),
        output: z.optional(pattern),
      }),
    ),
  }),
);

export type ImageExpectations = z.output<typeof imageExpectations>;
