// The doctor's probe of all runtimes, against their own `--version` commands run side by side.
// Usage, with the four CLIs on PATH: scripts/offline npx tsx bench/doctor.ts
import { join } from 'node:path';
import { execa } from 'execa';
import { ALL_RUNTIMES } from '../adapters/doctor/runtimes.ts';
import { discover } from '../harness/layers/doctor/discover.ts';
import { type Contender, holdTo, medians, ROOT } from './measure.ts';

const commands = await Promise.all(
  ALL_RUNTIMES.map(async (adapter) => {
    const found = await discover(adapter, { root: ROOT, env: process.env });
    if ('status' in found) throw new Error(`${found.diagnostic} Run scripts/install-agents, and add them to PATH.`);
    return [...found.command, '--version'];
  }),
);

function sideBySide(...lines: string[][]): Contender {
  return async () => {
    const start = performance.now();
    await Promise.all(lines.map(([program = '', ...args]) => execa(program, args, { stdin: 'ignore' })));
    return (performance.now() - start) / 1000;
  };
}

const seconds = await medians({
  "Node's start-up": sideBySide([process.execPath, '-e', '']),
  'four --version commands': sideBySide(...commands),
  'the probe': sideBySide([process.execPath, join(ROOT, 'bin/agent-canary.js'), 'doctor']),
});
const probe = seconds['the probe'] - seconds["Node's start-up"];
holdTo("Less Node's start-up, the probe takes", probe / seconds['four --version commands'], 1.3);
