import { expect, test } from 'vitest';
import claude from '../../adapters/claude.ts';
import codex from '../../adapters/codex.ts';
import opencode from '../../adapters/opencode.ts';
import { RetryWatch } from '../../harness/layers/doctor/retry-watch.ts';

const DNS = 'Error: getaddrinfo ENOTFOUND provider.test. Retrying.';
const repeat = (...lines) => Array.from({ length: 12 }, () => lines).flat();
const event = (message) => JSON.stringify({ type: 'error', message });
const WEBSOCKET = '2026-01-01T00:00:00Z ERROR codex_api::endpoint: failed to connect to Responses WebSocket';
const CODEX_DNS = event('Reconnecting... 2/5 (stream disconnected: failed to lookup address information)');

/** Gives the watch a line every 3 s, and tells after how many seconds it ends the CLI. */
function endsAfter(lines, cli = {}, hasProxy = false) {
  const watch = new RetryWatch(cli, hasProxy);
  const index = lines.findIndex((line, at) => watch.read(`${line}\r\n`, at * 3000));
  return index < 0 ? undefined : [index * 3, watch.certain.kind];
}

test.for([
  ['dns', repeat(DNS, '    at lookup (node:dns:1:1)').slice(2), {}, 18],
  ['dns', repeat(`\u001B[31m${DNS}\u001B[0m`)],
  ['certificate', repeat('self-signed certificate in certificate chain, retrying')],
  ['bad-credential', repeat('{"subtype":"api_retry","error_status":401}'), claude.doctor],
  ['dns', repeat(CODEX_DNS, WEBSOCKET), codex.doctor, 18],
  [
    'dns',
    [
      ...[CODEX_DNS, CODEX_DNS, CODEX_DNS],
      JSON.stringify({ item: { type: 'error', message: 'Falling back to HTTPS.' } }),
      ...repeat(event('Reconnecting... waiting for network')),
    ],
    codex.doctor,
  ],
  [
    'dns',
    repeat(
      'level=ERROR message="stream error" modelID=m small=false error.error="getaddrinfo EAI_AGAIN provider.test"',
    ),
    opencode.doctor,
  ],
])('a CLI that keeps retrying an error of the kind %s is ended (%#)', ([kind, lines, cli, seconds = 15]) => {
  expect(endsAfter(lines, cli)).toEqual([seconds, kind]);
});

test.for([
  ['a server error', repeat('status 503, retrying')],
  ['a rate limit', repeat('status 429, retrying')],
  ['a rate limit that speaks of credits', repeat('status 429: limit exceeded, add credits. Retrying')],
  ['a server that is restarting', repeat('connect ECONNREFUSED, retrying')],
  ['a guess at a proxy', repeat('Connection refused, a firewall or proxy may be blocking it. Retrying')],
  ['a dropped stream', repeat('stream disconnected, reconnecting')],
  ['a short loss of DNS', [DNS, DNS, DNS, DNS, DNS, ...repeat('Thinking.')]],
  ['losses of DNS with work between them', repeat(DNS, DNS, DNS, 'Reading a file.')],
  ['the same in JSON', repeat(CODEX_DNS, CODEX_DNS, CODEX_DNS, '{"type":"item.started"}'), codex.doctor],
  ['DNS that came back', [DNS, DNS, DNS, ...repeat('connect ECONNREFUSED, retrying')]],
  ['one failed lookup among other errors', [DNS, ...repeat('fetch failed, retrying')]],
  ['a lookup that is not retried', repeat('Error: getaddrinfo ENOTFOUND catalogue.test')],
  ['its telemetry', repeat('telemetry: getaddrinfo ENOTFOUND collector.test, retrying')],
  ['an MCP server', repeat('MCP server docs: status 401, reconnecting')],
  ["the adapter's noise", repeat(DNS), { noise: /provider/ }],
  ['a refused WebSocket, before HTTPS', repeat(event('Reconnecting... 2/5 (unexpected status 403)')), codex.doctor],
  ['a lookup that the proxy may yet do', repeat(CODEX_DNS), codex.doctor, true],
])('a CLI is not ended for %s', ([, lines, cli, hasProxy]) => {
  expect(endsAfter(lines, cli, hasProxy)).toBeUndefined();
});
