import { expect, test } from 'vitest';
import { FAULTS } from '../../fixtures/control-bridge/faults.mjs';
import { discord } from '../../suites/discord/layer.ts';
import { expectedOf, playFaults } from './fault-runs.ts';
import { PEOPLE_RUNS } from './people-runs.ts';
import { SCRIPTED_RUNS } from './scripted-runs.ts';

// Faults that concern different checks share a run. Each must leave its own finding, and all else must stay green.
// `only` is for a fault that disturbs every later scenario too.
const RUNS = [
  {
    faults: {
      'bridge-extra-thread': { 'mention.one-thread': /started 2 threads/ },
      'bridge-wrong-mode': { 'thread.expected-session': /mode is "full-access", but started directly it has "ask"/ },
      'bridge-inherits-token': { 'token.hidden': /bot token in DISCORD_BOT_TOKEN/ },
      'bridge-too-many-models': {
        'models.menu': /did not respond to \/models.*between 1 and 25/,
        'log.clean': /between 1 and 25/,
      },
      'bridge-cancel-ignored': { 'thread.cancel': /had not ended as cancelled.*still open/s },
      'bridge-hides-error': { 'thread.provider-error': /shows no error.*agent answered session\/prompt with error/ },
      'bridge-repeats-chunks': { 'reply.long': /more than once/ },
      'bridge-any-user': { 'access.other-user': /in the thread reached the agent/ },
      'bridge-new-session': { 'restart.clean': /new session/, 'restart.killed': /new session/ },
      'bridge-logs-error': { 'log.clean': /cache warmer/, 'log.regression': /still shows acp_turn_failed/ },
    },
    otherwise: { 'models.pick': 'not-verified' },
  },
  {
    faults: {
      'bridge-permission-shape': { 'thread.tool': /has no canary-file.*asked the gateway for permission/ },
      'bridge-long-description': {
        'models.menu': /description: Must be 100 or fewer/,
        'log.clean': /Invalid Form Body/,
      },
      'bridge-late-response': { 'thread.after-cancel': /no response/ },
      'bridge-hides-crash': { 'thread.agent-crash': /shows no error, but "CANARY-PARTIAL/ },
      'bridge-splits-character': { 'reply.long': /cut inside a character/ },
      'bridge-any-channel': { 'access.other-channel': /another channel/ },
      'bridge-reconnect-loses': { 'reply.after-reconnect': /during the reconnect did not get its answer/ },
      'bridge-mixes-replies': { 'threads.separate': /posted in the other/ },
      'bridge-saves-on-exit': { 'restart.killed': /new session/ },
      'bridge-bad-request': { 'gateway.requests': /10014: Unknown Emoji/ },
    },
    otherwise: { 'models.pick': 'not-verified' },
  },
  {
    faults: {
      'bridge-pick-ignored': { 'models.pick': /picking "control-large", the model request named "control-small"/ },
      'bridge-permission-fixed-id': { 'thread.tool': /has no canary-file/ },
      'bridge-no-split': {
        'reply.long': /missing or damaged/,
        'gateway.requests': /2000 or fewer/,
        'log.clean': /2000 or fewer/,
      },
      'bridge-drops-rate-limited': { 'reply.rate-limited': /did not get its answer/ },
      'bridge-reconnect-repeats': { 'reply.after-reconnect': /went to the agent 2 times/ },
      'bridge-mixes-sessions': { 'threads.separate': /same session/ },
      'bridge-ignores-sigterm': { 'gateway.stops': /still running/ },
      'bridge-logs-token': { 'log.clean': /holds the bot token/ },
    },
  },
  {
    only: ['gateway.ready', 'mention.one-thread', 'mention.one-reply', 'thread.remembers', 'token.hidden'],
    faults: {
      'bridge-double-reply': { 'mention.one-reply': /answered 2 times/ },
      'bridge-forgets': { 'thread.remembers': /new session/ },
    },
  },
  {
    only: ['gateway.ready', 'reply.long'],
    faults: { 'bridge-bad-token': { 'gateway.ready': /exited \(code 1\) before it was ready/ } },
    otherwise: { 'reply.long': 'not-verified' },
  },
];
/** These turn nothing red, and layer.test.ts has them. */
const HARMLESS = ['bridge-paged-models', 'bridge-unknown-route'];

const ON_THE_MAIN_GATEWAY = [...new Set(RUNS.flatMap(({ faults }) => expectedOf(faults).map(([id]) => id)))];

const ALL = [
  ...RUNS.map((run) => ({
    ...run,
    only: run.only ?? ON_THE_MAIN_GATEWAY,
    gateway: { regression: 'acp_turn_failed' },
  })),
  ...SCRIPTED_RUNS,
  ...PEOPLE_RUNS,
];

test('every fault is played, and every check has one', () => {
  const played = new Set([...ALL.flatMap(({ faults }) => Object.keys(faults)), ...HARMLESS]);
  expect([...played].sort()).toEqual(Object.keys(FAULTS).sort());
  const red = new Set(ALL.flatMap(({ faults }) => expectedOf(faults).map(([id]) => id)));
  expect([...red].sort()).toEqual(Object.keys(discord.checks).sort());
});

for (const run of ALL) playFaults(run);
