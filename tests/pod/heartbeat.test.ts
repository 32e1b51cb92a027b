import { writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { onSilence } from '../../harness/runtime/pod/relay/heartbeat.mjs';
import { makeFolder } from '../support/run-canary.ts';

test.for([
  { beating: 'only the engine', minutes: 59, reason: undefined },
  { beating: 'only the engine', minutes: 61, reason: 'the canary was silent for an hour' },
  { beating: 'only the canary', minutes: 61, reason: undefined },
  { beating: 'nobody', minutes: 1.25, reason: 'the canary and the engine were silent for a minute' },
])(
  'with $beating beating for $minutes minutes, the reason to end the pod is $reason',
  ({ beating, minutes, reason }) => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const file = `${makeFolder()}/beat`;
    const canary = new Readable({ read() {} });
    const reasons: string[] = [];
    onSilence(canary, file, (given) => reasons.push(given));
    for (let seconds = 0; seconds < minutes * 60; seconds += 15) {
      if (beating === 'only the engine') writeFileSync(file, '');
      if (beating === 'only the canary') canary.emit('data', 'beat');
      vi.advanceTimersByTime(15_000);
    }
    expect(reasons[0]).toBe(reason);
  },
);
