// The test is the person: it reads the subcommand's screen through a terminal, and presses the keys.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { pollUntil } from '../../harness/base/wait.ts';
import { mismatch, readRecord, subjectOf } from '../../harness/layers/interactive/record.ts';
import { NEXT, QUIT } from '../../harness/layers/interactive/terminal/operator-console.ts';
import { Terminal } from '../../harness/layers/interactive/terminal/terminal.ts';
import { ProcessRuntime } from '../../harness/runtime/process/process-runtime.ts';
import { makeFolder, makeProject, REPO } from '../support/run-canary.ts';
import { CLI, runCli } from '../support/run-cli.ts';
import { CONTROL_IMAGE, needsTestBed, useTestBed } from '../support/test-bed.ts';
import { runInteractive } from './run.ts';

const LIMIT = 200_000;
const bed = useTestBed();
let runtime;
afterAll(async () => (await runtime)?.close());

async function sitDown({ cwd = REPO, env = {}, args = [] } = {}) {
  runtime ??= bed.run().then(({ scratch }) => ProcessRuntime.start({ scratch, model: 'live', label: 'person' }));
  const environment = await (await runtime).open('person');
  const out = join(makeFolder(), 'out');
  const terminal = await Terminal.open(environment, [process.execPath, CLI, 'interactive', ...args], {
    cwd,
    env: { CANARY_OUT: out, TMPDIR: process.env.TMPDIR ?? '/tmp', ...env },
    columns: 100,
    rows: 30,
  });
  const on = async (wanted, keys = '') => {
    const sees = (screen) => (typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen));
    expect(await terminal.until(sees, LIMIT), `waiting for ${wanted} on:\n${terminal.screen}`).toBe('seen');
    terminal.press(keys);
  };
  /** One request. `answer` is the key for the dialog, and `cancels` says that it is a task to cancel. */
  const request = async ({ answer, cancels } = {}) => {
    await on(/typed for you[\s\S]*control>$/, NEXT.key);
    await on(/Press Enter to send it[\s\S]*control> .*\n?.*\n?.*\n?.*\)$/, '\r');
    if (answer) await on(/\[y\]es \[n\]o$/, answer);
    if (cancels) await on('CANCEL it now', '\x1b');
    await on(/control>$/, NEXT.key);
    if (answer) await on('What did you answer', answer === 'y' ? 'a' : 'd');
    if (cancels) await on('Did you cancel it?', 'y');
  };
  const leave = async () => {
    await terminal.until(() => false, LIMIT);
    expect(await environment.processes()).toEqual([]);
    return { code: terminal.exit.code, screen: terminal.screen };
  };
  return {
    environment,
    terminal,
    out,
    on,
    request,
    leave,
    file: (name = 'control') => join(out, 'interactive', `${name}.json`),
  };
}

describe.concurrent('agent-canary interactive', () => {
  test('records every step, for the next report on this version and no other', async () => {
    // With no description of the screen, the person's record comes first.
    const cwd = makeProject({
      'canary.config.ts': "export default { targets: { mine: { adapter: './mine.ts' } } };",
      'version.txt': '3.1.0',
      'node_modules/.bin/my-cli': `#!/bin/sh
        [ "$1" = --version ] && exec cat "$(dirname "$0")/../../version.txt"
        grep -q 3.1.0 "$(dirname "$0")/../../version.txt" || exit 1
        exec node '${REPO}/fixtures/control-agent/main.mjs' --chat`,
      'mine.ts': `import control from '${REPO}/adapters/control.ts';
        export default { ...control, name: 'mine', cli: 'my-cli', interactive: undefined };`,
    });
    const { out, on, request, leave, file } = await sitDown({ cwd, args: ['--mode', 'always ask'] });
    await on('Step 1 of 7: Finish a turn');
    await request();
    for (const answer of ['y', 'y', 'y', 'n', 'y']) await request({ answer });
    await request({ cancels: true });
    await request();
    await request({ answer: 'y', cancels: true });
    expect(await leave()).toEqual({ code: 0, screen: expect.stringContaining('Deny, then retry: Worked.') });
    expect(JSON.parse(readFileSync(file('mine'), 'utf8'))).toMatchObject({
      recordVersion: 1,
      subject: { version: '3.1.0', model: 'scripted' },
      command: 'my-cli',
      mode: 'always ask',
      operations: { 'deny-retry': { choices: ['deny', 'allow'], changes: [expect.stringMatching(/^added /)] } },
    });

    const same = await runInteractive({ cwd, env: { CANARY_OUT: out } });
    expect(same.unpassed(), same.reasons()).toEqual({});
    expect(same.check('interactive.deny-retry').reason).toMatch(/^Works in both; a person chose/);
    expect(readFileSync(join(out, 'report.json'), 'utf8')).toContain('(mode: always ask)');

    writeFileSync(join(cwd, 'version.txt'), '3.2.0');
    const next = await runInteractive({ cwd, env: { CANARY_OUT: out } });
    expect(next.check('interactive.person').reason).toContain('its version is "3.1.0", and this run\'s is "3.2.0"');
    expect(next.check('interactive.deny-retry').result).toBe('not-verified');
    expect(JSON.stringify(next.row().sections)).not.toContain('always ask');
  });

  test('judges by effects, keeps what was done before a stop, and turns the check red', async () => {
    const { out, on, request, leave } = await sitDown({
      env: { CANARY_AGENT: 'control', CANARY_FAULT: 'interactive.write:cli' },
    });
    await request();
    await request({ answer: 'n' });
    await request({ answer: 'y' });
    await on('That failed', QUIT.key);
    const { code, screen } = await leave();
    expect(code).toBe(1);
    expect(screen).toContain('List and read a file: Not verified. The answer was deny, where the step needs allow.');
    expect(screen).toContain('Write a file: Failed. The write left no file.');
    expect(screen).toContain('Run a command: Not done.');

    // Passed off as the honest agent's, the record holds a failure that the script does not meet.
    const file = join(out, 'interactive/control.json');
    writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8').replace('interactive.write:cli', 'none')}`);
    const run = await runInteractive({ env: { CANARY_AGENT: 'control', CANARY_OUT: out } });
    expect(run.unpassed(), run.reasons()).toEqual({ person: 'fail' });
    expect(run.check('interactive.person').reason).toMatch(/^Write a file: Fails only in the CLI.*a person chose/);
    expect(run.exitCode).toBe(1);
  });

  test('binds a record from a pod to the image', async (context) => {
    needsTestBed(context);
    const { DOCKER_HOST, CANARY_SIDECAR_IMAGE } = process.env;
    const { on, request, leave, file } = await sitDown({
      env: { DOCKER_HOST, CANARY_SIDECAR_IMAGE, CANARY_IMAGE: CONTROL_IMAGE },
    });
    await request();
    await on('Step 2 of 7', QUIT.key);
    await leave();
    const { id, digest } = await bed.resolve(CONTROL_IMAGE);
    expect(await readRecord(file())).toMatchObject({
      subject: { digest: digest ?? id },
      operations: { turn: { state: 'worked' } },
    });
  });

  test('records nothing when the person stops at once', async () => {
    const { on, leave, file } = await sitDown();
    await on('Step 1 of 7', QUIT.key);
    expect(await leave()).toEqual({ code: 1, screen: expect.stringContaining('Nothing was recorded.') });
    expect(existsSync(file())).toBe(false);
  });

  test('leaves nothing running when it is killed', async () => {
    const { environment, terminal, on } = await sitDown();
    await on(/control>$/);
    const commands = async () => (await environment.processes()).map(({ command }) => command);
    expect(await commands()).toContainEqual(expect.stringContaining('--chat'));
    await terminal.process.signal('SIGKILL');
    expect(await pollUntil(async () => (await commands()).length === 0, LIMIT), String(await commands())).toBe(true);
  });

  test('refuses to run without a terminal', async () => {
    expect(await runCli(['interactive'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('needs a terminal'),
    });
  });
});

describe('a record', () => {
  const security = { options: [], capAdd: [], capDrop: [] };
  const target = (digest) => ({
    commandLine: 'agent',
    model: 'scripted',
    faults: [],
    image: { security, resolved: { id: 'sha256:1', digest, platform: 'linux/amd64' } },
  });

  test('of an image does not count for another digest with the same version', () => {
    const record = { subject: subjectOf(target('sha256:a'), '1.0') };
    expect(mismatch(record, subjectOf(target('sha256:a'), '1.0'))).toBeUndefined();
    expect(mismatch(record, subjectOf(target('sha256:b'), '1.0'))).toContain('its digest is "sha256:a"');
    expect(mismatch(record, subjectOf({ ...target(), image: undefined }, undefined))).toContain('states none');
  });

  test.for([
    ['{', 'cannot be read'],
    ['{ "recordVersion": 2 }', 'has the format 2, and this version reads 1'],
    ['{ "recordVersion": 1, "recordedAt": 5 }', 'is damaged at recordedAt'],
  ])('that holds %s is refused', async ([content, message]) => {
    await expect(readRecord(join(makeFolder({ 'r.json': content }), 'r.json'))).rejects.toThrow(message);
  });
});
