import fc from 'fast-check';
import { expect, test } from 'vitest';
import claude from '../../adapters/claude.ts';
import { classify } from '../../harness/layers/doctor/classify.ts';
import { promptFor } from '../../harness/layers/doctor/evidence.ts';

const SEEDED = { seed: 8, numRuns: 300 };

/** The first group of each code is what the pinned CLIs printed in `broken-world.ts`, cut short. */
const ERRORS = {
  AUTHENTICATION_FAILED: [
    'ERROR: unexpected status 403 Forbidden: Scripted., url: http://127.0.0.1:42451/v1/responses',
    'ERROR: Missing environment variable: `MY_GATEWAY_PASS`.',
    'Failed to authenticate. API Error: 401 Scripted.',
    'Not logged in · Please run /login',
    'An unexpected critical error occurred: Scripted. (Status: 401)',
    'When using Gemini API, you must specify the GEMINI_API_KEY environment variable.',
    '{"type":"error","error":{"name":"APIError","data":{"message":"Scripted.","statusCode":403,"isRetryable":false}}}',

    'API Error: 401 {"type":"error","error":{"message":"OAuth token has expired."}}',
    'API key not valid. Please pass a valid API key. (Status: 400)',
    'Your access token could not be refreshed because your refresh token was already used.',
    'stream disconnected: unexpected status 401',
    'invalid license',
    'Invalid API key for model big-1',
    'Your plan does not include this tool: upgrade it.',
    'Sign-in stopped: this account is not eligible for the free tier',
    'Could not load any default credentials',
    'Error: 400 {"type":"error","error":{"type":"invalid_request_error","message":"This credential cannot be used here."}}',
    'It went wrong:\n   0: unhandled error (AccessDeniedException)\n   1: service error',
  ],
  RATE_LIMITED: [
    'ERROR: exceeded retry limit, last status: 429 Too Many Requests',
    'API Error: Request rejected (429) · Scripted.',
    'An unexpected critical error occurred: Scripted. (Status: 429)',

    'API Error: 400 Your credit balance is too low',
    "You've hit your usage limit.",
    'status 403: quota exceeded',
    'Free limit reached',
    String.raw`Error: {"error":{"message":"{\"error\":{\"code\":429}}"},"user":"unauthorized"}`,
  ],
  NETWORK_FAILED: [
    'ERROR: We’re currently experiencing high demand, which may cause temporary errors.',
    'ERROR: Connection failed: error sending request',
    'API Error: 500 Scripted. This is a server-side issue',
    'API Error: Connection refused — a firewall or proxy may be blocking it (ECONNREFUSED)',
    'API Error: Unable to connect to API: SSL error (CERT_SIGNATURE_FAILURE)',
    "API Error: Couldn't connect through your proxy (ERR_PROXY_TUNNEL) — the proxy refused the tunnel: check its credentials",
    'An unexpected critical error occurred: exception TypeError: fetch failed sending request',
    'APIError: Cannot connect to API: ECONNREFUSED: Unable to connect. Is the computer able to access the url?',
    'UnknownError: certificate signature failure',
    'UnknownError: Proxy refused to open a tunnel: 403 Forbidden',

    'Error: getaddrinfo ENOTFOUND api.provider.test',
    'self-signed certificate in certificate chain',
    'Proxy response (403) !== 200 when HTTP Tunneling',
    'warning: connection reset, retrying',
    'unexpected status 503, auth error code: circuit_open',
    'status 503: the model is not available just now',
    'Error: {\n  "error": {\n    "statusCode": 502\n  }\n}',
    'It went wrong:\n   0: the request has timed out',
    'Error: the stream ended without its last event',
  ],
  PERMISSION_FAILED: [
    'Failed to write file /tmp/a/workspace/.runtime-canary/canary.json',
    'Error executing tool write_file: Permission denied writing to file: /tmp/a/canary.json (EACCES)',
    'PermissionDenied: FileSystem.makeDirectory (/tmp/a/workspace/.runtime-canary)',
    'Error: File is in a directory that is denied by your permission settings.',

    'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted',
    'mkdir: Operation not permitted',
    'error=patch rejected by approval settings',
    'EROFS: read-only file system',
    '--skip-questions cannot be used with root/sudo privileges',
    'Running as root is not supported',
    'failed to prepare the sandbox:\nit cannot enforce these writable roots',
  ],
  CONFIGURATION_FAILED: [
    'Error loading config.toml:\n/tmp/a/config.toml:1:1: invalid key',
    'Error: Config file at /tmp/a/opencode.json is not valid JSON(C)',
    'Error: required MCP servers failed to initialize: docs: handshaking with MCP server failed: connection closed',
    'Configuration error in /tmp/a/home/.claude.json: JSON Parse error: Unterminated string',
    'Please fix the configuration file(s) and try again.',

    'MCP server "docs" failed: 401 Unauthorized',
    'Error: a session hook failed\n\nCaused by:\n    connection refused',
    'status 404: model_not_found',
    `ERROR: {"detail":"The 'big-1' model is not supported with this kind of account."}`,
    'Failed to login: this account requires the MY_CLOUD_PROJECT variable',
    'Error: Region is missing',
    'status: 400 Bad Request, message: tiny:2b does not support tools',
    'No model available.',
  ],
};
const CASES = Object.entries(ERRORS).flatMap(([code, lines]) => lines.map((line) => [line, code]));
/** These count only when there is no other error. */
const VAGUE = /^Failed to write|request has timed out|stream ended/;
const HARMLESS = [
  promptFor('40140342-0429-4500-8503-401403429500'),
  'tokens used 503',
  'Wrote 429 bytes in 500 ms',
  'session id: 401-403',
  'workdir: /home/unauthorized/mcp-failed/work',
  'See https://provider.test/errors/rate-limited',
  '    at retry (file:///rate-limited.js:401:3)',
  'warning: Codex could not find bubblewrap on PATH. Codex will use the bundled bubblewrap in the meantime.',
  '2026-01-01T00:00:00Z WARN plugins: failed to sync',
  'sandbox: workspace-write [workdir, /tmp]',
  'I wrote the file at the root of the project, and changed nothing else.',
];

test.for(CASES)('%j is %s', ([line, code]) => {
  expect(classify(line)?.code).toBe(code);
});

test.for(HARMLESS)('%j is no error', (line) => {
  expect(classify(line)).toBeUndefined();
});

test('the last error decides, among any other lines, in any case and with any line ending', () => {
  const lines = fc.array(fc.constantFrom(...HARMLESS), { maxLength: 4 });
  const specific = fc.constantFrom(...CASES.filter(([line]) => !VAGUE.test(line)));
  fc.assert(
    fc.property(specific, lines, specific, lines, fc.boolean(), ([earlier], between, [last, code], after, shout) => {
      const output = [earlier, ...between, last, ...after].join('\n');
      expect(
        classify(
          shout
            ? output
                .toUpperCase()
                .replaceAll('\n', '\r\n')
                .replace(/ {4}AT /g, '    at ')
            : output,
        )?.code,
      ).toBe(code);
    }),
    SEEDED,
  );
});

test.for([
  'API Error: 400 {"error":{"type":"invalid_request_error","message":"The model got two results for one call."}}',
  'status 400: the context limit was exceeded',
  'Status: 400, Code: unknown.\n    Please verify your settings and try again.',
  'Error: {\n  "name": "UnknownError",\n  "data": { "message": "Unexpected server error." }\n}',
])('%j is of no known kind', (line) => {
  expect(classify(line)).toBeUndefined();
});

test.for([
  [['model', 'big-1', 'not supported'], 'CONFIGURATION_FAILED'],
  [['API key', 'yours', 'revoked'], 'AUTHENTICATION_FAILED'],
  [['quota', 'daily', 'exhausted'], 'RATE_LIMITED'],
  [['certificate', 'peer', 'untrusted'], 'NETWORK_FAILED'],
  [['policy', 'the write', 'blocked'], 'PERMISSION_FAILED'],
])('the words %j count in any order, but not far apart', ([words, code]) => {
  fc.assert(
    fc.property(fc.shuffledSubarray(words, { minLength: 3 }), fc.constantFrom(' ', ': ', '_'), (shuffled, gap) => {
      expect(classify(shuffled.join(gap))?.code).toBe(code);
      expect(classify(shuffled.join(' and so on'.repeat(4) + gap))).toBeUndefined();
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

test('a mere consequence does not hide its cause', () => {
  expect(classify('status 401\nstream disconnected before completion')?.code).toBe('AUTHENTICATION_FAILED');
  expect(classify('stream disconnected before completion')?.code).toBe('NETWORK_FAILED');
});

test('an error that was survived is not blamed', () => {
  expect(classify('status 503, retrying\nAPI Error: 400 Scripted.')).toBeUndefined();
  expect(classify('Failed to fetch the catalogue: ENOTFOUND', { noise: /the catalogue/ })).toBeUndefined();
});

test('in lines of JSON, only the words count', () => {
  const started = '{"type":"system","subtype":"init","mcp_servers":[{"name":"docs","status":"failed"}]}';
  expect(classify(started, claude.doctor)).toBeUndefined();
  const retry = '{"type":"system","subtype":"api_retry","attempt":1,"error_status":429,"error":"rate_limit"}';
  expect(classify(`${started}\n${retry}\n{"cut off`, claude.doctor)).toEqual({
    code: 'RATE_LIMITED',
    kind: 'rate-limit',
    line: 'Retrying after status 429',
  });
});

test('any output is read without a throw', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 200 }), (text) => {
      expect(classify(`${text.repeat(20)}\nstatus 429`)?.code).toBe('RATE_LIMITED');
    }),
    SEEDED,
  );
});
