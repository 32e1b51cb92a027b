import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { makeFolder, REPO, startCanary } from '../support/run-canary.ts';
import { eventually } from './contract.ts';
import { needsLinux, processesNaming, stateOf } from './support.ts';

// Never answers, ignores SIGTERM, and has a child in another session with no environment.
const HUNG_AGENT = `#!/bin/sh
trap '' TERM INT HUP
env -i setsid sleep 300 </dev/null >/dev/null 2>&1 &
echo "$$ $! $HOME" >>"$(dirname "$0")/started"
exec sleep 300
`;

// A layer that never closes its runtime, so that all the cleaning is the reaper's.
const CARELESS_LAYER = {
  'layers.ts': `export const LAYERS = [
    { id: 'acp', title: 'Careless', file: import.meta.dirname + '/careless.test.ts', checks: { answers: 'It answers.' } },
  ];`,
  'careless.test.ts': `
    import { inject, test } from 'vitest';
    import { openRuntime } from '${REPO}/harness/runtime/open-runtime.ts';
    const plan = inject('canary');
    const [target] = plan.targets;
    test('answers', { timeout: target.timeouts.startup }, async () => {
      const environment = await (await openRuntime(plan, target, 'acp')).open('hung');
      await (await environment.spawn(target.command, { env: target.env })).exited;
    });`,
};

const ENDINGS = [
  ['a normal end', undefined],
  ['SIGINT', 'SIGINT'],
  ['SIGKILL', 'SIGKILL'],
];

test.for(ENDINGS)('nothing survives %s of the acp suite while the agent hangs', ([, signal], context) =>
  expectNothingToSurvive(context, signal),
);

test.for(ENDINGS)('nothing survives %s of a layer that leaves a hung agent', ([, signal], context) =>
  expectNothingToSurvive(context, signal, CARELESS_LAYER),
);

async function expectNothingToSurvive(context, signal, files = undefined) {
  needsLinux(context);
  const folder = makeFolder({ agent: HUNG_AGENT, started: '' });
  const temp = makeFolder();
  const agents = () => [...readFileSync(join(folder, 'started'), 'utf8').matchAll(/^(\d+) (\d+) (.+)\n/gm)];
  const run = startCanary({
    files,
    env: {
      CANARY_COMMAND: join(folder, 'agent'),
      CANARY_TIMEOUT: signal ? undefined : '2000',
      TMPDIR: temp,
      NODE_DISABLE_COMPILE_CACHE: '1',
    },
  });
  await eventually(() => expect(agents(), run.output()).not.toEqual([]));
  const [, agent, child, home] = agents()[0];
  const name = basename(dirname(dirname(home)));
  const hasOutside = () => readdirSync('/var/tmp').some((each) => each.startsWith(name));

  if (signal) {
    expect([agent, child].map(stateOf)).toEqual(['alive', 'alive']);
    expect(hasOutside()).toBe(true);
    run.child.kill(signal);
  }
  const { exitCode } = await run.done;
  expect(exitCode).not.toBe(0);
  // A normal end cleans up before it exits.
  if (!signal) expect(readdirSync(temp)).toEqual([]);

  // Vitest, its workers, the reaper and the agents all have this folder in their environment.
  await eventually(() => expect(processesNaming(temp)).toEqual([]));
  expect(agents().flatMap(([, ...pids]) => pids.slice(0, 2).filter((pid) => stateOf(pid) !== 'gone'))).toEqual([]);
  expect(readdirSync(temp)).toEqual([]);
  expect(hasOutside()).toBe(false);
}
