import * as z from 'zod/mini';
import { duration, oneOf, oneOrMore, selectivePattern, text } from './schema-parts.ts';

const logPattern = selectivePattern('That would match every line of the log.');
const idAdvice = "Give Discord's id in quotes, such as '1234567890123456789'.";
const discordId = z.pipe(
  z.transform((value: string): unknown => (typeof value === 'string' ? value.trim() : value)),
  z.string(idAdvice).check(z.regex(/^\d{15,20}$/, idAdvice)),
);
/** The `gateway` key. */
export const gateway = z.union(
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
