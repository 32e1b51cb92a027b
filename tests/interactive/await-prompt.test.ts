import { afterAll, beforeAll, describe, test } from 'vitest';
import type { InteractiveCli } from '../../harness/config/interactive-cli.ts';
import { awaitPrompt } from '../../harness/layers/interactive/await-prompt.ts';
import { choose } from '../../harness/layers/interactive/menu.ts';
import { cancelKeysOn } from '../../harness/layers/interactive/screen-words.ts';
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
  };
  const menu = (title, entries, at, line, then) => {
    const show = () => draw([title, ...entries.map((entry, index) => line(entry, index + 1, index === at))].join('\\r\\n'));
    show();
    onKeys((keys) => {
      if (keys === '\\r') return then(entries[at]);
      at = Math.max(0, Math.min(entries.length - 1, at + (keys === '\\x1b[B') - (keys === '\\x1b[A')));
      show();
    });
  };
  const pointer = (entry, number, isAt) => (isAt ? '❯ ' : '  ') + entry;
  const radio = (entry, number, isAt) => '┃ ' + number + (isAt ? ' (●) ' : ' (○) ') + entry;`;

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
    [
      'after a question about trust, where No comes first',
      `menu('Do you trust the files in this folder?', ['No, exit', 'Yes'], 0, pointer, (entry) => entry === 'Yes' && prompt())`,
    ],
    ['after a blank screen', `setTimeout(prompt, ${SLOW_MS})`],
    ['after a banner, while the terminal echoes', `draw('Starting'); setTimeout(prompt, ${SLOW_MS})`],
    ['after a banner that takes no keys', `draw('Starting'); onKeys(() => {}); setTimeout(prompt, ${SLOW_MS})`],
    [
      'that shows the first keys only after later ones, as on a busy machine',
      `draw('prompt: ');
       onKeys((keys) => (keys.includes('\\x1b[B') ? (draw('prompt: zzz'), setTimeout(prompt, 500)) : undefined))`,
    ],
    [
      'after a spinner that turns only now and then, as on a busy machine',
      `draw('- Starting');
       onKeys((keys) => {
         draw(keys === '\\x1b[B' ? '+ Starting' : '- Starting');
         if (keys === '\\x1b[B') setTimeout(prompt, 2000);
       })`,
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

describe.concurrent('a menu is answered for this one action', () => {
  const ENTRIES = ["Yes, and don't ask again", 'Allow all edits', 'Yes', 'Never allow', 'No, reject'];
  test.for([
    ['allow', 'radio', 0, ENTRIES, 'Yes'],
    ['deny', 'radio', 0, ENTRIES, 'No, reject'],
    ['allow', 'pointer', 4, ENTRIES, 'Yes'],
    ['allow', 'pointer', 0, ['Allow always', 'No'], undefined],
  ] as const)('%s, by a %s at %i', async ([answer, line, at, entries, chosen], { expect }) => {
    const terminal = await open(
      `menu('Allow?', ${JSON.stringify(entries)}, ${at}, ${line}, (entry) => draw('chose ' + entry))`,
    );
    await terminal.until((screen) => screen.includes('No'), LIMITS.limitMs);
    expect(await choose(terminal, answer)).toBe(chosen);
    if (chosen) await terminal.until((screen) => screen.startsWith('chose'), LIMITS.limitMs);
    expect(/^chose (.*)/.exec(terminal.screen)?.[1]).toBe(chosen);
  });
});

test.for([
  ['Shift+Tab:mode │ Ctrl+c:cancel │ Esc:scrollback', ['\x03']],
  ['escape interrupt · ctrl+c/ctrl+d clear/exit', ['\x1b']],
  ['esc again to interrupt', ['\x1b', '\x1b']],
  ['Working esc esc interrupt', ['\x1b', '\x1b']],
  ['Esc to exit', undefined],
] as const)('the keys that cancel are read from "%s"', ([screen, keys], { expect }) => {
  expect(cancelKeysOn(screen)).toEqual(keys);
});
