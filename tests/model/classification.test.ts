import { expect, test } from 'vitest';
import { MAX_SIDE_CALLS } from '../../harness/fakes/model/request-router.ts';
import { SPARE_REQUESTS } from '../../harness/fakes/model/turn.ts';
import { shellTool, startModel } from './clients.ts';

const prompt = [{ user: 'Do GO' }];
const noTools = { tools: [] };
const run = (command) => ({ tool: { kind: 'shell', command } });
const structured = (schema) => ({ response_format: { type: 'json_schema', json_schema: { schema } } });

test('the turn scripted last wins, and an earlier turn’s results do not move it on', async () => {
  const { model, ask } = await startModel();
  model.script('GO', [run('one')]);
  const { call } = await ask(prompt);
  model.script('NEXT', [run('two')]);
  expect((await ask([...prompt, { call, result: '' }, { user: 'NEXT' }])).call.input.command).toBe('two');
  expect((await ask(prompt)).call.input.command).toBe('one');
});

test('a trigger counts only in a user message', async () => {
  const { model, ask } = await startModel({ api: 'messages' });
  const turn = model.script('GO', [{ say: 'scripted' }]);
  const reply = await ask([{ user: 'Hi' }, { said: 'GO' }, { call: { id: 'a', name: 'bash' }, result: 'GO' }]);
  expect([reply.text, turn.requests.length, model.requests.length]).toEqual(['OK.', 0, 1]);
});

test('results are matched by name when the agent drops our ids, and its own calls are passed over', async () => {
  const { model, ask } = await startModel({ api: 'gemini' });
  const turn = model.script('GO', [run('one'), run('two')]);
  await ask(prompt);
  const history = [...prompt, { call: { name: 'context' }, result: 'not ours' }];
  expect((await ask(history)).call.input.command).toBe('one');
  expect((await ask([...history, { call: { name: 'bash' }, result: 'r' }])).call.input.command).toBe('two');
  expect(turn.toolCalls[0].result).toBe('r');
});

test('a history from which earlier results were pruned does not repeat a step', async () => {
  const { model, ask } = await startModel();
  model.script('GO', [run('one'), run('two')]);
  const first = await ask(prompt);
  const second = await ask([...prompt, { call: first.call, result: '' }]);
  expect((await ask([...prompt, { call: second.call, result: '' }])).text).toBe('Done.');
});

test('a request that follows the finished turn is not part of it', async () => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [{ say: 'scripted' }]);
  await ask(prompt);
  expect((await ask([...prompt, { said: 'scripted' }, { user: 'Suggest a next prompt' }])).text).toBe('OK.');
  expect(turn.requests).toHaveLength(1);
});

test.each([{ hold: 'x' }, { fail: 500, message: 'x' }, { breakAfter: 'x' }])(
  'side calls that quote the trigger do not meet %j',
  async (step) => {
    const { model, ask } = await startModel();
    const turn = model.script('GO', [step]);
    const title = structured({ properties: { title: { type: 'string' } } });
    const route = structured({ properties: { next: { enum: ['user', 'model'] }, score: { type: 'integer' } } });
    expect((await ask(prompt, { extra: title })).text).toBe('{"title":"Canary check"}');
    expect((await ask(prompt, { ...noTools, extra: route })).text).toBe('{"next":"user","score":1}');
    expect((await ask([{ user: 'Generate a short, clear title for: GO' }], noTools)).text).toBe('OK.');
    await ask([{ user: 'This one shows that the agent has tools' }]);
    expect((await ask(prompt, noTools)).text).toBe('OK.');
    expect((await ask(prompt, { tools: [{ ...shellTool, name: 'set_title' }] })).text).toBe('OK.');
    expect([turn.requests.length, model.requests.length]).toEqual([0, 6]);
    expect(await Promise.race([turn.held, 'not held'])).toBe('not held');
  },
);

test('an unrecognised side call that came first is let go once the real request arrives', async () => {
  const { model, post, read } = await startModel();
  const turn = model.script('GO', [{ hold: 'x' }]);
  const side = await post([{ user: 'Label this: GO' }], noTools);
  await post(prompt);
  expect((await read(side)).finished).toBe(true);
  expect(turn.requests).toMatchObject([{ tools: [{ name: 'bash' }] }]);
  expect(await Promise.race([turn.dropped, 'not dropped'])).toBe('not dropped');
});

test('an agent with no tools gets its turn, also when its system prompt mentions summaries', async () => {
  const { model, ask } = await startModel({ api: 'messages' });
  model.script('GO', [{ say: 'scripted' }]);
  const system = 'You are a coding agent. When you finish, write a summary of your changes.';
  expect((await ask(prompt, { ...noTools, extra: { system } })).text).toBe('scripted');
});

test('a review is answered as its turn says, and counted, even when it does not quote the prompt', async () => {
  const review = { name: 'review', reviews: true, matches: (r) => r.model === 'judge', answer: (_, ok) => `${ok}` };
  const { model, ask } = await startModel({ dialect: { sideCalls: [review] } });
  const denied = model.script('GO', [run('one')], { approve: false });
  const allowed = model.script('OTHER', [run('two')]);
  await ask(prompt);
  const asJudge = { extra: { model: 'judge' } };
  expect((await ask([{ user: 'May it run?' }], asJudge)).text).toBe('false');
  expect((await ask([{ user: 'OTHER' }], asJudge)).text).toBe('true');
  expect([denied.reviews, allowed.reviews, denied.requests.length]).toEqual([1, 1, 1]);
});

test('when no tool fits, the turn ends with text and names what was offered', async () => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [{ tool: { kind: 'write', path: 'a', content: 'b' } }]);
  expect(await ask(prompt)).toMatchObject({ call: undefined, finished: true });
  expect(turn.problem).toEqual({ kind: 'no-tool', message: expect.stringMatching(/no write tool.*offered: bash/) });
});

test('a turn’s requests are capped', async () => {
  const { model, post } = await startModel();
  const turn = model.script('GO', [{ fail: 500, message: 'x' }]);
  for (let sent = 0; sent <= SPARE_REQUESTS; sent++) await (await post(prompt)).text();
  expect(turn.problem).toBeUndefined();
  expect((await post(prompt)).status).toBe(400);
  expect([turn.problem?.kind, model.requests.length]).toEqual(['request-cap', SPARE_REQUESTS + 1]);
});

test('requests outside turns are capped until the next turn is scripted', async () => {
  const { model, post, ask } = await startModel({ stream: false });
  for (let sent = 0; sent < MAX_SIDE_CALLS; sent++) await ask(prompt);
  expect((await post(prompt)).status).toBe(400);
  expect(model.requests).toHaveLength(MAX_SIDE_CALLS);
  model.script('OTHER', []);
  expect((await post(prompt)).status).toBe(200);
});

test('closing the model is not the agent dropping a reply', async () => {
  const { model, ask } = await startModel();
  const turn = model.script('GO', [{ hold: 'x' }]);
  const reply = ask(prompt).catch(() => {});
  await turn.held;
  await Promise.all([model.close(), reply]);
  expect(await Promise.race([turn.dropped, 'not dropped'])).toBe('not dropped');
});

test('a blank trigger is refused, because it would match every prompt', async () => {
  const { model } = await startModel();
  expect(() => model.script(' ', [])).toThrow('not blank');
});
