import { test } from 'vitest';
import { bridged, runLayer } from './run-layer.ts';

test.concurrent.for([
  { fault: 'bridge-cancel-ignored', sent: false, advice: /log shows no `session\/cancel`\. Send one/ },
  { fault: 'cancel.stops-work', sent: true, advice: /^The gateway sent `session\/cancel`, so look at the agent/ },
])(
  'with $fault, thread.cancel cites what happened and advises the side at fault',
  async ({ fault, sent, advice }, { expect }) => {
    const run = await runLayer({
      config: bridged({ faults: [fault], timeouts: { grace: 2000 } }),
      args: ['-t', 'thread.cancel'],
    });
    const check = run.check('thread.cancel');
    expect(check.result, run.why).toBe('fail');
    expect(check.advice).toMatch(advice);
    expect(check.reason).toContain('The agent never answered session/prompt.');
    expect(check.evidence.filter(({ line }) => line).map(({ text }) => text)).toEqual([
      '/cancel',
      ...(sent ? [expect.stringContaining('"method":"session/cancel"')] : []),
      expect.stringMatching(/held open$/),
      'still open: the prompt and the model request',
      expect.stringContaining('"method":"session/prompt"'),
    ]);
  },
);
