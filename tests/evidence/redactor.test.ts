import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { secretsOf } from '../../harness/engine/credentials.ts';
import { Redactor } from '../../harness/evidence/redactor.ts';

const seeded = { seed: 20_260_101, numRuns: 200 };
const secrets = fc.string({ unit: fc.constantFrom(...'abcXYZ0189 "\\/+&%é😀\n'), minLength: 14, maxLength: 60 });
const secret = secrets.map((middle) => `q${middle}z`);

function knowing(...values) {
  const redactor = new Redactor();
  for (const value of values) redactor.add(value);
  return redactor;
}

describe('a known value', () => {
  test.for([
    ['plain', (value) => value],
    ['URL-encoded', encodeURIComponent],
    ['form-encoded', (value) => new URLSearchParams({ '': value }).toString().slice(1)],
    ['JSON-escaped', (value) => JSON.stringify(value).slice(1, -1)],
    ['JSON-escaped twice', (value) => JSON.stringify(JSON.stringify(value)).slice(3, -3)],
  ])('is masked when %s', ([, encode]) => {
    fc.assert(
      fc.property(secret, (value) => {
        expect(knowing(value).text(`<${encode(value)}|${encode(value)}>`)).toBe('<[REDACTED]|[REDACTED]>');
      }),
      seeded,
    );
  });

  test.for(['base64', 'base64url'])('is masked in %s at any alignment', (encoding) => {
    fc.assert(
      fc.property(secret, fc.nat(5), fc.nat(5), (value, before, after) => {
        const encoded = Buffer.from('u'.repeat(before) + value + 'v'.repeat(after)).toString(encoding);
        const [head, tail] = knowing(value).text(encoded).replace(/=+$/, '').split('[REDACTED]');
        expect(head.length).toBeLessThanOrEqual(Math.ceil((before * 4) / 3));
        expect(tail.length).toBeLessThanOrEqual(Math.ceil((after * 4) / 3) + 1);
      }),
      seeded,
    );
  });

  test.for(['\x1b[1;31m', '\x1b[K', '\\u001b[0m'])('is masked with the code %j anywhere in it', (code) => {
    fc.assert(
      fc.property(secret, fc.integer({ min: 1, max: 20 }), (value, step) => {
        const coloured = [...value].map((char, index) => (index % step || char === '\\' ? char : char + code)).join('');
        const shown = knowing(value).text(`<${coloured}>`).replaceAll(code, '');
        expect(shown).toMatch(/^<(\[REDACTED\])+>$/);
      }),
      seeded,
    );
  });

  test('is masked however the stream was split, and the rest is kept', () => {
    fc.assert(
      fc.property(secret, fc.array(fc.nat(80), { maxLength: 30 }), (value, cuts) => {
        const text = `<<<${value}>>>`;
        const ends = [0, ...cuts.sort((a, b) => a - b), text.length + 80];
        const chunks = ends.slice(1).map((end, index) => text.slice(ends[index], end));
        const masked = knowing(value).pieces(chunks);
        expect(masked).toHaveLength(chunks.length);
        expect(masked.join('')).toMatch(/^<<<(\[REDACTED\])+>>>$/);
      }),
      seeded,
    );
  });

  test('is masked when only its start or its end is left', () => {
    fc.assert(
      fc.property(secret, fc.integer({ min: 12, max: 60 }), (value, length) => {
        const text = `<${value.slice(0, length)}… …${value.slice(-length)}>`;
        expect(knowing(value).text(text)).toBe('<[REDACTED]… …[REDACTED]>');
      }),
      seeded,
    );
  });

  test('is masked where it overlaps itself or another', () => {
    expect(knowing('first-shared', 'shared-second').text('<first-shared-second>')).toBe('<[REDACTED]>');
    expect(knowing(`${'a'.repeat(20)}b`).text(`<${'a'.repeat(27)}b>`)).toBe('<[REDACTED]>');
  });

  test('loses the space around it, and is ignored when too short to be a secret', () => {
    expect(knowing(' hunter22\r\n', '', 'true').text('true hunter22')).toBe('true [REDACTED]');
  });

  test('is masked in the keys and strings of a copy of a JSON value', () => {
    const json = { hunter22: ['a hunter22', 1, null, { ok: true }] };
    expect(knowing('hunter22').value(json)).toEqual({ '[REDACTED]': ['a [REDACTED]', 1, null, { ok: true }] });
    expect(json.hunter22[0]).toBe('a hunter22');
  });
});

describe('token shapes', () => {
  // Built here, so that no secret scanner takes this file for a leak.
  const body = (length) => 'Zq7Lm2Xw5'.repeat(20).slice(0, length);
  const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

  test.for([
    ['', `sk-${body(48)}`],
    ['', `sk-ant-api03-${body(90)}`],
    ['', `AIza${body(35)}`],
    ['', `ghp_${body(36)}`],
    ['', `github_pat_${body(82)}`],
    ['', `M${body(25)}.${body(6)}.${body(38)}`],
    ['https://discord.com/api/webhooks/123456789012345678/', body(68)],
    ['', `xoxb-1234567890-${body(24)}`],
    ['', `AKIA${body(16).toUpperCase()}`],
    ['AWS_SECRET_ACCESS_KEY=', body(40)],
    ['', `eyJ${body(17)}.eyJ${body(40)}.${body(43)}`],
    ['Authorization: Basic ', body(12)],
    ['-H bearer ', body(32)],
    ['x-api-key: ', body(32)],
    ['', `${pem('BEGIN')}\n${body(64)}\n${body(20)}==\n${pem('END')}`],
  ])('%s%s is masked, plain and inside JSON', ([context, token]) => {
    const around = (text) => `error:\n${context}${text} (401)`;
    expect(new Redactor().text(around(token))).toBe(around('[REDACTED]'));
    expect(new Redactor().text(JSON.stringify(around(token)))).toBe(JSON.stringify(around('[REDACTED]')));
  });

  test("only a URL's password is masked", () => {
    expect(new Redactor().text('http://me:p4ss@proxy:80/a')).toBe('http://me:[REDACTED]@proxy:80/a');
  });

  test('a token is masked when split, and when the chunk before it would spoil its shape', () => {
    expect(new Redactor().pieces(['a gh', `p_${body(36)} b`])).toEqual(['a [REDACTED]', '[REDACTED] b']);
    expect(new Redactor().pieces(['value', `sk-${body(48)}`])).toEqual(['value', '[REDACTED]']);
  });

  test('ordinary traffic is left alone', () => {
    const hex = (length) => fc.string({ unit: fc.constantFrom(...'0123456789abcdef'), minLength: length });
    const word = fc.oneof(
      fc.uuid(),
      hex(40).map((digest) => `sha256:${digest}`),
      hex(12).map((id) => `CANARY-REPLY-${id}`),
      fc.uuid().map((id) => `task-${id}`),
      fc.constantFrom(
        'http://127.0.0.1:4010/v1/responses',
        'ghcr.io:443/org/image@sha256:0123',
        'Missing bearer authentication-credentials.',
        'eyJjdXJzb3IiOiAxMjM0NTY3OH0=',
        'toolu_01A09q90qw90lq917835lq9',
        '@agentclientprotocol/sdk',
      ),
    );
    fc.assert(
      fc.property(fc.array(word), (words) => {
        const frame = JSON.stringify({ jsonrpc: '2.0', params: { words, text: words.join(' ') } });
        expect(knowing('CANARY-SECRET-0123456789ab').text(frame)).toBe(frame);
      }),
      seeded,
    );
  });

  test('an endless line that starts like a token does not overflow the stack', () => {
    expect(
      knowing('hunter22')
        .text(`eyJ${'x'.repeat(20_000_000)} hunter22`)
        .slice(-12),
    ).toBe('x [REDACTED]');
  });

  // A quadratic search would need hours for these.
  test.for(['a', 'eyJ', 'ask-', '://a:', 'M', 'bearer ', '\\', `${pem('BEGIN')} `])('a megabyte of %s ends', (unit) => {
    const text = `${unit.repeat(1_000_000 / unit.length)}!hunter22`;
    expect(knowing('hunter22', `b${'a'.repeat(5000)}`).text(text)).toMatch(/!\[REDACTED\]$/);
  });
});

test("the value of an option is a secret only if the option has a secret's name, and it is no path", () => {
  const line = 'agent --api-key one --Token=two --token-limit 100000 --key ./id.pem --no-token --model large --secret';
  expect(secretsOf({ env: {}, command: line.split(' ') })).toEqual(['one', 'two']);
});
