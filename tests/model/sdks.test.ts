import { describe, expect, test } from 'vitest';
import { longText } from '../../harness/fakes/model/long-text.ts';
import { converse, sdks } from './sdks.ts';

const shell = (command) => ({ tool: { kind: 'shell', command } });

const EXPECTED = {
  responses: {
    finish: { stop: 'completed', calls: 'completed', length: 'max_output_tokens', filter: 'content_filter' },
    order: ['reasoning', 'message', 'function_call', 'message', 'function_call'],
    usage: {
      input_tokens: 1000,
      input_tokens_details: { cached_tokens: 300 },
      output_tokens: 70,
      output_tokens_details: { reasoning_tokens: 20 },
      total_tokens: 1070,
    },
    tooLong: { code: 'context_length_exceeded', message: expect.stringContaining('exceeds the context window') },
  },
  chat: {
    finish: { stop: 'stop', calls: 'tool_calls', length: 'length', filter: 'content_filter' },
    usage: {
      prompt_tokens: 1000,
      prompt_tokens_details: { cached_tokens: 300 },
      completion_tokens: 70,
      completion_tokens_details: { reasoning_tokens: 20 },
      total_tokens: 1070,
    },
    tooLong: {
      status: 400,
      code: 'context_length_exceeded',
      message: expect.stringContaining('maximum context length'),
    },
  },
  messages: {
    finish: { stop: 'end_turn', calls: 'tool_use', length: 'max_tokens', filter: 'refusal' },
    order: ['thinking', 'text', 'tool_use', 'text', 'tool_use'],
    usage: { input_tokens: 700, cache_read_input_tokens: 300, output_tokens: 70 },
    tooLong: {
      status: 400,
      error: { error: { type: 'invalid_request_error' } },
      message: expect.stringMatching(/prompt is too long: \d+ tokens > \d+/),
    },
  },
  gemini: {
    finish: { stop: 'STOP', calls: 'STOP', length: 'MAX_TOKENS', filter: 'SAFETY' },
    order: ['thought', 'text', 'functionCall', 'text', 'functionCall'],
    usage: {
      promptTokenCount: 1000,
      cachedContentTokenCount: 300,
      candidatesTokenCount: 50,
      thoughtsTokenCount: 20,
      totalTokenCount: 1070,
    },
    tooLong: { status: 400, message: expect.stringContaining('exceeds the maximum number of tokens') },
  },
};

describe.each(Object.keys(sdks).flatMap((api) => [true, false].map((stream) => ({ api, stream }))))(
  'the SDK for $api, stream $stream',
  (how) => {
    const { finish, order, usage, tooLong } = EXPECTED[how.api];

    test('reads reasoning, text and several calls in order, and each result finds its call', async () => {
      const reply = [{ say: 'Before. ' }, shell('echo "é"'), { say: 'Between.' }, shell('two')];
      const { turn, ask, answer } = await converse(how, [{ think: 'Let me see.', reply }, { say: 'After.' }]);

      const first = await ask();
      expect(first).toMatchObject({ reasoning: 'Let me see.', text: 'Before. Between.', finish: finish.calls });
      expect(first.order).toEqual(order);
      expect(first.calls.map(({ input }) => input)).toEqual([{ command: 'echo "é"' }, { command: 'two' }]);

      answer([
        [first.calls[1], 'second', true],
        [first.calls[0], 'first'],
      ]);
      expect(await ask()).toMatchObject({ text: 'After.', calls: [], finish: finish.stop });
      const isError = ['messages', 'gemini'].includes(how.api) || undefined;
      expect(turn.toolCalls.map(({ call: _call, ...rest }) => rest)).toEqual([
        { result: 'first', results: 1 },
        { result: 'second', results: 1, isError },
      ]);
      const history = turn.requests[1].messages.filter(({ role }) => role === 'assistant');
      expect(history.flatMap(({ calls = [] }) => calls)).toEqual(first.calls);
      expect(history.map(({ reasoning }) => reasoning).join('')).toBe('Let me see.');
      expect(history.map(({ text }) => text).join('')).toMatch(/^Before\. \n?Between\.$/);
    });

    test('reads a long reply whose bytes are cut, and the chosen token counts', async () => {
      const say = longText();
      const counts = { input: 1000, cached: 300, output: 70, reasoning: 20 };
      const { ask } = await converse(how, [{ say, pieces: 5, cutBytes: true, usage: counts }]);
      expect(await ask()).toMatchObject({ text: say, usage });
    });

    test.each(['length', 'filter'])('sees a reply end by %s, also when it asks for the rest', async (reason) => {
      const { ask } = await converse(how, [{ say: 'Cut sh', finish: reason }]);
      for (const reply of [await ask(), await ask()]) {
        expect(reply).toMatchObject({ text: 'Cut sh', finish: finish[reason] });
      }
    });

    test('reads a reply with no content', async () => {
      const { ask } = await converse(how, [{ say: '' }]);
      expect(await ask()).toMatchObject({ text: '', calls: [], finish: finish.stop });
    });

    test("throws the provider's error for a context that is too long, at each retry", async () => {
      const { ask } = await converse(how, [{ fail: 'context-length' }]);
      await expect(ask()).rejects.toMatchObject(tooLong);
      await expect(ask()).rejects.toMatchObject(tooLong);
    });

    test.each([{ empty: true }, { endAfter: 'Half' }, { fail: 503 }])(
      'gets no finished reply from %j, until its times are up',
      async (step) => {
        const { ask, turn } = await converse(how, [{ ...step, times: 2 }, { say: 'At last.' }]);
        // Some SDKs throw, and some give what they have.
        const ending = () =>
          ask().then(
            (reply) => reply.finish,
            () => 'thrown',
          );
        for (const each of [await ending(), await ending()])
          expect(['thrown', 'in_progress', undefined]).toContain(each);
        expect((await ask()).text).toBe('At last.');
        expect(turn.requests).toHaveLength(3);
      },
    );
  },
);

test.each([
  ['text_editor_20250124', 'str_replace_editor'],
  ['text_editor_20250728', 'str_replace_based_edit_tool'],
])("Anthropic's built-in bash and %s get the arguments that they take", async (type, name) => {
  const tools = [
    { type: 'bash_20250124', name: 'bash' },
    { type, name },
    { type: 'web_search_20250305', name: 'web_search' },
  ];
  const reply = [
    shell('ls'),
    { tool: { kind: 'read', path: '/a' } },
    { tool: { kind: 'write', path: '/b', content: 'c' } },
  ];
  const { ask, turn } = await converse({ api: 'messages', stream: true, tools }, [{ reply }]);

  expect((await ask()).calls.map((call) => [call.name, call.input])).toEqual([
    ['bash', { command: 'ls' }],
    [name, { command: 'view', path: '/a' }],
    [name, { command: 'create', path: '/b', file_text: 'c' }],
  ]);
  expect(turn.requests[0].tools.map((tool) => tool.name)).toEqual(['bash', name]);
});
