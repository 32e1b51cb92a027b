import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PROXIES, TRUST } from '../../harness/runtime/process/variables.ts';
import { doctorMarkdown } from '../../reports/doctor/markdown.ts';
import { runtimeText } from '../../reports/doctor/text.ts';
import { makeFolder } from '../support/run-canary.ts';
import { examineHere, scriptRuntime } from './examine-here.ts';

const SETTINGS = '.mine/settings.json';
const WITH_COMMA = '{\n  "env": { "MINE_API_KEY": "made-up-0123456789", }\n}';

beforeEach(() => {
  for (const name of [...PROXIES, ...TRUST]) vi.stubEnv(name, '');
});
afterEach(() => vi.unstubAllEnvs());

/** A live run of a CLI that fails with these words, for a user with these files and variables. */
async function failWith(words, { files = {}, env = {}, folder = 'HOME', script = `echo "${words}"; exit 1` } = {}) {
  const home = makeFolder(files);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const adapter = scriptRuntime(script, {
    authCommand: 'mine login',
    credentials: { env: ['MINE_API_KEY'], files: ['.mine/login.json'] },
    doctor: {
      settings: { env: ['MINE_BASE_URL', 'MINE_MODEL'], files: [SETTINGS, '.mine/loose.json'], strictJson: [SETTINGS] },
      movedBy: { MINE_DIR: '.mine' },
    },
  });
  const result = await examineHere(adapter, { env: { ...env, [folder]: home } });
  const shared = JSON.stringify(result.shared) + doctorMarkdown(result.shared);
  for (const hidden of [home, 'made-up', ...Object.values(env)]) expect(shared).not.toContain(hidden);
  return { ...result, home, text: runtimeText(result), action: result.report.findings[0]?.action };
}

test.for([
  ['Not logged in', {}, 'log in with `mine login`, or set `MINE_API_KEY`'],
  ['status 401', {}, 'log in with `mine login`'],
  ['status 401', { MINE_API_KEY: 'made-up-0123456789' }, 'The CLI was given `MINE_API_KEY`'],
  ['fetch failed', { HTTPS_PROXY: 'http://me:made-up@proxy.test' }, 'the proxy in `HTTPS_PROXY`'],
  ['fetch failed', { MINE_BASE_URL: 'https://provider.test' }, 'the address in `MINE_BASE_URL`'],
  ['certificate has expired', { SSL_CERT_FILE: 'company.pem' }, 'the certificates in `SSL_CERT_FILE`'],
  ['unknown model', { MINE_MODEL: 'big-1' }, 'in `MINE_MODEL`'],
  ['This flag cannot be used as root', {}, 'Run it as another user'],
])('after %j with %j, the advice has %j', async ([words, env, advice]) => {
  expect((await failWith(words, { env })).action).toContain(advice);
});

test.for([
  ['HOME', '.mine/', '~/.mine/settings.json'],
  ['MINE_DIR', '', '$MINE_DIR/settings.json'],
])("an error in a copy from %s names the user's own file", async ([folder, prefix, name]) => {
  const files = { [`${prefix}settings.json`]: '{}', [`${prefix}loose.json`]: '{}' };
  const { action, text, task, home } = await failWith(`Invalid config in $HOME/${SETTINGS}`, { files, folder });
  const own = join(home, prefix, 'settings.json');
  expect(action).toBe(`Fix \`${name}\`.`);
  expect(text).toContain(`file: ${own}\n`);
  expect(text).toContain(`it said: Invalid config in ${own}`);
  expect(text + task.stdout).not.toContain(task.workspaceRoot);
});

test("a file that the CLI tells the user to make is named in the user's own home", async () => {
  const { text, task, home } = await failWith(`Please set an Auth method in your $HOME/${SETTINGS}`);
  expect(text).toContain(`it said: Please set an Auth method in your ${join(home, SETTINGS)}`);
  expect(text).not.toContain(task.workspaceRoot);
});

test('a credential in a file that the CLI skips is a fault of that file', async () => {
  const { codes, action, text, home } = await failWith('Not logged in', { files: { [SETTINGS]: WITH_COMMA } });
  expect(codes).toEqual(['CONFIGURATION_FAILED']);
  expect(action).toContain('`~/.mine/settings.json` (line 2)');
  expect(text).toContain(`not valid JSON: ${join(home, SETTINGS)}`);
  expect(text).not.toContain('made-up');
});

test.for([
  ['a login that was cut off', 'Not logged in', { '.mine/login.json': '{"a' }, ['CONFIGURATION_FAILED']],
  ['a byte order mark', 'Not logged in', { [SETTINGS]: '\uFEFF{"apiKey":1}\r\n' }, ['AUTHENTICATION_FAILED']],
  ['a comma where it is allowed', 'Not logged in', { '.mine/loose.json': WITH_COMMA }, ['AUTHENTICATION_FAILED']],
  [
    'an invalid file with no credential',
    'Not logged in',
    { [SETTINGS]: '{,}' },
    ['AUTHENTICATION_FAILED', 'CONFIGURATION_FAILED'],
  ],
  [
    'an invalid file and another error',
    'status 429',
    { [SETTINGS]: WITH_COMMA },
    ['RATE_LIMITED', 'CONFIGURATION_FAILED'],
  ],
])('the findings for %s', async ([, words, files, codes]) => {
  expect((await failWith(words, { files })).codes).toEqual(codes);
});

test('an invalid file does not fail a CLI that works, and is still pointed out', async () => {
  const { report, text } = await failWith('', { files: { [SETTINGS]: WITH_COMMA }, script: 'write' });
  expect(report).toMatchObject({ status: 'READY', findings: [] });
  expect(text).toContain('not valid JSON: ');
});
