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
  // The symptoms name the release, so that the same defect in a later one still blocks.
  knownFailures: [
    {
      check: 'file-in.pdf',
      symptom: /Gateway 2026\.4\.22 acknowledged the PDF, but the model's request has no trace/,
      reason: 'It drops any attachment that is not an image, and says so only in its log',
      version: '2026.4.22',
    },
    {
      check: 'failure.provider-error',
      symptom: 'Gateway 2026.4.22 sent no ending',
      reason: 'After HTTP 400 from the provider, it sends no terminal event',
      version: '2026.4.22',
    },
  ],
});
