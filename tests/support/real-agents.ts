import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { needs } from './needs.ts';
import { REPO } from './run-canary.ts';

const CACHE = process.env.AGENT_CANARY_CACHE ?? join(homedir(), '.cache/agent-canary');
export const OLD_CODEX = join(CACHE, 'old-codex/node_modules/.bin/codex-acp');

/** Cases that repeat another with a further real agent. They run only with `SWEEP=1`, which keeps CI within its time. */
export const inSweep = (...cases) => (process.env.SWEEP ? cases : []);

export function needsNamespace(context) {
  needs(context, spawnSync(join(REPO, 'scripts/offline'), ['true']).status === 0, 'a network namespace');
}

/**
 * The options with which `runCanary` finds pinned real agents, and gives them no network. `pins` is `agents` for the
 * newest, `openab-agents` for those that OpenAB ships, or `more-agents`.
 */
export function withRealAgents(context, env = {}, pins = 'agents') {
  const bin = join(CACHE, pins, 'node_modules/.bin');
  const install = pins === 'more-agents' ? 'install-more-agents' : `install-agents ${pins}`;
  needs(context, existsSync(bin), `the real agents: run scripts/${install}`);
  needsNamespace(context);
  return { offline: true, env: { PATH: bin + delimiter + process.env.PATH, ...env } };
}
