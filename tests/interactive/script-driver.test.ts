// The script against a CLI of a few lines, with no model and no run around it.
import { afterAll, beforeAll, describe, test } from 'vitest';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { neverAsks } from '../../harness/layers/interactive/mode.ts';
import { OPERATIONS } from '../../harness/layers/interactive/operations.ts';
import { ScriptDriver } from '../../harness/layers/interactive/script-driver.ts';
import { Terminal } from '../../harness/layers/interactive/terminal/terminal.ts';
import { ProcessRuntime } from '../../harness/runtime/process/process-runtime.ts';
import { useTestBed } from '../support/test-bed.ts';

const timeouts = { startup: 60_000, turn: 60_000, control: 60_000, grace: 10_000 };
const target = { timeouts, isolation: {}, modes: {} };
const REQUEST = { prompt: 'Count CANARY-1', trigger: 'CANARY-1', expected: 'never', cancelWhen: async () => true };

/** At work, it shows the first of `statuses`, and the next at each `key`. With `trust`, it asks that at the request. */
const cliWith = ({ statuses, key = '\x1b', trust = false }) => `
  const statuses = ${JSON.stringify(statuses)};
  const draw = (text) => process.stdout.write('\\x1b[2J\\x1b[H' + text);
  let [typed, state, trust] = ['', 'prompt', ${trust}];
  draw('prompt: ');
  process.stdin.setRawMode(true).setEncoding('utf8').on('data', (keys) => {
    if (state === 'work') return keys === ${JSON.stringify(key)} && draw(statuses.shift());
    if (state === 'trust') return keys === '\\r' && ((state = 'prompt'), draw('prompt: '));
    if (trust && keys.includes('Count'))
      return ([state, trust] = ['trust', false]), draw('Do you trust this folder?\\r\\n> Yes\\r\\n  No');
    if (keys === '\\r' && typed) return (state = 'work'), draw(statuses.shift());
    for (const each of keys.replace(/\\x1b\\[./g, '')) typed = each === '\\x7f' ? typed.slice(0, -1) : typed + each;
    draw('prompt: ' + typed);
  });`;

const bed = useTestBed();
let runtime: ProcessRuntime;
beforeAll(async () => {
  runtime = await ProcessRuntime.start({ scratch: (await bed.run()).scratch, model: 'scripted', label: 'test' });
});
afterAll(() => runtime.close());

async function cancelIn(manners) {
  const command = [process.execPath, '-e', cliWith(manners)];
  const terminal = await Terminal.open(await runtime.open('cli'), command, { columns: 60, rows: 10 });
  const context = {
    target,
    adapter: { interactive: { ready: /^prompt:/ } },
    notes: { changes: [] },
    transcript: { add() {}, quote() {} },
    redactor: new Redactor(),
  };
  const driver = new ScriptDriver(context, { prepared: {}, open: async () => terminal });
  await driver.send(REQUEST);
  await terminal.until((screen) => screen === 'Stopped', timeouts.grace);
  return { screen: terminal.screen, doubt: driver.takeDoubt()?.message, changes: context.notes.changes };
}

describe.concurrent('a cancel with no key in the adapter', () => {
  test.for([
    ['uses the one on the screen', { statuses: ['ctrl+c to stop', 'Stopped', 'Quit'], key: '\x03' }, undefined],
    ['repeats it when asked', { statuses: ['esc interrupt', 'esc again to interrupt', 'Stopped', 'Quit'] }, undefined],
    ['is a guess if the screen names none', { statuses: ['Working', 'Stopped', 'Quit'] }, 'names no key'],
    ['is a guess if the second key is not asked for', { statuses: ['esc esc stop', 'Hm', 'Stopped'] }, 'second key'],
  ])('%s', async ([, manners, guess], { expect }) => {
    const { screen, doubt } = await cancelIn(manners);
    expect(screen).toBe('Stopped');
    expect(doubt).toEqual(guess && expect.stringContaining(guess));
  });
});

test.concurrent('a request that a late question about trust swallows is typed again', async ({ expect }) => {
  expect(await cancelIn({ statuses: ['esc to stop', 'Stopped'], trust: true })).toMatchObject({
    screen: 'Stopped',
    changes: [expect.stringContaining('whether to trust')],
  });
});

test.for([
  [{ asks: false }, 'not-applicable'],
  [{}, 'not-verified'],
])('under %j, a write that does not ask leaves deny-retry %s', async ([interactive, result], { expect }) => {
  const denial = OPERATIONS['deny-retry'].perform({
    environment: { paths: { workspace: '/workspace' } },
    neverAsks: neverAsks({ target, adapter: { interactive, modes: { asks: 'default' } } }),
    send: async () => ({ choices: [] }),
  });
  await expect(denial).rejects.toMatchObject({ verdict: { result } });
});
