import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'openclaw',
  speaks: ['openclaw'],
  command: ['openclaw'],
  // The published image runs `node openclaw.mjs gateway`.
  program: 'openclaw.mjs',
  install: 'npm install --global openclaw',
  credentials: { env: ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'GEMINI_API_KEY', 'OPENROUTER_API_KEY'] },
  // On a busy machine it has taken two minutes to start, and a minute for a turn.
  timeouts: { startup: 300_000, control: 120_000, turn: 300_000, grace: 60_000 },
  knownFailures: [
    {
      check: 'events.one-ending',
      symptom:
        /^A run with (a provider error|an empty reply) went on after its terminal event: (error|aborted), then error\.$/,
      reason: 'It follows the ending of a failed run with an error',
      versions: '>=2026.7.1',
    },
    {
      check: 'events.seq-rises',
      symptom: /^In a run with (a provider error|an empty reply), `seq` went back at a second terminal event/,
      reason: 'The second ending of a failed run counts from 1 again',
      versions: '>=2026.7.1',
    },
    {
      check: 'events.aborted-by-cancel',
      symptom: 'a run with an empty reply, and it ended as aborted (stop)',
      reason: 'It reports an empty reply as aborted',
      versions: '>=2026.7.1',
    },
    {
      check: 'events.every-text',
      symptom: 'The text before a tool call is in no `session.message`, though `chat.history` has it',
      reason: 'It leaves the text before a tool call out of session.message',
      versions: '>=2026.9.6',
    },
    {
      check: 'file-in.pdf',
      symptom: "the model's request has no trace",
      reason: 'It drops any attachment that is not an image, and says so only in its log',
      versions: '2026.4.22',
    },
    {
      check: 'failure.provider-error',
      symptom: 'sent no ending',
      reason: 'After HTTP 400 from the provider, it sends no terminal event',
      versions: '2026.4.22',
    },
    {
      check: 'events.one-ending',
      symptom: 'A run with a provider error had no terminal event',
      reason: 'After HTTP 400 from the provider, it sends no terminal event',
      versions: '2026.4.22',
    },
  ],
});
