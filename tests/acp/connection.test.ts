import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { describe, expect, test, vi } from 'vitest';
import { Connection, RpcError } from '../../harness/acp/connection.ts';
import { decidePermission, permissionResult } from '../../harness/acp/permission.ts';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { Transcript } from '../../harness/evidence/transcript.ts';

const LONG = 600_000;

/** A connection whose other end is the test. */
function connect(handler = async () => ({})) {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  let exit;
  const exited = new Promise((resolve) => {
    exit = resolve;
  });
  const process = { stdin, stdout, stderr, exited, signal: vi.fn(), killTree: vi.fn(async () => {}) };
  const redactor = new Redactor();
  const connection = new Connection(process, new Transcript('t.jsonl', redactor), 'agent', handler);
  return {
    redactor,
    connection,
    process,
    send: (...messages) =>
      stdout.write(messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join('')),
    end(code) {
      stdout.end();
      stderr.end();
      exit({ code, signal: null });
    },
  };
}

describe('Connection', () => {
  test("answers the agent's request while one of ours with the same id is open", async () => {
    const { connection, send } = connect(async ({ message }) => ({ echoed: message.params }));
    const answer = connection.request('session/prompt', {}, LONG);
    send({ id: 1, method: 'ask', params: 'x' });
    const reply = await connection
      .frameWhere(({ kind }) => kind === 'request', 1)
      .then(async (request) => {
        await vi.waitUntil(() => request.partner);
        return request.partner.message;
      });
    expect(reply).toEqual({ jsonrpc: '2.0', id: 1, result: { echoed: 'x' } });
    send({ id: 1, result: 'ours' });
    expect((await answer).result).toBe('ours');
  });

  test.for([0, 'a-uuid'])('sends back the id %j as it came, with the error of the handler', async (id) => {
    const { process, send } = connect(async () => {
      throw new RpcError(-32601, 'Method not found');
    });
    send({ id, method: 'unknown' });
    const [line] = await once(process.stdin, 'data');
    expect(JSON.parse(line)).toEqual({ jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } });
  });

  test('reads on after noise, and keeps the order of the stream', async () => {
    const { connection, process, send } = connect();
    const answer = connection.request('m', {}, LONG);
    process.stdout.write('Starting up\n');
    send({ method: 'early' }, { id: 1, result: {} }, { method: 'late' });
    expect((await answer).response.index).toBe(3);
    expect(connection.frames.map(({ kind }) => kind)).toEqual([
      'request',
      'noise',
      'notification',
      'response',
      'notification',
    ]);
  });

  test('an exit fails open requests with its code and stderr, after what was already written', async () => {
    const { connection, process, send, end } = connect();
    const [first, second] = [connection.request('a', {}, LONG), connection.request('b', {}, LONG)];
    send({ id: 1, result: 'made it' });
    process.stderr.write('fatal: no config\n');
    process.stdout.write('{"cut');
    end(3);
    expect((await first).result).toBe('made it');
    const failure = await second.catch((error) => error);
    expect(failure).toMatchObject({ kind: 'ended', message: 'The agent exited with code 3, and did not answer b.' });
    expect(failure.verdict.proof).toContainEqual(expect.objectContaining({ text: 'fatal: no config' }));
    expect(connection.frames.at(-1)).toMatchObject({ kind: 'noise', entry: { text: '{"cut' } });
    await expect(connection.request('c', {}, LONG)).rejects.toMatchObject({ kind: 'ended' });
  });

  test('its last words hide a secret that was logged a few characters to a line', async () => {
    const { connection, process, redactor, end } = connect();
    redactor.add('made-up-zqxj-vkwy-secret');
    for (const delta of 'made-up-zqxj-vkwy-secret'.match(/.{4}/g)) process.stderr.write(`{"delta":"${delta}"}\n`);
    end(1);
    await connection.ended;
    expect(connection.stderr.tail().text).toBe(Array(6).fill('{"delta":"[REDACTED]"}').join('\n'));
  });

  test('streaming does not extend a limit', async ({ onTestFinished }) => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const { connection, send } = connect();
    const outcome = connection.request('session/prompt', {}, 1000).catch((error) => error);
    for (let step = 0; step < 11; step++) {
      send({ method: 'session/update' });
      await vi.advanceTimersByTimeAsync(100);
    }
    expect(await outcome).toMatchObject({
      kind: 'timeout',
      message: 'The agent did not answer session/prompt within 1 s.',
    });
  });

  test('an endless line meets the limit, and the agent is ended', async () => {
    const { connection, process } = connect();
    const answer = connection.request('m', {}, LONG);
    const megabyte = Buffer.alloc(2 ** 20, 'x');
    for (let count = 0; count < 40; count++) process.stdout.write(megabyte);
    await expect(answer).rejects.toMatchObject({
      kind: 'limit',
      message: expect.stringContaining('longer than 32 MiB'),
    });
    expect(process.killTree).toHaveBeenCalledOnce();
    expect(connection.frames).toHaveLength(1);
  });
});

describe('permission answers', () => {
  const options = [
    { optionId: 'forever', kind: 'allow_always' },
    { optionId: 'allow_once', kind: 'reject_once' },
    { optionId: 'go', kind: 'allow_once' },
  ];

  test.for([
    ['allow', options, { outcome: 'selected', optionId: 'go' }],
    ['allow', options.slice(0, 2), { outcome: 'selected', optionId: 'forever' }],
    ['reject', options, { outcome: 'selected', optionId: 'allow_once' }],
    ['reject', options.slice(0, 1), { outcome: 'cancelled' }],
    ['allow', 'not a list', { outcome: 'cancelled' }],
  ])('%s goes by kind (%#)', async ([choice, offered, outcome]) => {
    const answer = await decidePermission({ message: { params: { options: offered } } }, choice);
    expect(permissionResult(answer)).toEqual({ outcome });
  });
});

test('a connection that takes a process over gets nothing about the sessions and requests of the one before', async () => {
  const { connection: before, process, redactor, send, end } = connect();
  const opened = before.request('session/new', {}, LONG);
  send({ id: 1, result: { sessionId: 'old' } });
  await opened;
  const after = new Connection(before, new Transcript('u.jsonl', redactor), 'agent', async () => ({}));
  const answer = after.request('session/new', {}, LONG);
  const update = (sessionId) => ({ method: 'session/update', params: { sessionId } });
  process.stderr.write('later');
  send(update('old'), { id: 1, result: {} }, update('new'), { id: 2, result: { sessionId: 'new' } });
  await answer;
  end(0);
  await Promise.all([before.ended, after.ended]);

  const received = ({ frames }) =>
    frames.filter(({ from }) => from === 'agent').map(({ message }) => message.id ?? message.params.sessionId);
  expect([received(before), received(after)]).toEqual([
    [1, 'old', 1],
    ['new', 2],
  ]);
  expect([before.stderr.tail(), after.stderr.tail().text, after.sessionCount]).toEqual([undefined, 'later', 2]);
});
