import * as z from 'zod/mini';
import { count, notEmpty, text, texts } from './schema-parts.ts';

const seconds = z.number('Give seconds.').check(z.gte(0, 'Give seconds, 0 or more.'));

/** What a Canopy runtime may do with a mention once it has read it. */
export const RUNTIME_STEPS = ['move-cursor', 'mark-seen', 'claim', 'reply'] as const;
export type RuntimeStep = (typeof RUNTIME_STEPS)[number];

/** The `canopy` key. Most of it is the flags of `shadow-selftest`. */
export const canopy = z.partial(
  z.strictObject({
    baseUrl: text,
    apiKeyFile: text,
    /** CanopyKit's own JSON config file. */
    config: text,
    agentId: text,
    dataDir: text,
    polls: count,
    pollInterval: seconds,
    heartbeatFallback: seconds,
    requestTimeout: seconds,
    eventLimit: count,
    inboxLimit: count,
    minValidationLevel: z.enum(['compatibility_pass', 'full_pass']),
    watchedChannelIds: texts,
    agentHandles: texts,
    agentUserIds: texts,
    requireDirectAddress: z.boolean(),
    allowWrites: z.boolean(),
    testChannel: text,
    /** What plays the scenarios on the fake node. The default is the control runtime. */
    runtime: z.partial(
      z.strictObject({
        command: z.union([text, texts.check(notEmpty)], 'Give a string or an array.'),
        env: z.record(z.string(), z.string()),
        /** What it is meant to do with a mention. Checks of anything else are Not applicable. */
        does: z.array(z.enum(RUNTIME_STEPS)),
        /** False for a Canopy release that applies no cooldowns to an agent's inbox. */
        inboxCooldowns: z.boolean(),
        /** How many copies compete for one claim. */
        agents: z.int().check(z.gte(2, 'It must be from 2 to 50.'), z.lte(50, 'It must be from 2 to 50.')),
        /** Seconds from a mention to the runtime's first act on it. */
        wakeWithin: seconds,
      }),
    ),
  }),
);

export type CanopyConfig = z.output<typeof canopy>;
