import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { OUTPUT_KEPT } from '../../harness/layers/doctor/capture.ts';
import { shareableVersion } from '../../harness/layers/doctor/probe.ts';
import { maskAssignments } from '../../harness/layers/doctor/secrets.ts';
import { doctorMarkdown } from '../../reports/doctor/markdown.ts';
import { runtimeText, taskText } from '../../reports/doctor/text.ts';
import { safeJson } from '../../reports/render/plain-text.ts';
import { examineHere, scriptRuntime } from './examine-here.ts';

const SEEDED = { seed: 8, numRuns: 300 };

test('a value that the output itself calls secret is masked, wherever it stands', () => {
  const forms = [
    'MY_API_KEY=%',
    '{"api_key": "%"}',
    String.raw`"{\"refresh_token\":\"%\"}"`,
    "password: '%'",
    'client_secret=%&next=1',
    'Authorization: Basic %',
    'https://user:%@provider.test',
  ];
  fc.assert(
    fc.property(
      fc.constantFrom(...forms),
      fc.stringMatching(/^[A-Za-z0-9]{16,60}$/),
      fc.lorem(),
      (form, secret, words) => {
        const text = `${words} ${form.replace('%', secret)} ${words}`;
        const redactor = new Redactor();
        maskAssignments(text, redactor);
        expect(redactor.text(text)).not.toContain(secret);
      },
    ),
    SEEDED,
  );
});

test.for([
  ['\r\ncodex-cli 0.172.0\r\n', 'codex-cli 0.172.0'],
  ['(node:12) DeprecationWarning: gone in 22.0\n0.72.0', '0.72.0'],
  ['WARNING: 1.5 is old\nLoaded settings\ntool 2.0', 'tool 2.0'],
  ['tool 2.0 (from /home/a user/bin)', 'tool 2.0 (from …'],
  ['tool 2.0 C:\\Users\\someone\\tool.exe', 'tool 2.0 …'],
  ['tool/2.0 linux-x64', 'tool/2.0 linux-x64'],
  ['/home/someone/v1.2/tool', 'unknown'],
  ['', 'unknown'],
])('the version in %j is %j', ([output, version]) => {
  expect(shareableVersion(output, new Redactor())).toBe(version);
});

test('a version is one short line with no path or control character', () => {
  const text = fc.string({ unit: 'binary' });
  fc.assert(
    fc.property(text, text, (before, after) => {
      const version = shareableVersion(`${before} 1.0 /home/someone/bin ${after}`, new Redactor());
      expect(version.length).toBeLessThanOrEqual(80);
      expect(version).not.toMatch(/someone|\p{Cc}/u);
    }),
    SEEDED,
  );
});

test('the JSON and the Markdown hold no output, path or secret, and a version stays text', async () => {
  const adapter = scriptRuntime(
    'printf "Private words: status 401 in $PWD for $MINE_PASS \\033]0;x\\007\\302\\233"; exit 1',
    {
      version: 'echo "1.0 | <b>@team API_KEY=made-up-in-version $0"',
      credentials: { env: ['MINE_PASS'] },
    },
  );
  const examined = await examineHere(adapter, { env: { MINE_PASS: 'made-up-in-task' } });
  const { shared, task } = examined;
  const markdown = doctorMarkdown(shared);
  for (const text of [safeJson(shared), markdown]) {
    expect(text).toContain('AUTHENTICATION_FAILED');
    expect(text).not.toMatch(/Private|made-up|canary-test-|agent-canary-[\da-f]{10}/);
  }
  expect(markdown).toContain('| 1.0 \\| `<b>@team` API_KEY=');
  expect(markdown).toContain('| task | FAIL |');

  for (const text of [runtimeText(examined), taskText('mine', task, []), safeJson(task)]) {
    expect(text).toContain('Private words');
    expect(text).not.toMatch(/made-up|[^\P{Cc}\n]/u);
  }
});

test('the cap on output leaves no end of a secret behind', async () => {
  const script = `echo API_KEY=made-up-${'z'.repeat(40)}; yes | head -c ${OUTPUT_KEPT - 20}`;
  const { task } = await examineHere(scriptRuntime(script));
  expect(task.stdout).toMatch(/^\[\d+ bytes left out\]\ny\n/);
});
