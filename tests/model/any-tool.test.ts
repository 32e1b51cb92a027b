import { expect, test } from 'vitest';
import { refuseUnreachable, validateStep } from '../../harness/vitest/fixtures/steps.ts';
import { shellTool, startModel } from './clients.ts';

const prompt = [{ user: 'Do GO' }];
const string = { type: 'string' };
const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const tool = (name, properties = {}) => ({ name, schema: object(properties) });
const search = tool('ToolSearch', { query: string });
const echo = { call: { name: 'canary_echo', input: { text: 'hi' } } };

test.for([
  ['canary_echo', 'mcp__one__canary_echo'],
  ['canary_echo', 'one-canary-echo'],
  ['one__canary_echo', 'mcp_one_canary_echo'],
  ['canary_echo', 'One.Canary_Echo'],
  [/echo$/g, 'one_canary_echo'],
])('%s names %s, and the arguments come from its schema', async ([name, offered]) => {
  const { model, ask } = await startModel();
  model.script('GO', [{ call: { name } }]);
  const { call } = await ask(prompt, { tools: [shellTool, tool(offered, { depth: { type: 'integer', minimum: 3 } })] });
  expect(call).toMatchObject({ name: offered, input: { depth: 3 } });
});

test('responses: a namespace tells two tools of one name apart', async () => {
  const { model, post } = await startModel({ api: 'responses', stream: false });
  model.script('GO', [{ call: { name: 'two__echo', input: ({ namespace }) => ({ namespace }) } }]);
  const inner = [{ type: 'function', name: 'echo', parameters: {} }];
  const tools = ['mcp__one', 'mcp__two'].map((name) => ({ type: 'namespace', name, tools: inner }));
  const { output } = await (await post(prompt, { extra: { tools } })).json();
  expect(output).toMatchObject([{ name: 'echo', namespace: 'mcp__two', arguments: '{"namespace":"mcp__two"}' }]);
});

test.for([true, false])('a tool that is not on offer is searched for once (found: %s)', async (isFound) => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [{ ...echo, text: 'Calling.' }]);
  const first = await ask(prompt, { tools: [shellTool, search] });
  expect(first).toMatchObject({ text: '', call: { name: 'ToolSearch', input: { query: 'canary_echo' } } });

  const tools = [shellTool, search, ...(isFound ? [tool('mcp__one__canary_echo')] : [])];
  await ask([...prompt, { call: first.call, result: '' }], { tools });
  expect(turn.toolCalls.map(({ call }) => call.name)).toEqual(isFound ? ['mcp__one__canary_echo'] : []);
  expect(turn.problem?.kind).toBe(isFound ? undefined : 'no-tool');
});

test.for(['one__canary_echo', 'other'])('a dispatcher calls %s only if the search found what fits', async (found) => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [echo]);
  const tools = [search, tool('use_tool', { tool_name: string, tool_input: { type: 'object' } })];
  const { call } = await ask(prompt, { tools });
  await ask([...prompt, { call, result: JSON.stringify({ tools: [{ tool_name: found }] }) }], { tools });
  const dispatched = { name: 'use_tool', input: { tool_name: found, tool_input: { text: 'hi' } } };
  expect(turn.toolCalls.map((each) => each.call)).toEqual(found === 'other' ? [] : [dispatched]);
});

test("responses: the API's own tool search brings the tool", async () => {
  const { model, post } = await startModel({ api: 'responses', stream: false });
  model.script('GO', [echo]);
  const tools = [{ type: 'tool_search', execution: 'client', parameters: search.schema }];
  const input = [{ role: 'user', content: 'GO' }];
  const next = async () => (await (await post([], { extra: { tools, input } })).json()).output[0];

  const searching = await next();
  expect(searching).toMatchObject({ type: 'tool_search_call', arguments: { query: 'canary_echo' } });
  const found = [{ type: 'function', name: 'canary_echo', parameters: {} }];
  input.push(searching, { type: 'tool_search_output', call_id: searching.call_id, tools: found });
  expect(await next()).toMatchObject({ type: 'function_call', name: 'canary_echo' });
});

test.for(['mcp__one__canary_echo', 'other'])('a code tool that has %s calls it only if it fits', async (inner) => {
  const { model, post } = await startModel({ api: 'responses', stream: false });
  const turn = model.script('GO', [echo]);
  const tools = [{ type: 'custom', name: 'exec', description: 'See `ALL_TOOLS`.' }];
  const input = [{ role: 'user', content: 'GO' }];
  const [call] = (await (await post([], { extra: { tools, input } })).json()).output;

  const run = new Function('ALL_TOOLS', 'tools', 'text', `return (async () => {\n${call.input}\n})()`);
  const print = (output) => input.push(call, { type: 'custom_tool_call_output', call_id: call.call_id, output });
  await run([{ name: inner }], { [inner]: async ({ text }) => `got ${text}` }, print);
  await post([], { extra: { tools, input } });
  if (inner === 'other') expect(turn.problem.message).toContain('named canary_echo (offered: exec, other)');
  else expect([turn.problem, turn.toolCalls[0].result]).toEqual([undefined, 'got hi']);
});

test.for(['canary_echo', 'other'])('a code tool with %s in a group calls it only if it fits', async (inner) => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [echo]);
  const tools = [{ ...tool('run_typescript', { code: string }), description: 'Call `tools.<group>.<function>`.' }];
  const { call } = await ask(prompt, { tools });

  const run = new Function('tools', `${call.input.code}\nreturn main();`);
  const result = await run({ one: { [inner]: async ({ text }) => `got ${text}` } });
  await ask([...prompt, { call, result }], { tools });
  if (inner === 'other') expect(turn.problem.message).toContain('(offered: run_typescript, one.other)');
  else expect([turn.problem, turn.toolCalls[0].result]).toEqual([undefined, 'got hi']);
});

const listOf = (properties) => ({ type: 'array', items: object(properties) });
test.for([
  [
    tool('update_plan', { plan: listOf({ step: string, status: string }) }),
    { plan: [{ step: 'A', status: 'in_progress' }] },
  ],
  [
    tool('TodoWrite', { todos: listOf({ content: string, activeForm: string, status: string, priority: string }) }),
    { todos: [{ content: 'A', activeForm: 'A', status: 'in_progress', priority: 'medium' }] },
  ],
  [
    tool('write_todos', {
      todos: listOf({ id: string, description: string, status: { enum: ['new', 'In-Progress'] } }),
    }),
    { todos: [{ id: '1', description: 'A', status: 'In-Progress' }] },
  ],
  [
    {
      name: 'todo',
      schema: {
        $defs: { Item: object({ content: string, status: { $ref: '#/$defs/Status' } }) },
        ...object({
          action: { enum: ['read', 'write'] },
          todos: { anyOf: [{ type: 'array', items: { $ref: '#/$defs/Item' } }, { type: 'null' }] },
        }),
      },
    },
    { action: 'write', todos: [{ content: 'A', status: 'in_progress' }] },
  ],
  [tool('TodoList', { todos: listOf({ title: string }) }), { todos: [{ title: 'A' }] }],
  [tool('enter_plan_mode', { reason: string }), undefined],
])('a plan takes the form of tool %#', async ([offered, input]) => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [{ plan: [{ step: 'A', status: 'in_progress' }] }]);
  expect((await ask(prompt, { tools: [shellTool, offered] })).call?.input).toEqual(input);
  expect(turn.problem?.kind).toBe(input ? undefined : 'no-tool');
});

test("a subagent gets its own steps, even with its parent's history, and the parent goes on after it", async () => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [
    { subagent: [{ tool: { kind: 'shell', command: 'ls' } }, { say: 'Child.' }] },
    { say: 'Parent.' },
  ]);
  const types = { enum: ['explore', 'general'] };
  const task = tool('task', {
    prompt: string,
    subagent_type: types,
    run_in_background: { type: 'boolean', default: true },
  });
  const { call } = await ask(prompt, { tools: [shellTool, task] });
  expect(call.input).toMatchObject({ subagent_type: 'general', run_in_background: false });

  const child = [...prompt, { user: call.input.prompt }];
  const ls = await ask(child);
  const last = await ask([...child, { call: ls.call, result: 'files' }], {
    tools: [shellTool, tool('complete_task', { result: string })],
  });
  expect(last.call).toMatchObject({ name: 'complete_task', input: { result: 'Child.' } });
  expect((await ask([...prompt, { call, result: 'Child.' }])).text).toBe('Parent.');
  expect(
    [turn, ...turn.subagents].map(({ requests, toolCalls }) => [
      requests.length,
      toolCalls.map(({ result }) => result),
    ]),
  ).toEqual([
    [2, ['Child.']],
    [2, ['files']],
  ]);
});

test('a subagent that starts in the background is waited for, and its parent holds and releases its reply', async () => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [{ subagent: [{ hold: 'a', rest: 'z' }] }, { say: 'Parent.' }]);
  const tools = [tool('spawn_agent', { message: string }), tool('wait_agent', { targets: listOf({}), timeout_ms: {} })];
  const { call } = await ask(prompt, { tools });
  const history = [...prompt, { call, result: '{"agent_id":"7"}' }];
  const wait = await ask(history, { tools });
  expect(wait.call).toMatchObject({ name: 'wait_agent', input: { targets: ['7'] } });

  const child = ask([{ user: call.input.message }]);
  await turn.held;
  turn.release();
  expect((await child).text).toMatch(/^a.*z$/);
  expect((await ask([...history, { call: wait.call, result: '' }], { tools })).text).toBe('Parent.');
  expect(turn.toolCalls).toHaveLength(1);
});

test('a lost result stays missing, a doubled one is counted, and results with new ids go by name', async () => {
  const { model, ask } = await startModel();
  const names = ['a', 'b', 'c'];
  const turn = model.script('GO', [{ reply: names.map((name) => ({ call: { name } })) }]);
  const { call } = await ask(prompt, { tools: names.map((name) => tool(name)) });
  const renamed = { call: { id: 'own', name: 'c' }, result: 'rc' };
  await ask([...prompt, renamed, { call, result: 'ra' }, { call, result: 'ra' }]);
  expect(turn.toolCalls.map(({ result, results }) => [result, results])).toEqual([
    ['ra', 2],
    [undefined, 0],
    ['rc', 1],
  ]);
});

test.for([
  [{ think: 'Hm.' }, "add `say: ''`"],
  [{ reply: [{ say: 'a' }, { thnik: 'b' }] }, /part 2 .*Did you mean "think"/],
  [{ reply: [{ say: 'a', finish: 'length' }] }, 'finish is not a known key'],
  [{ reply: [] }, 'must not be empty'],
  [{ say: 'a', finish: 'lenght' }, 'Did you mean "length"'],
  [{ say: 'a', usage: { input: 1, cached: 2 } }, '`input` must include `cached`'],
  [{ say: 'a', pieces: 0 }, '1 or more'],
  [{ fail: 'context' }, '"context-length"'],
  [{ plan: [{ step: 'a', status: 'complete' }] }, 'Did you mean "completed"'],
  [{ subagent: [{ sya: 'a' }] }, "the subagent's step 1"],
  [{ subagent: [{ say: 'a' }, { say: 'b' }] }, 'ends the turn'],
])('model.next refuses %j', ([step, message]) => {
  expect(() => validateStep(step, 0)).toThrow(message);
});

test('a step may follow any call, and a failure that has `times`', () => {
  const steps = [
    { reply: [{ think: 'a' }, echo] },
    { plan: [] },
    { subagent: [{ say: 'a' }] },
    { empty: true, times: 1 },
    { say: '' },
  ];
  expect(() => refuseUnreachable(steps.map(validateStep))).not.toThrow();
  expect(() => refuseUnreachable([{ empty: true }, { say: '' }])).toThrow('ends the turn');
});
