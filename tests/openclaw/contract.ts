import { randomUUID } from 'node:crypto';
import { on } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { GatewayClient } from '../../harness/layers/openclaw/client.ts';
import { isEnding, textOf } from '../../harness/layers/openclaw/protocol.ts';

/** What the fake must do just as the real gateway does. `world` gives `{ url, token, model }`, or skips the test. */
export function gatewayContract(world) {
  async function connect(context, options = {}) {
    const { url, token } = await world(context);
    const client = await GatewayClient.connect({ url, token, timeoutMs: 280_000, ...options });
    const drifts = [];
    client.on('drift', ({ message }) => drifts.push(message));
    onTestFinished(() => {
      client.close();
      expect(drifts).toEqual([]);
    });
    return client;
  }

  async function start(context, steps) {
    const client = await connect(context);
    const runId = randomUUID();
    const turn = (await world(context)).model.script(runId, steps);
    const sessionKey = await client.subscribe(`Contract-${runId}`);
    const messages = [];
    client.on('session.message', ({ message }) => messages.push(message));
    const events = on(client, 'chat');
    const params = { sessionKey, message: `Hello ${runId}`, idempotencyKey: runId };
    const ack = await client.send(params);
    const nextEnding = async () => {
      for (;;) {
        const [event] = (await events.next()).value;
        if (event.runId === runId && isEnding(event)) return event;
      }
    };
    return { client, runId, sessionKey, params, ack, turn, messages, nextEnding, isApril: client.hello.protocol === 3 };
  }

  test('the handshake grants the scopes, and refuses a wrong token, no token and an unknown protocol', async (context) => {
    expect((await connect(context)).hello.auth.scopes).toEqual(
      expect.arrayContaining(['operator.read', 'operator.write']),
    );
    await expect(connect(context, { token: 'wrong-token' })).rejects.toMatchObject({ code: 'AUTH_TOKEN_MISMATCH' });
    await expect(connect(context, { token: undefined })).rejects.toMatchObject({ code: 'AUTH_TOKEN_MISSING' });
    await expect(connect(context, { protocols: { min: 99, max: 99 } })).rejects.toThrow(
      /^protocol mismatch: this client offers protocol 99, and the gateway speaks [34]$/,
    );
  });

  test('a bad request is refused, and the connection stays open', async (context) => {
    const client = await connect(context);
    const params = { sessionKey: 'bad', message: 'Hello', idempotencyKey: randomUUID() };
    for (const change of [{ system: 'x' }, { idempotencyKey: undefined }, { message: '' }]) {
      await expect(client.send({ ...params, ...change })).rejects.toMatchObject({ code: 'INVALID_REQUEST' });
    }
    expect(await client.abort('bad', 'no-such-run')).toMatchObject({ aborted: false, runIds: [] });
  });

  test('a tool-using run ends as final, and only the history is sure to hold both texts', async (context) => {
    const run = await start(context, [
      { text: 'Before.', tool: { kind: 'read', path: 'AGENTS.md' } },
      { say: 'After.' },
    ]);
    expect(run.sessionKey).toBe(`agent:main:contract-${run.runId}`);
    expect(run.ack).toMatchObject({ runId: run.runId, status: 'started' });
    const ending = await run.nextEnding();
    expect(ending).toMatchObject({ state: 'final', sessionKey: run.sessionKey });
    expect(textOf(ending.message)).toMatch(/After\.$/);
    const call = run.messages.find(({ stopReason }) => stopReason === 'toolUse');
    expect(textOf(call)).toBe(run.isApril ? 'Before.' : '');
    const history = await run.client.history(run.sessionKey);
    expect(
      history
        .filter(({ __openclaw }) => __openclaw.id === call.__openclaw.id)
        .map(textOf)
        .join(''),
    ).toBe('Before.');
  });

  test('a repeated send starts nothing, and an abort drops the model request', async (context) => {
    const run = await start(context, [{ hold: 'One. ' }]);
    await run.turn.held;
    expect(await run.client.send(run.params)).toMatchObject({ runId: run.runId, status: 'in_flight' });
    expect(await run.client.abort(run.sessionKey, run.runId)).toMatchObject({ aborted: true, runIds: [run.runId] });
    expect(await run.nextEnding()).toMatchObject({ state: 'aborted', stopReason: 'rpc' });
    await run.turn.dropped;
    expect(run.turn.requests).toHaveLength(1);
  });

  test('a provider error ends the run as error, and later releases say so twice', async (context) => {
    const run = await start(context, [{ fail: 400, message: 'No.' }]);
    expect(await run.nextEnding()).toMatchObject({
      state: 'error',
      errorMessage: expect.stringContaining('LLM request failed'),
    });
    if (!run.isApril) expect(await run.nextEnding()).toMatchObject({ state: 'error' });
  });

  test('an empty reply is a bare final in April, and later an abort that is no cancel', async (context) => {
    const run = await start(context, [{ say: '' }]);
    const ending = await run.nextEnding();
    expect([ending.state, ending.stopReason, ending.message]).toEqual(
      run.isApril ? ['final', undefined, undefined] : ['aborted', 'stop', undefined],
    );
    if (!run.isApril) expect(await run.nextEnding()).toMatchObject({ state: 'error' });
  });
}
