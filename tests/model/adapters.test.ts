import { expect, test } from 'vitest';
import claude from '../../adapters/claude.ts';
import codex from '../../adapters/codex.ts';
import copilot from '../../adapters/copilot.ts';
import gemini from '../../adapters/gemini.ts';
import generic from '../../adapters/generic.ts';
import opencode from '../../adapters/opencode.ts';
import qwen from '../../adapters/qwen.ts';
import { startModel } from './clients.ts';

const prompt = [{ user: 'Do GO' }];

test.each([codex, claude, gemini, opencode, copilot, qwen, generic])(
  '$name is given the address and the key',
  (adapter) => {
    const launch = JSON.stringify(adapter.scripted({ url: 'http://127.0.0.1:1', key: 'made-up', paths: {} }));
    expect(launch).toContain('http://127.0.0.1:1');
    expect(launch).toContain('made-up');
  },
);

test('codex: the script for `exec` passes any text on unchanged', async () => {
  const command = 'echo "a\\b" `c` \'d\'\n\u2028';
  const { input } = codex.dialect.toolCall({ kind: 'shell', command }, { tools: [{ name: 'exec' }] });
  const run = new Function('tools', 'text', `return (async () => {\n${input}\n})()`);
  const printed = [];
  await run({ exec_command: async ({ cmd }) => cmd }, (value) => printed.push(value));
  expect(printed).toEqual([command]);
});

test('codex: without `exec`, the choice is left to the generic mapping', () => {
  const tools = [{ name: 'exec_command', schema: {} }];
  expect(codex.dialect.toolCall({ kind: 'shell', command: 'ls' }, { tools })).toBeUndefined();
});

test.each([
  [codex, 'responses', { headers: { 'x-openai-subagent': 'guardian' } }, '{"outcome":"allow"}', '{"outcome":"deny"}'],
  [
    claude,
    'messages',
    { tools: [], extra: { system: 'Say <severity>N</severity>' } },
    '<severity>0<',
    '<severity>100<',
  ],
  [claude, 'messages', { tools: [], extra: { system: 'Say <block>no</block>' } }, '<block>no<', '<block>yes<'],
])('review %#: allows and denies in the agent’s own words', async ({ dialect }, api, review, allow, deny) => {
  const { model, ask } = await startModel({ api, dialect });
  for (const approve of [true, false]) {
    const turn = model.script('GO', [{ fail: 500, message: 'x' }], { approve });
    expect((await ask(prompt, review)).text).toContain(approve ? allow : deny);
    expect([turn.reviews, turn.requests.length]).toEqual([1, 0]);
  }
});

test('claude: a request for a summary has tools and a marker, and is still no part of the turn', async () => {
  const { model, ask } = await startModel({ api: 'messages', dialect: claude.dialect });
  const turn = model.script('GO', [{ fail: 'context-length' }]);
  const { text } = await ask([...prompt, { said: 'Hello.' }, { user: 'Write this, followed by a <summary> block.' }]);
  expect([text, turn.requests]).toEqual(['<summary>Earlier replies:\nHello.\n</summary>', []]);
});
