// `agent-canary/vitest`. It is the first file that a run loads, and is outside dist/ so that it can say when that is missing.
import { isBuilt, isClone, NOT_BUILT } from './copy.js';

export async function canary(options) {
  if (isBuilt) return (await import('../dist/index.js')).canary(options);
  const message = isClone ? "In a clone, import `canary` from the clone's index.ts, by its path." : NOT_BUILT;
  throw Object.assign(new Error(message), { stack: `agent-canary: ${message}` });
}
