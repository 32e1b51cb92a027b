import { Readable } from 'node:stream';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { lastScreen } from '../../harness/layers/interactive/terminal/last-screen.ts';
import { paintRows } from '../../harness/layers/interactive/terminal/paint.ts';
import { Terminal } from '../../harness/layers/interactive/terminal/terminal.ts';
import { ProcessRuntime } from '../../harness/runtime/process/process-runtime.ts';
import { CONTROL_IMAGE, needsTestBed, useTestBed } from '../support/test-bed.ts';

const LIMIT = 120_000;
const bed = useTestBed();
const HOMES = {
  process: async () => ProcessRuntime.start({ scratch: (await bed.run()).scratch, model: 'scripted', label: 'test' }),
  pod: () => bed.startPod(CONTROL_IMAGE),
};

describe.for(Object.keys(HOMES))('a terminal in a %s', (home) => {
  let runtime;
  afterAll(async () => (await runtime)?.close());

  async function open(context, script, options = {}) {
    if (home === 'pod') needsTestBed(context);
    runtime ??= HOMES[home]();
    const environment = await (await runtime).open('terminal');
    const command = typeof script === 'string' ? ['sh', '-c', script] : script;
    const terminal = await Terminal.open(environment, command, { columns: 40, rows: 10, ...options });
    const shows = async (text) =>
      expect(await terminal.until(() => terminal.shows(text), LIMIT), terminal.text).toBe('seen');
    return { environment, terminal, shows, ended: () => terminal.until(() => false, LIMIT) };
  }

  test('is a real one, of a size that can change, and takes keys', async (context) => {
    const script = 'echo "$TERM $GIVEN"; stty size; read -r line; stty size; echo "got $line"; exit 3';
    const { terminal, shows, ended } = await open(context, script, { env: { GIVEN: 'yes' } });
    await shows('10 40');
    await terminal.resize({ columns: 50, rows: 12 });
    terminal.press('答え\r');
    expect(await ended()).toBe('exited');
    expect(terminal.screen).toBe('xterm-256color yes\n10 40\n答え\n12 50\ngot 答え');
    expect(terminal.exit).toEqual({ code: 3, signal: null });
  });

  test('shows what is left on the screen, not what was written', async (context) => {
    const { terminal, ended } = await open(
      context,
      String.raw`printf 'Allow?\r\033[2K\033[31mdone\033[0m\033]0;title\007'`,
    );
    await ended();
    expect(terminal.screen).toBe('done');
    expect(paintRows(terminal.emulator)[0]).toBe(`\x1b[0;38;5;1mdone\x1b[0m${' '.repeat(36)}\x1b[0m`);
  });

  test('loses nothing that a command writes as it exits', async (context) => {
    const { terminal, ended } = await open(context, 'seq 20000; printf "%050d" 7');
    await ended();
    expect(terminal.screen.split('\n').slice(-2)).toEqual(['20000', `${'0'.repeat(49)}7`]);
  });

  test('gives a missing command the exit code 127', async (context) => {
    const { terminal, ended } = await open(context, ['no-such-program']);
    await ended();
    expect(terminal.exit.code).toBe(127);
    expect(terminal.shows('no-such-program')).toBe(true);
  });

  test('ends with its environment, also a child that ignores the hangup', async (context) => {
    const { environment, shows } = await open(context, 'trap "" HUP; setsid sleep 987 & echo started; wait');
    await shows('started');
    expect((await environment.processes()).some(({ command }) => command.includes('sleep 987'))).toBe(true);
    await environment.endProcesses('kill');
    expect(await environment.processes()).toEqual([]);
  });
});

test('the exit is known only once all output is drawn, however long drawing takes', async () => {
  const lines = Array.from({ length: 5000 }, (_, index) => Buffer.from(`${index + 1}\r\n`));
  const process = { stdout: Readable.from(lines), stderr: Readable.from([]), exited: Promise.resolve({ code: 0 }) };
  const terminal = await Terminal.open({ spawnTerminal: async () => process }, [], { columns: 40, rows: 10 });
  expect(await terminal.until(() => false, LIMIT)).toBe('exited');
  expect(terminal.screen).toMatch(/5000$/);
});

test('a secret is redacted wherever a CLI wraps it', () => {
  const secret = 'q7Zp4mXw9Lk2Vb8Rt5Yc3Hn6';
  const redactor = new Redactor();
  redactor.add(secret);
  const frames = fc.constantFrom(['', ''], ['  ', ''], ['| ', ' |'], ['│ ', '   │'], ['  ┃  ', '']);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: secret.length - 1 }), frames, fc.nat(40), (cut, [left, right], after) => {
      const lines = [`${left}key: ${secret.slice(0, cut)}${right}`, `${left}${secret.slice(cut)}${right}`];
      const screen = lastScreen([...lines, ...Array(after).fill('...')].join('\n'), redactor);
      expect(screen.replace(/key|\[redacted\]/gi, '')).not.toMatch(/\w/);
    }),
    { seed: 4, numRuns: 200 },
  );
});
