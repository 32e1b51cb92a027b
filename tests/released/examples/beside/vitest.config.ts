import { canary } from 'agent-canary/vitest';

export default canary({
  // What the file exported before.
  beside: { test: { projects: [{ test: { name: 'unit', include: ['src/**/*.test.ts'] } }] } },
});
