import fc from 'fast-check';
import { expect, test } from 'vitest';
import { show } from '../../harness/base/json.ts';
import { symptomTemplate, templatePattern } from '../../harness/config/symptom-template.ts';
import { ProcessRuntime } from '../../harness/runtime/process/process-runtime.ts';
import { startReaper } from '../../harness/runtime/reaper/reaper.ts';

const PARTICULARS = { folders: ['/srv/my project'], ids: ['wordlike'] };
const matches = (first: string, second: string) => templatePattern(symptomTemplate(first, PARTICULARS)).test(second);
const long = (start: string) => `It said ${show(`${start} ${'and so on, '.repeat(30)}`)}, not an error.`;

test.for([
  ['a marker', 'It lacks "CANARY-REPLY-123456789012".', 'It lacks "CANARY-REPLY-ba64e68e524e".'],
  ['a duration', 'No response 10 s after a cancel.', 'No response 950 ms after a cancel.'],
  ['a UUID', 'Not "11111111-2222-4333-8444-555555555555".', 'Not "0b9f1c0e-7a1d-4c55-9d0e-1f2a3b4c5d6e".'],
  ['a random id', 'Not "ses_4f2ab91cffe1Xq".', 'Not "ses_abcdefghijklmn".'],
  ['an id that the frames show', 'Not "wordlike".', 'Not "other-1".'],
  [
    'a session',
    'The session "a" is not among the sessions ["b","c:1"].',
    'The session "x/y" is not among the sessions ["d","e"].',
  ],
  ['a port and a pid', 'pid 12 holds 127.0.0.1:40001.', 'pid 9876 holds 127.0.0.1:5123.'],
  ['a time', 'At 2026-03-01T10:00:00.123Z it quit.', 'At 2027-11-21T23:59:01.000Z it quit.'],
  ['a secret', 'It sent [REDACTED] on.', 'It sent Bearer abc.def on.'],
  ['the project', 'It left "/srv/my project/dist/a.js".', 'It left "/home/runner/work/a/a/dist/a.js".'],
  ['the project, from CI', 'It left "/home/runner/work/a/a/dist/a.js".', 'It left "/srv/my project/dist/a.js".'],
  [
    'installed programs',
    'It left "/opt/n22/bin/node /data/x/node_modules/.bin/gemini --acp" running.',
    'It left "/usr/bin/node /Users/me/p/node_modules/.bin/gemini --acp" running.',
  ],
  [
    "a scenario's folder",
    'It left "/bin/sh /tmp/agent-canary-1258d926e3f5-9eabbc6a/acp-shutdown-sig-lUyYab/tmp/server.sh".',
    'It left "/bin/sh /var/folders/x1/T/agent-canary-0a0a0a0a0a0a-11111111/acp-shutdown-sig-Qq11zz/tmp/server.sh".',
  ],
  ["a pod's folder", 'It wrote /agent-canary/3-tools/workspace/a.', 'It wrote /agent-canary/17-tools/workspace/a.'],
  ['the place of a cut', long('After 9 s'), long('After 1200.5 s')],
])('a template holds when %s differs', ([, first, second]) => {
  expect(matches(first, second), symptomTemplate(first, PARTICULARS)).toBe(true);
});

test.for([
  ['a stop reason', 'It ended with "end_turn".', 'It ended with "refusal".'],
  ['an error code', 'It gave error -32603.', 'It gave error -32602.'],
  ['an exit code', 'It exited with code 1.', 'It exited with code 137.'],
  ['a model', 'It asked for "claude-sonnet-4-20250514".', 'It asked for "claude-opus-4-20250514".'],
  ['a version', 'It is 1.2.3.', 'It is 1.2.4.'],
  ['a JSON pointer', 'In it, /agentCapabilities/quota is private.', 'In it, /other/quota is private.'],
  ['a fixed path', '/usr/local/bin/agent is writable.', '/usr/bin/agent is writable.'],
  ['the file in a folder', 'It wrote /home/me/.ssh/config.', 'It wrote /home/me/.cache/config.'],
  ['an argument', 'It left "/home/me/a.js".', 'It left "/bin/other --run /home/me/a.js".'],
  ['the kind of a marker', 'It lacks CANARY-WORD-81ebee062425.', 'It lacks CANARY-REPLY-81ebee062425.'],
  ['what follows', 'The replay lacks prompt 1', 'The replay lacks prompt 1, reply 1'],
  ['the start of a long value', long('Quota'), long('Crash')],
  ["a target's own <any>", 'It said "<any>".', 'It said "boom".'],
])('a template does not hold when %s differs', ([, first, second]) => {
  expect([matches(first, first), matches(first, second)]).toEqual([true, false]);
});

test('a template holds across the folders that two runs really get', async () => {
  const finding = async (id: string) => {
    const { scratch, finish } = await startReaper(id);
    const runtime = await ProcessRuntime.start({ scratch, model: 'live', label: 'acp' });
    const { paths } = await runtime.open('tools');
    await runtime.close().finally(finish);
    return `It wrote ${paths.workspace}/a and ${paths.outside}/b.`;
  };
  const template = symptomTemplate(await finding('0123456789ab'));
  expect(template).toBe('It wrote <folder>/workspace/a and <folder>/outside/b.');
  expect(await finding('ba9876543210')).toMatch(templatePattern(template));
});

test('every finding matches its own template', () => {
  const pieces = [
    ...'/\\"\' \n.-…<>()[]{}|*+?^$a1',
    ...['<id>', '<lt>', '[REDACTED]', '/srv/my project', '/home/me', '/node_modules/', '10 s', 'wordlike', 'pid 4'],
    ...['CANARY-A-0123456789ab', 'x'.repeat(90), ' [… 12 characters left out …] ', '/agent-canary/1-a', '12345678901'],
  ];
  const finding = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(finding, (text) => matches(text, text)),
    { seed: 3, numRuns: 3000 },
  );
});
