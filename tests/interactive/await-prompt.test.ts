import { afterAll, beforeAll, describe, test } from 'vitest';
import type { InteractiveCli } from '../../harness/config/interactive-cli.ts';
import { awaitPrompt } from '../../harness/layers/interactive/await-prompt.ts';
import { Terminal } from '../../harness/layers/interactive/terminal/terminal.ts';
import { ProcessRuntime } from '../../harness/runtime/process/process-runtime.ts';
import { useTestBed } from '../support/test-bed.ts';

/** Longer than a test may take, so that only an early answer passes. */
const LIMITS = { limitMs: 3_600_000, graceMs: 500 };
const STALE: InteractiveCli = { ready: /\? for shortcuts/ };
/** Several times the grace, and the stillness that counts as rest. */
const SLOW_MS = 5000;
const HELPERS = `
  const draw = (text) => process.stdout.write('\\x1b[2J\\x1b[H' + text);
  const onKeys = (listener) => process.stdin.setRawMode(true).setEncoding('utf8').removeAllListeners('data').on('data', listener);
  const prompt = () => {
    let typed = '';
    draw('prompt: ');
    onKeys((keys) => {
      for (const key of keys.replace(/\\x1b\\[./g, '')) typed = key === '\\x7f' ? typed.slice(0, -1) : typed + key;
      draw('prompt: ' + typed);
    });
  };`;

const bed = useTestBed();
let runtime: ProcessRuntime;
beforeAll(async () => {
  runtime = await ProcessRuntime.start({ scratch: (await bed.run()).scratch, model: 'scripted', label: 'test' });
});
afterAll(() => runtime.close());

async function open(script: string): Promise<Terminal> {
  const command = [process.execPath, '-e', HELPERS + script];
  return Terminal.open(await runtime.open('cli'), command, { columns: 60, rows: 10 });
}

describe.concurrent('a prompt that fits no pattern is found, and left empty', () => {
  test.for([
    ['at once', 'prompt()'],
    ['after a blank screen', `setTimeout(prompt, ${SLOW_MS})`],
    ['after a banner, while the terminal echoes', `draw('Starting'); setTimeout(prompt, ${SLOW_MS})`],
    ['after a banner that takes no keys', `draw('Starting'); onKeys(() => {}); setTimeout(prompt, ${SLOW_MS})`],
    [
      'that shows the first keys only after later ones, as on a busy machine',
      `draw('prompt: ');
       onKeys((keys) => (keys.includes('\\x1b[B') ? (draw('prompt: zzz'), setTimeout(prompt, 500)) : undefined))`,
    ],
    [
      'below a clock',
      "prompt(); setInterval(() => process.stdout.write('\\x1b7\\x1b[1;40H' + Date.now() + '\\x1b8'), 50)",
    ],
  ])('%s', async ([, script = ''], { expect }) => {
    const terminal = await open(script);
    await awaitPrompt(terminal, STALE, LIMITS);
    expect(terminal.screen).toMatch(/^prompt:[ \d]*$/);
  });
});

describe.concurrent('a screen that waits for something else is Not verified long before the limit', () => {
  test.for([
    ['a login page', "draw('Sign in with your browser'); onKeys(() => {})", 'it asks something'],
    ['a question that reads a line', "draw('Trust this folder? (y/n) '); process.stdin.resume()", 'it asks something'],
    ['a page that any key closes', "draw('Press any key to continue'); onKeys(() => process.exit(1))", 'and exited'],
    [
      'a first run that needs the network',
      "draw('Failed to connect to api.example.com'); process.exitCode = 1",
      'wanted the network',
    ],
    [
      'a menu in unknown words',
      "draw('* hell\\r\\n  dunkel'); onKeys((keys) => draw(keys === '\\x1b[B' ? '  hell\\r\\n* dunkel' : '* hell\\r\\n  dunkel'))",
      'it shows a menu',
    ],
  ])('%s', async ([, script = '', reason = ''], { expect }) => {
    const limits = reason === 'and exited' ? { ...LIMITS, graceMs: LIMITS.limitMs } : LIMITS;
    await expect(awaitPrompt(await open(script), STALE, limits)).rejects.toMatchObject({
      verdict: { result: 'not-verified', reason: expect.stringContaining(reason) },
    });
  });
});
