import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { LABELS } from '../../harness/runtime/docker/labels.ts';
import { holdVolumes } from '../../harness/runtime/docker/volumes.ts';
import { eventually } from '../runtime/contract.ts';
import { makeFolder, startCanary } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';
import { CONTROL_IMAGE, docker, labelled, needsTestBed, unique, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
beforeEach(needsTestBed);

/** Starts a canary on an image of its own, by which its pod is found. Its agent hangs until `letGo`, and then runs `then`. */
async function startPodRun(then = 'exit') {
  const mark = `pod-test=${unique()}`;
  const image = await bed.build(`FROM ${CONTROL_IMAGE}\nVOLUME /declared\nLABEL ${mark}`);
  const since = String(Date.now() / 1000);
  const CANARY_COMMAND = `sh -c 'trap "" TERM INT HUP; until [ -e /tmp/go ]; do sleep 0.1; done; ${then}'`;
  const run = startCanary({
    env: { CANARY_IMAGE: image, CANARY_AGENT: 'control', TMPDIR: makeFolder(), CANARY_COMMAND },
    args: ['-t', 'init.responds'],
  });
  const events = execa(
    'docker',
    ['events', '--since', since, '--filter', `label=${mark}`, '--format', '{{.Actor.ID}} {{.Action}}'],
    { reject: false },
  );
  const agentStarted = new Promise((resolve) => {
    createInterface({ input: events.stdout }).on(
      'line',
      (line) => / exec(_start|$)/.test(line) && resolve(line.split(' ')[0]),
    );
  });
  const ended = run.done.then(({ output, check }) => {
    throw new Error(`The agent never started: ${check('init.responds').reason}\n${output}`);
  });
  const container = await Promise.race([agentStarted, ended]).finally(() => events.kill());

  const [{ Config, Mounts }] = JSON.parse(await docker('inspect', container));
  const id = Config.Labels[LABELS.run];
  const declared = Mounts.find(({ Destination }) => Destination === '/declared').Name;
  const left = async () => [
    ...(await labelled(`${LABELS.run}=${id}`)),
    ...(await docker('volume', 'ls', '--quiet', '--filter', `name=${declared}`)).split('\n').filter(Boolean),
  ];
  expect(await left()).toHaveLength(4);
  return { ...run, id, left, letGo: () => docker('exec', '--detach', container, 'touch', '/tmp/go') };
}

test.for([
  ['pass', 'exec control-agent'],
  ['fail', 'exit 1'],
])('nothing is left after a %s', async ([result, then]) => {
  const { done, left, letGo } = await startPodRun(then);
  await letGo();
  const run = await done;
  expect(run.check('init.responds').result, run.output).toBe(result);
  expect(await left()).toEqual([]);
  expect(readFileSync(`${run.out}/report.md`, 'utf8')).toContain('the engine lists no container, volume or network');
});

test.for(['SIGINT', 'SIGKILL'])('nothing is left after %s', async (signal) => {
  const { child, done, left } = await startPodRun();
  child.kill(signal);
  await done;
  await eventually(async () => expect(await left()).toEqual([]));
});

test('clean spares a running canary, and removes what one left whose reaper was killed too', async () => {
  const { child, done, id, left } = await startPodRun();
  const stranger = await docker('volume', 'create', `agent-canary-${id}-not-ours`);
  onTestFinished(() => docker('volume', 'rm', stranger));
  expect((await runCli(['clean', '--only', id])).stdout).toMatch(
    /^(Kept .*, which is in use\n){3}Nothing to remove\.$/,
  );

  const children = await execa('ps', ['-ww', '-o', 'pid=,args=', '--ppid', String(child.pid)]);
  const [, reaper, argument] = /^\s*(\d+) .*reaper\/main\.mjs (.*)$/m.exec(children.stdout);
  const { folders } = JSON.parse(argument);
  onTestFinished(() => execa('rm', ['-rf', ...folders.filter((folder) => folder.includes(id))]));
  process.kill(Number(reaper), 'SIGKILL');
  child.kill('SIGKILL');
  await done;
  // The agent must not go on running, and in live mode spending, until someone cleans up.
  await eventually(async () => expect(await docker('ps', '--quiet', '--filter', `label=${LABELS.run}=${id}`)).toBe(''));

  expect((await runCli(['clean', '--dry-run', '--only', id])).stdout.match(/^Would remove/gm)).toHaveLength(3);
  expect(await left()).toHaveLength(4);
  expect(await runCli(['clean', '--only', id])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^(Removed .*\n?){3}$/),
  });
  expect(await left()).toEqual([]);
  await docker('volume', 'inspect', stranger);
});

test('clean removes a login with a reminder, unless a run holds it or it is to be kept', async () => {
  const volume = await docker('volume', 'create', '--label', `${LABELS.login}=made-up`, `pod-test-${unique()}`);
  onTestFinished(() => docker('volume', 'rm', '--force', volume));
  const clean = async (...options) => (await runCli(['clean', '--only', volume, ...options])).stdout;
  const image = { resolved: await bed.resolve(CONTROL_IMAGE), volumes: { '/home/node': volume } };
  const release = await holdVolumes({ ...(await bed.run()), targets: [{ image }] });
  expect(await clean()).toContain(`Kept volume ${volume}`);
  await release();
  expect(await clean('--keep-logins')).toBe('Nothing to remove.');
  expect(await clean()).toMatch(/^Removed volume .*\nThe login for made-up .* Revoke it/);
  await expect(docker('volume', 'inspect', volume)).rejects.toThrow(/no such volume/i);
});

test('clean with no engine says so', async () => {
  const { exitCode, stderr } = await runCli(['clean'], { env: { DOCKER_HOST: `unix://${makeFolder()}/missing.sock` } });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('No container engine answers')]);
});
