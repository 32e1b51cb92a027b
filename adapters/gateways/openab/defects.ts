import type { KnownFailure } from '../../../harness/config/target.ts';

const settingsLost = {
  reason: 'OpenAB sets `default_config_options` after `session/new`, and not after `session/load`.',
  versions: '>=0.9.0',
};

const fixed: KnownFailure[] = [
  {
    check: 'thread.agent-crash',
    symptom: /shows no error, but "(CANARY-PARTIAL-\w+|_\(no response\)_)"/,
    reason: "When the agent's output closes during a turn, OpenAB posts what it has so far as the whole answer.",
    versions: '<0.9.0',
    version: '0.8.3',
  },
  {
    check: 'failure.exit',
    symptom: /^When the agent (exits|is killed) .*, the thread does not show an error/,
    reason: "When the agent's output closes during a turn, OpenAB posts what it has so far as the whole answer.",
    versions: '<0.9.0',
    version: '0.8.3',
  },
  {
    check: 'restart.killed',
    symptom: 'after SIGKILL went to a new session',
    reason: "OpenAB saves a running session's id only when it suspends the session or shuts down cleanly.",
    versions: '<0.8.4',
    version: '0.8.3',
  },
];

/** No release has been seen without these. */
const open: KnownFailure[] = [
  { check: 'restart.settings', symptom: /^After .*, (the model request named|a write|the mode was) /, ...settingsLost },
  { check: 'resume.settings', symptom: /^After .*, the (model|mode) was /, ...settingsLost },
  {
    check: 'tools.shown',
    symptom: /^A call that was reported as completed from the start should be one line with ✅, and is \["🔧/,
    reason: 'OpenAB does not read the `status` of a `tool_call`, so a call that never gets an update stays running.',
  },
  {
    check: 'models.grouped',
    symptom: 'No model options available',
    reason: 'OpenAB drops all config options when the choices of one are in groups.',
  },
  {
    check: 'models.mid-turn',
    symptom: 'The application did not respond',
    reason: "OpenAB's `/models` waits for the lock that the running turn holds.",
  },
  {
    check: 'agent.string-ids',
    symptom: 'got no answer',
    reason: 'OpenAB drops a message whose id is not a number.',
  },
  {
    check: 'agent.unknown-request',
    symptom: 'got no answer',
    reason: 'OpenAB answers no request but `session/request_permission`.',
  },
  {
    check: 'failure.error-data',
    symptom: /^When the reason is in (`data\.details`|`data` as a string), the thread does not show/,
    reason: "Of an error's `data`, OpenAB shows only `message`.",
  },
  {
    check: 'failure.stop-reason',
    symptom: 'the thread does not show a notice',
    reason: 'OpenAB posts an answer that was cut off or refused as if it were whole.',
  },
  {
    check: 'reply.everyone',
    symptom: /in (the later part of a long answer|an answer that also mentions a user)\.$/,
    reason: "OpenAB sends no `allowed_mentions`, so an agent's @everyone in a new message pings the server.",
  },
  {
    check: 'attachment.alone',
    symptom: /never reached the agent|name: Must be between 1 and 100/,
    reason: 'OpenAB names a thread after the text of the mention, and Discord refuses an empty name.',
  },
  {
    check: 'reset.other-user',
    symptom: "a stranger's reset went to a new session",
    reason: 'OpenAB does not apply `allowed_users` to `/reset`.',
  },
  {
    check: 'bots.involvement',
    symptom: 'has no part in reached the agent',
    reason:
      'With `allow_bot_messages = "mentions"`, any bot can call OpenAB into a thread, though its manual says not.',
  },
];

export const knownFailures: KnownFailure[] = [...fixed, ...open.map((entry) => ({ ...entry, version: '0.9.0' }))];
