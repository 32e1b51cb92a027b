import { Readable } from 'node:stream';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import openab from '../../adapters/gateways/openab.ts';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { Transcript } from '../../harness/evidence/transcript.ts';
import { GatewayLog } from '../../harness/layers/discord/gateway-log.ts';

const TIME = '2026-01-02T03:04:05.678901Z';
const rustQuoted = (text) =>
  `"${text.replace(/["\\]/g, '\\$&').replace(/[\p{Cf}\p{M}\p{Cc}\p{Zl}\p{Zp}]/gu, (one) => `\\u{${one.codePointAt(0).toString(16)}}`)}"`;
const sent = (message) => `${TIME} DEBUG openab::acp::connection: acp_send data=${rustQuoted(JSON.stringify(message))}`;
const received = (message) =>
  `${TIME} DEBUG openab_core::acp::connection: acp_recv line=${rustQuoted(JSON.stringify(message))}`;

async function logOf(...chunks) {
  const log = new GatewayLog(openab, new Transcript('t.jsonl', new Redactor()), () => {});
  await log.follow(Readable.from(chunks.map((chunk) => Buffer.from(chunk))), 'gateway stdout');
  return log;
}

test("any text survives Rust's quoting, and never passes for a log line of its own", () => {
  const tricky = fc.constantFrom('\\u{41}', '👩‍💻', '"', '\\', '}: x: batch dispatched', ' ERROR openab: x');
  const text = fc.array(fc.oneof(tricky, fc.string({ unit: 'binary' }))).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, (value) => {
      expect(openab.readLog(received({ value }))).toEqual({ acp: { from: 'agent', message: { value } } });
    }),
    { seed: 5, numRuns: 300 },
  );
});

test('levels, readiness and ends of turns are read through colours, spans and CRLF', async () => {
  const log = await logOf(
    `\x1b[2m${TIME}\x1b[0m \x1b[32m INFO\x1b[0m openab::discord: discord bot connected user=bot\r\n`,
    `${TIME}  INFO dispatch{channel=12 adapter="discord"}: openab::dispatch: batch dis`,
    `patched thread_key=discord:12 events_per_dispatch=1\n${TIME}  WARN serenity::gateway: slow\n`,
    `${TIME} ERROR openab::dispatch: pool error in dispatch_batch: no agent\n`,
    `thread 'main' panicked at src/main.rs:1:1:\n${sent({ id: 1 }).slice(0, -3)}"`,
  );
  expect(log.lines.map(({ entry, text, provoked, ...reading }) => reading)).toEqual([
    { ready: true },
    { turnEnded: { thread: '12' } },
    { level: 'warn' },
    { level: 'error', turnEnded: {} },
    { level: 'fatal' },
    {},
  ]);
});

test('a cancel is found as an ACP message, and where the log tells of it only in words', async () => {
  const log = await logOf(
    `${TIME}  INFO openab::discord: discord bot connected user=bot\n`,
    `${TIME}  INFO openab_core::acp::pool: sending session/cancel session_id="in-words"\n`,
    `${received({ method: 'session/cancel', params: { sessionId: 'from-the-agent' } })}\n`,
    `${sent({ method: 'session/cancel', params: { sessionId: 'as-a-message' } })}\n`,
  );
  expect(log.cancelsSince(log.lines[0].entry).map(({ sessionId }) => sessionId)).toEqual(['in-words', 'as-a-message']);
});

test("a response goes to the newest open request with its id, and the agent's own requests to none", async () => {
  const lines = [
    sent({ id: 3, method: 'session/prompt', params: 'crashed' }),
    sent({ id: 3, method: 'session/prompt', params: 'answered' }),
    received({ id: 3, method: 'session/request_permission' }),
    sent({ id: 3, result: 'the permission' }),
    received({ id: 3, result: 'done' }),
  ];
  const { calls } = await logOf(lines.join('\n'));
  expect(calls.map(({ params, response }) => [params, response?.result])).toEqual([
    ['crashed', undefined],
    ['answered', 'done'],
  ]);
});

test('a secret that the agent says a few characters at a time is redacted', async () => {
  const secret = 'made-up-0123456789-wxyz';
  const redactor = new Redactor();
  redactor.add(secret);
  const transcript = new Transcript('t.jsonl', redactor);
  const log = new GatewayLog(openab, transcript, () => {});
  const pieces = secret.match(/.{1,4}/g);
  const lines = pieces.map((text) => received({ params: { update: { content: { text } } } }));
  await log.follow(Readable.from([Buffer.from(lines.join('\n'))]), 'gateway stdout');
  expect(log.lines).toHaveLength(pieces.length);
  for (const [index, { entry }] of log.lines.entries())
    expect(transcript.quote(entry).text).not.toContain(pieces[index]);
});

test('a flood meets a stated limit', async () => {
  const log = await logOf('x\n'.repeat(100_001), 'more\n');
  expect([log.lines.length, log.overflow]).toEqual([100_000, expect.stringContaining('100,000 lines')]);
});

test("OpenAB's config names the token's variable, closes the allow-lists and takes the user's settings", () => {
  const agent = { command: ['my agent', '--say', '"hi"'], cwd: '/work space', env: { A: 'a\nb' } };
  const configWith = (settings) =>
    parse(
      openab.configure({ tokenVariable: 'TOKEN', channelId: '1', userId: '2', agent, settings, faults: [] }).config,
    );
  expect(configWith({ agent: { env: { B: 'b' } }, pool: { max_sessions: 2 } })).toEqual({
    discord: {
      bot_token: `\${TOKEN}`,
      allow_all_channels: false,
      allow_all_users: false,
      allowed_channels: ['1'],
      allowed_users: ['2'],
    },
    agent: { command: 'my agent', args: ['--say', '"hi"'], working_dir: '/work space', env: { A: 'a\nb', B: 'b' } },
    pool: { max_sessions: 2 },
  });
  expect(configWith({ agent: { args: ['x'] } }).agent).not.toHaveProperty('command');
});
