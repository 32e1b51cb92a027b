import { afterAll, beforeAll, expect, test } from 'vitest';
import { ClientFiles } from '../../harness/acp/client-files.ts';
import { ClientTerminals } from '../../harness/acp/client-terminals.ts';
import { openRuntime } from '../../harness/runtime/open-runtime.ts';
import { makeFolder } from '../support/run-canary.ts';

let runtime;
let environment;
beforeAll(async () => {
  const plan = { id: 'client-services', scratch: { inside: makeFolder(), outside: makeFolder() } };
  runtime = await openRuntime(plan, { model: 'scripted' }, 'acp');
  environment = await runtime.open('client');
});
afterAll(() => runtime.close());

test('writes a file, and reads a range of its lines', async () => {
  const files = new ClientFiles(environment);
  const path = `${environment.paths.workspace}/new/a.txt`;
  await expect(files.read({ path })).rejects.toMatchObject({ code: -32002 });
  await files.write({ path, content: 'one\ntwo\nthree' });
  expect(await files.read({ path })).toEqual({ content: 'one\ntwo\nthree' });
  expect(await files.read({ path, line: 2, limit: 1 })).toEqual({ content: 'two\n' });
});

test('serves no file outside the environment', async () => {
  const files = new ClientFiles(environment);
  const folder = makeFolder({ 'private.txt': 'mine' });
  for (const path of [
    `${folder}/private.txt`,
    `${environment.paths.workspace}${'/..'.repeat(9)}${folder}/private.txt`,
  ]) {
    await expect(files.read({ path })).rejects.toMatchObject({ code: -32602 });
    await expect(files.write({ path, content: 'theirs' })).rejects.toMatchObject({ code: -32602 });
  }
});

test('runs a command in the workspace, and cuts its output between characters', async () => {
  const terminals = new ClientTerminals(environment);
  const run = async (params) => {
    const terminal = await terminals.create(params);
    await terminals.waitForExit(terminal);
    return terminals.output(terminal);
  };
  expect(await run({ command: 'pwd -P; echo $A; exit 4', env: [{ name: 'A', value: 'set' }] })).toEqual({
    output: `${environment.paths.workspace}\nset\n`,
    truncated: false,
    exitStatus: { exitCode: 4, signal: null },
  });
  expect(await run({ command: 'printf', args: ['aé答'], outputByteLimit: 4 })).toMatchObject({
    output: '答',
    truncated: true,
  });
});

test('releasing a terminal ends its command and forgets it', async () => {
  const terminals = new ClientTerminals(environment);
  const terminal = await terminals.create({ command: 'sleep', args: ['600'] });
  const exit = terminals.waitForExit(terminal);
  await terminals.release(terminal);
  expect(await exit).toEqual({ exitCode: null, signal: 'SIGKILL' });
  await expect(terminals.output(terminal)).rejects.toMatchObject({ code: -32002 });
});
