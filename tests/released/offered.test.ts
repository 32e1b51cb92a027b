// What the first release, commit f0029de, offered. examples/ and check-ids.txt are its own, and are never edited.
import fs from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { SUBCOMMANDS } from '../../harness/cli/subcommands.ts';
import { LAYERS } from '../../suites/layers.ts';
import { fromClone, MY_AGENT } from '../package/examples.ts';
import { exportsOf } from '../package/exports.ts';
import { runCanary } from '../support/run-canary.ts';

const read = (path) => fs.readFileSync(join(import.meta.dirname, path), 'utf8');

test.for([
  ['index.ts', 'canary defineAdapter defineCanary defineGateway everyChange'],
  ['test.ts', 'expect test'],
  ['canopy.ts', 'FakeCanopy NODE_FAULTS SETUP_FAULTS sampleNode sourceOf'],
  ['discord.ts', 'FakeDiscord buttonsOf menusOf substitute'],
  [
    'openclaw.ts',
    'Drift GATEWAY_FAULTS GatewayClient OPENAI_COMPAT Refusal Silence createOpenclawBackend startFakeGateway',
  ],
])('%s keeps its exports', async ([entry, names]) => {
  expect(await exportsOf(entry)).toEqual(expect.arrayContaining(names.split(' ')));
});

test.for([
  ['init', '--agent --env'],
  ['preview', '--variant --run --skip-required --timeout --interval'],
  ['login', '--command'],
  ['interactive', '--mode'],
  ['doctor', '--runtime --timeout --json --simulate --live --scripted --report --require'],
  ['probe', '--runtime --timeout --json --simulate'],
  ['test', '--runtime --timeout --json --simulate --live --scripted'],
  [
    'shadow-selftest',
    '--base-url --api-key --api-key-file --agent-id --config --data-dir --polls --poll-interval --heartbeat-fallback --request-timeout --event-limit --inbox-limit --min-validation-level --allow-writes --test-channel --fake --fault',
  ],
  ['comment', '--pr --branch --repo --link --app --refresh --dry-run'],
  ['rollout', '--image --context --namespace --deployment --container --yes --records --timeout --watch'],
  ['rollback', '--context --namespace --deployment --container --yes --records --timeout --watch'],
  ['merge', '--out --expect'],
  ['clean', '--dry-run --keep-logins --only'],
])('%s keeps its flags', async ([name, flags]) => {
  const command = new Command(name);
  (await SUBCOMMANDS[name].load()).define(command);
  expect(command.options.map(({ long }) => long)).toEqual(expect.arrayContaining(flags.split(' ')));
});

test('every check keeps its id', () => {
  const ids = LAYERS.flatMap(({ checks }) => Object.keys(checks));
  expect(
    read('check-ids.txt')
      .trim()
      .split('\n')
      .filter((id) => !ids.includes(id)),
  ).toEqual([]);
});

test('the example suites, adapter and config give the same results', async () => {
  const names = ['canary.config.ts', 'canary/my-agent.ts', 'canary/rules.canary.ts', 'canary/services.canary.ts'];
  const run = await runCanary({
    command: ['run', '--project', 'rules', '--project', 'services'],
    files: {
      ...Object.fromEntries(names.map((name) => [name, read(`examples/${name}`)])),
      'vitest.config.ts': fromClone(read('examples/vitest.config.ts')),
      'node_modules/.bin/my-agent': MY_AGENT,
    },
  });

  expect(run.exitCode, run.output).toBe(0);
  const results = run.report.targets.map(({ checks }) =>
    checks.filter(({ layer }) => ['rules', 'services'].includes(layer)).map(({ result }) => result),
  );
  expect(results, run.output).toEqual([
    ['pass', 'pass', 'pass', 'not-applicable', 'pass'],
    ['pass', 'pass', 'pass', 'pass', 'pass'],
  ]);
});

test("the example beside a user's projects runs both theirs and ours", async () => {
  const run = await runCanary({
    command: ['run', '--project', 'unit', '--project', 'acp', '-t', 'theirs|turn.reply$'],
    env: { CANARY_AGENT: 'control' },
    files: {
      'vitest.config.ts': fromClone(read('examples/beside/vitest.config.ts')),
      'src/a.test.ts': "import { test } from 'vitest';\ntest('theirs', () => {});",
    },
  });

  expect(run.output).toMatch(/Tests +2 passed/);
  expect(run.check('turn.reply').result).toBe('pass');
});
