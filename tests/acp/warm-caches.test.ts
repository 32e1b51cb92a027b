import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeFolder, REPO, runCanary } from '../support/run-canary.ts';

/** It says what its home holds, fills a cache and a session folder, and goes on as the control agent. */
const AGENT = `#!/bin/sh
echo "found: $(cd && find . -type f -name '*.txt')" >>"$STARTS"
mkdir -p ~/.cache/agent ~/sessions && touch ~/.cache/agent/unpacked.txt ~/sessions/one.txt
exec ${process.execPath} ${join(REPO, 'fixtures/control-agent/main.mjs')}`;

const adapter = (caches) => `import control from '${REPO}/adapters/control.ts';
export default { ...control, name: 'unpacks', caches: ${JSON.stringify(caches)} };`;

test('later homes get the caches of a cold first start and nothing else, and the report says so', async () => {
  const logs = makeFolder();
  const target = (name) => [name, { adapter: `./${name}.ts`, command: './agent', env: { STARTS: join(logs, name) } }];
  const run = await runCanary({
    files: { agent: AGENT, 'warm.ts': adapter(['.cache/agent']), 'moved.ts': adapter(['.cache/elsewhere']) },
    config: { targets: Object.fromEntries(['warm', 'moved'].map(target)) },
    args: ['-t', 'init.version-fallback|init.required-first'],
  });
  expect(run.exitCode, run.output).toBe(0);

  const starts = (name) => fs.readFileSync(join(logs, name), 'utf8').split('\n').slice(-4, -1);
  const warmed = 'found: ./.cache/agent/unpacked.txt';
  expect(starts('warm')).toEqual(['found: ', warmed, warmed]);
  expect(starts('moved')).toEqual(['found: ', 'found: ', 'found: ']);
  expect(run.report.targets.map(({ facts }) => facts.Warmed)).toEqual([
    'Later homes got a copy of .cache/agent from the first',
    'Nothing, because .cache/elsewhere could not be copied from the first home',
  ]);
});
