import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { needs } from '../support/needs.ts';
import { runCanary } from '../support/run-canary.ts';

const INSTALLED = join(process.env.AGENT_CANARY_CACHE ?? join(homedir(), '.cache/agent-canary'), 'openclaw');

/** Gives a PATH that has the pinned OpenClaw and its Node, or skips the test. */
export function needsOpenclaw(context) {
  needs(context, existsSync(join(INSTALLED, 'installed.json')), 'OpenClaw: run scripts/install-openclaw');
  return [join(INSTALLED, 'node/bin'), join(INSTALLED, 'node_modules/.bin'), process.env.PATH].join(':');
}

/** Runs the layer on these targets. `idsWith` gives the checks of one of them that have a result. */
export async function runLayer(targets, options = {}) {
  const run = await runCanary({
    command: ['run', '--project', 'openclaw'],
    config: targets && { targets },
    ...options,
  });
  const idsWith = (result, target?) =>
    run.report.targets
      .find(({ name }) => target === undefined || name === target)
      .checks.filter((check) => check.layer === 'openclaw' && check.result === result)
      .map(({ id }) => id)
      .sort();
  return { ...run, idsWith };
}

/** What the pinned release fails, and so the fake too. */
export const KNOWN = ['events.aborted-by-cancel', 'events.every-text', 'events.one-ending', 'events.seq-rises'];
export const RATES = ['compat.one-agent.rate', 'compat.two-agents.rate'];
