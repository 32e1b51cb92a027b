import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { REPO, runCanary } from '../support/run-canary.ts';
import { exampleSuites } from './examples.ts';

const CONFIG = `import { canary } from ${JSON.stringify(join(REPO, 'index.ts'))};
export default canary({ suites: [{ id: 'mine', file: 'mine.ts' }] });`;

// A test that is declared with `both` runs on the sound control agent, and again with a fault.
const SUITE = `
import { expect, test } from 'agent-canary/test';

const both = (fault) => test.for([{ is: 'sound', env: {} }, { is: 'faulty', env: { CANARY_FAULT: fault } }]);
const write = (path) => ({ tool: { kind: 'write', path, content: 'A' } });
const image = { type: 'image', mimeType: 'image/png', data: Buffer.from('not really an image').toString('base64') };

both('cancel.pending-permission:runs')('open permission, $is', async ({ env }, { agent, model, workspace }) => {
  await agent.start({ env });
  model.next(write('a.txt'));
  const running = await agent.begin('Write.', { permission: 'hold' });
  expect((await running.waitForPermission()).toolCall.kind).toBe('edit');
  expect(await running.cancel()).toStopWith('cancelled');
  await expect(workspace).not.toHaveFile('a.txt');
});
both('turn.rich-content')('image, $is', async ({ env }, { agent }) => {
  await agent.start({ env });
  await agent.require('image');
  await agent.prompt('Hi.');
  const turn = await agent.prompt('Look.', { blocks: [image] });
  for (const wanted of [image, image.data, Buffer.from(image.data, 'base64'), { mimeType: 'image/png' }]) {
    expect(turn).toHaveToldModel(wanted);
  }
  expect(turn).not.toHaveToldModel({ ...image, data: 'AAAA' });
  expect(turn).not.toHaveToldModel(image.data.slice(0, 4));
});
both('turn.reply')('raw prompt, $is', async ({ env }, { agent, model }) => {
  const { sessionId } = await agent.start({ env });
  const prompt = [{ type: 'text', text: 'Hi.' }];
  model.next({ say: 'A' });
  await agent.request('session/prompt', { sessionId, prompt });
  await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Again.' }] });
  const chunks = agent.updates.filter(({ sessionUpdate }) => sessionUpdate === 'agent_message_chunk');
  expect(chunks.map(({ content }) => content.text).join('')).toBe('ADone.');
  expect(model.requests.at(-1).messages.at(-1).text).toBe('Again.');
});
both('resume.no-replay')('resume, $is', async ({ env }, { agent }) => {
  await agent.start({ env });
  await agent.prompt('Remember the lighthouse.');
  await agent.restart('clean', { restore: 'resume' });
  await expect(agent).not.toHaveSentUpdate('user_message_chunk');
});
both('auth.required-error:wrong-code')('logged out, $is', async ({ env }, { agent }) => {
  await agent.spawn({ env, loggedOut: true });
  await agent.request('initialize', { protocolVersion: 1 }, { id: 'first' });
  expect(agent.messages.map(({ message }) => message.id)).toEqual(['first', 'first']);
  expect((await agent.request('session/new', { cwd: '/', mcpServers: [] })).error.code).toBe(-32000);
});
both('error.survives')('bad input, $is', async ({ env }, { agent }) => {
  await agent.start({ env });
  await agent.notify('_no/such');
  await agent.write('This is not JSON.\\n');
  expect((await agent.request('session/list')).error).toBeUndefined();
});
both('wire.id-echo:string')('written request, $is', async ({ env }, { agent }) => {
  await agent.start({ env });
  await agent.write('{"jsonrpc":"2.0","id":"mine",');
  await agent.write(Buffer.from('"method":"session/list","params":{}}\\n'));
  await expect(agent).toHaveSentMessage({ id: 'mine', result: {} });
  await expect(agent).not.toHaveSentMessage({ method: 'session/list' });
});
both('permission.allow')('named call, $is', async ({ env }, { agent, model, workspace }) => {
  await agent.start({ env });
  model.next({ call: { name: 'write_file', input: { path: 'b.txt', content: 'B' } } });
  await agent.prompt('Write.', { permission: 'allow_always' });
  await expect(workspace).toHaveFile('b.txt', 'B');
});
both('permission.unknown-outcome')('unoffered answer, $is', async ({ env }, { agent, model, workspace }) => {
  await agent.start({ env });
  model.next(write('a.txt'));
  await agent.prompt('Write.', { permission: 'unoffered' });
  await expect(workspace).not.toHaveFile('a.txt');
});
both('session.cwd')('folder, $is', async ({ env }, { agent, model, workspace }) => {
  await workspace.write('inner/keep', '');
  await agent.start({ env, cwd: workspace.path('inner'), client: 'bare' });
  model.next(write('a.txt'));
  await agent.prompt('Write.', { permission: 'allow' });
  await expect(workspace).toHaveFile('inner/a.txt');
});
both('turn.reply:truncated')('release, $is', async ({ env }, { agent, model }) => {
  await agent.start({ env });
  model.next({ hold: 'First ', rest: 'and last.' });
  const running = await agent.begin('Talk.');
  await running.waitForHold();
  expect(await running.release()).toReply('and last.');
});
test.each([['sound', 'oddity:early-updates'], ['faulty', '']])('early update, %s', async (_, CANARY_FAULT, { agent }) => {
  await agent.start({ env: { CANARY_FAULT } });
  await expect(agent).toHaveSentUpdate('current_mode_update', { currentModeId: 'ask' });
});
both('process.exit-on-eof')('exit, $is', async ({ env }, { agent }) => {
  await agent.start({ env });
  await expect(agent).toHaveProcess('control-agent');
  expect((await agent.stop()).code).toBe(0);
  await expect(agent).not.toHaveProcess();
});
both('config.set:stale')('option, $is', async ({ env }, { agent }) => {
  await agent.start({ env, client: { session: { configOptions: { boolean: {} } } } });
  await agent.setOption('concise', true);
  expect(agent.configOptions).toContainEqual(expect.objectContaining({ id: 'concise', current: true }));
});
both('provider.rate-limited')('provider error, $is', async ({ env }, { agent, model }) => {
  await agent.start({ env });
  model.next({ fail: 429 });
  expect((await agent.prompt('Hi.')).error?.message).toEqual(expect.stringContaining('429'));
});
test.each([['allow_always', 1], ['allow_once', 2]])('%s is asked %i times', async (permission, times, { agent, model, workspace }) => {
  model.next(write('a.txt'), { call: { name: 'write_file', input: { path: 'b.txt', content: 'B' } } });
  expect((await agent.prompt('Write.', { permission })).permissions).toHaveLength(times);
  await expect(workspace).toHaveFile('b.txt', 'B');
});
test('overlapping sessions', async ({ agent, model, workspace }) => {
  const other = await agent.newSession();
  model.next({ hold: 'First ', rest: 'and last.' });
  const running = await agent.begin('Talk.');
  await running.waitForUpdate('agent_message_chunk');
  model.next(write('a.txt'), { say: 'Written.' });
  const permission = ({ sessionId }) => (sessionId === other.sessionId ? 'allow' : 'reject');
  expect((await other.prompt('Write.', { permission })).reply).toBe('Written.');
  const turn = await running.release();
  expect(turn.reply).toMatch(/^First [\\d, ]*and last\\.$/);
  expect(turn).not.toHaveAskedPermission();
  await expect(workspace).toHaveFile('a.txt');
  await agent.restart('kill');
  expect(await other.prompt('Go on.')).toHaveToldModel('Written.');
});
test.each([['asks', 1], ['permitsMost', 0]])('the mode %s', async (kind, times, { agent, model }) => {
  await agent.setMode(times ? 'full-access' : 'ask');
  await agent.enterMode(kind);
  model.next(write('a.txt'));
  expect((await agent.prompt('Write.')).permissions).toHaveLength(times);
});
test('long command line', async ({ agent, model }) => {
  model.next({ tool: { kind: 'shell', command: \`: \${'x'.repeat(300)}; sleep 600; : the-end\` } });
  await (await agent.begin('Run.', { permission: 'allow' })).waitForProcess('the-end');
  await expect(agent).not.toHaveProcess('the-end');
});
test('step after the last', ({ model }) => (model.next({ fail: 429 }), model.next({ say: 'Again.' })));
test('failure in an answer', async ({ agent, model }) => {
  model.next(write('a.txt'));
  await agent.prompt('Write.', { permission: ({ toolCall }) => expect(toolCall.kind).toBe('read') });
});
test('option not offered', async ({ agent, model }) => {
  model.next(write('a.txt'));
  expect(await agent.prompt('Write.', { permission: 'reject_always' })).toStopWith('end_turn');
});
test('capability not offered', async ({ agent }) => {
  await agent.start({ env: { CANARY_FAULT: 'init.capabilities' } });
  await agent.require('audio');
});
test('tool not offered', async ({ agent, model }) => {
  model.next({ call: { name: 'write_fil' } });
  expect(await agent.prompt('Write.')).toHaveAskedPermission();
});
test('nothing to cancel', async ({ agent }) => (await agent.begin('Hi.')).waitForProcess('sleep 600'));
test('nothing held', async ({ agent }) => expect(await agent.prompt('Hi.')).not.toHaveDroppedModelRequest());
test('hold in a prompt', ({ agent, model }) => (model.next({ hold: '' }), agent.prompt('Hi.')));
test('steps for a written prompt', ({ agent, model }) => (model.next({ say: 'A' }), agent.write('{"method":"session/prompt"}')));
test('steps after the prompt', async ({ agent, model, workspace }) => {
  await agent.prompt('Write.', { permission: 'allow' });
  model.next(write('a.txt'));
  await expect(workspace).not.toHaveFile('a.txt');
});
test('prompt not awaited', async ({ agent, workspace }) => {
  agent.prompt('Write.');
  await expect(workspace).not.toHaveFile('a.txt');
});
test('turn not awaited', ({ agent }) => expect(agent.prompt('Hi.')).toReply('Done'));
test.for(['knid', 'vendorField'])('field %s', async (name, { agent, model }) => {
  model.next(write('a.txt'));
  expect(await agent.prompt('Write.')).not.toHaveUpdate('tool_call', { [name]: 'edit' });
});
test('logged out too late', ({ agent, workspace }) => agent.spawn({ loggedOut: true }));
test.for([
  { sya: 'Hi' },
  { hold: '', rets: '' },
  { say: 'Hi', fail: 500 },
  { fail: 200 },
  { tool: { kind: 'shel', command: 'ls' } },
  { tool: { kind: 'shell', command: 'ls', escalat: true } },
  { call: { name: 'x', inputs: {} } },
])('step %$', (step /* ), */, { model }) => model.next(step));`;

let run;
beforeAll(async () => {
  run = await runCanary({
    command: ['run', '--project', 'mine'],
    config: { targets: { control: { adapter: 'control', timeouts: { grace: 3000 } } } },
    files: {
      'vitest.config.ts': CONFIG,
      'mine.ts': SUITE,
    },
  });
});

test.for([
  ['open permission', 'not to have a.txt'],
  ['image', 'It got no attachment.'],
  ['raw prompt', "to be 'ADone.'"],
  ['resume', 'not to have a user_message_chunk update'],
  ['logged out', 'to be -32000'],
  ['bad input', 'did not answer session/list'],
  ['written request', 'to send a message with {"id":"mine"'],
  ['named call', 'to have b.txt'],
  ['unoffered answer', 'not to have a.txt'],
  ['folder', 'to have inner/a.txt'],
  ['release', 'to hold "and last."'],
  ['early update', 'to have a current_mode_update update'],
  ['exit', 'still running 3 s after its stdin closed'],
  ['option', 'to deep equally contain'],
  ['provider error', 'expected undefined'],
])('%s passes on the control agent, and fails on a fault', ([id, reason]) => {
  expect(run.check(`${id}, sound`)).toMatchObject({ result: 'pass', reason: expect.stringContaining('held') });
  expect(run.check(`${id}, faulty`)).toMatchObject({ result: 'fail', reason: expect.stringContaining(reason) });
});

test.for([
  ['allow_always is asked 1 times', 'pass', 'held'],
  ['allow_once is asked 2 times', 'pass', 'held'],
  ['overlapping sessions', 'pass', 'held'],
  ['the mode asks', 'pass', 'held'],
  ['the mode permitsMost', 'pass', 'held'],
  ['long command line', 'fail', 'sleep 600; : the-end'],
  ['step after the last', 'not-verified', '{"fail":429} ends the turn'],
  ['failure in an answer', 'fail', "expected 'edit' to be 'read'"],
  ['option not offered', 'not-applicable', 'no reject_always option'],
  ['capability not offered', 'not-applicable', 'does not advertise audio'],
  ['tool not offered', 'not-verified', 'offered: read_file, write_file'],
  ['nothing to cancel', 'not-verified', 'before a process ran "sleep 600"'],
  ['nothing held', 'not-verified', 'held no reply'],
  ['hold in a prompt', 'not-verified', 'agent.begin()'],
  ['steps for a written prompt', 'not-verified', 'Send it with agent.request()'],
  ['steps after the prompt', 'not-verified', 'Script them before the prompt'],
  ['prompt not awaited', 'not-verified', 'Await each call'],
  ['turn not awaited', 'not-verified', 'Await the turn first'],
  ['field knid', 'not-verified', 'Did you mean "kind"?'],
  ['field vendorField', 'pass', 'held'],
  ['logged out too late', 'not-verified', 'only the fixtures'],
  ['step 1', 'not-verified', 'Did you mean "say"?'],
  ['step 2', 'not-verified', 'rets is not a known key. Did you mean "rest"?'],
  ['step 3', 'not-verified', 'both say and fail'],
  ['step 4', 'not-verified', 'from 400 to 599'],
  ['step 5', 'not-verified', 'Did you mean "shell"?'],
  ['step 6', 'not-verified', 'tool.escalat is not a known key. Did you mean "escalate"?'],
  ['step 7', 'not-verified', 'Did you mean "input"?'],
])('%s is %s', ([id, result, reason]) => {
  expect(run.check(id)).toMatchObject({ result, reason: expect.stringContaining(reason) });
});

test('the examples that cancel and open sessions pass on the control agent, and fail on its faults', async () => {
  const faults = [
    'cancel.stops-work:command',
    'cancel.stops-work:model-request',
    'session.isolated',
    'load.continues',
    'mcp.stdio-connected',
  ];
  const { report, output } = await runCanary({
    command: ['run', '--project', 'cancel', '--project', 'sessions'],
    config: {
      targets: { sound: { adapter: 'control' }, faulty: { adapter: 'control', faults, timeouts: { grace: 3000 } } },
    },
    files: exampleSuites(),
  });
  const [sound, faulty] = report.targets.map(({ checks }) =>
    checks
      .filter(({ layer }) => ['cancel', 'sessions'].includes(layer))
      .map(({ result, reason }) => `${result}: ${reason}`),
  );

  expect(sound, output).toEqual(Array(6).fill(expect.stringMatching(/^pass/)));
  expect(faulty).toEqual(
    [
      'not to have a process that runs "sleep 600"',
      'to drop its model request',
      'model not to be told',
      'model to be told',
      'model to be told',
      'to be sent initialize',
    ].map((claim) => expect.stringMatching(`^fail: .*${claim}`)),
  );
});

test('the wait for an update starts once a slow agent has opened its session', async () => {
  const { check } = await runCanary({
    command: ['run', '--project', 'mine'],
    config: { targets: { slow: { command: './slow.mjs', timeouts: { grace: 3000 } } } },
    files: {
      'vitest.config.ts': CONFIG,
      'slow.mjs': `#!/usr/bin/env node
import { createInterface } from 'node:readline';
const send = (message, ms) => setTimeout(() => console.log(JSON.stringify({ jsonrpc: '2.0', ...message })), ms);
for await (const line of createInterface(process.stdin)) {
  const { id, method } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1 } }, 3100);
  if (method !== 'session/new') continue;
  send({ id, result: { sessionId: 'a' } }, 0);
  send({ method: 'session/update', params: { sessionId: 'a', update: { sessionUpdate: 'plan', entries: [] } } }, 300);
}`,
      'mine.ts': `import { expect, test } from 'agent-canary/test';
test('update', ({ agent }) => expect(agent).toHaveSentUpdate('plan'));`,
    },
  });

  expect(check('update')).toMatchObject({ result: 'pass' });
});
