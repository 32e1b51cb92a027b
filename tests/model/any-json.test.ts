import fc from 'fast-check';
import { expect, test } from 'vitest';
import claude from '../../adapters/claude.ts';
import codex from '../../adapters/codex.ts';
import geminiAdapter from '../../adapters/gemini.ts';
import { chat } from '../../harness/fakes/model/apis/chat.ts';
import { gemini } from '../../harness/fakes/model/apis/gemini.ts';
import { messages } from '../../harness/fakes/model/apis/messages.ts';
import { responses } from '../../harness/fakes/model/apis/responses.ts';
import { commonSideCalls } from '../../harness/fakes/model/side-calls.ts';
import { mapIntent } from '../../harness/fakes/model/tool-mapping.ts';
import { clients, shellTool } from './clients.ts';

const seeded = { seed: 2, numRuns: 400 };
const rules = [claude, codex, geminiAdapter].flatMap(({ dialect }) => dialect.sideCalls).concat(commonSideCalls);
const history = [{ user: 'a' }, { said: 'b' }, { call: { id: 'c', name: 'bash', input: {} }, result: 'd' }];
const schema = { properties: { title: { anyOf: [{ type: 'array', minItems: 1, items: {} }] } }, required: ['title'] };
const extras = {
  system: [{ text: 's' }],
  systemInstruction: { parts: [{ text: 's' }] },
  text: { format: { schema } },
  response_format: { json_schema: { schema } },
  output_config: { format: { schema } },
  generationConfig: { responseSchema: schema },
};

function slotsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...slotsIn(value[key])]);
}

// Wholly random JSON never gets past the top level, so random values also replace parts of a good request.
function bodies(api) {
  const good = JSON.stringify({ ...clients[api.name].body(history, [shellTool], true), ...extras });
  const damaged = fc.array(fc.tuple(fc.nat(), fc.jsonValue({ maxDepth: 2 })), { maxLength: 8 }).map((changes) => {
    const body = JSON.parse(good);
    const slots = slotsIn(body);
    for (const [index, value] of changes) {
      const [holder, key] = slots[index % slots.length];
      holder[key] = value;
    }
    return body;
  });
  return fc.oneof(fc.dictionary(fc.string(), fc.jsonValue()), { arbitrary: damaged, weight: 5 });
}

test.each([responses, chat, messages, gemini])('$name: any JSON body gives a well-formed request', (api) => {
  const url = new URL(clients[api.name].path(true), 'http://127.0.0.1');
  const property = fc.property(bodies(api), (body) => {
    const request = { api: api.name, headers: {}, body, ...api.parse(body, url) };
    const strings = [request.model, ...request.tools.map(({ name }) => name), ...request.messages.map((m) => m.text)];
    expect(strings.filter((value) => typeof value !== 'string')).toEqual([]);
    for (const rule of rules) if (rule.matches(request)) expect(rule.answer(request, true)).toBeTypeOf('string');
    const call = mapIntent({ kind: 'read', path: 'p' }, request.tools);
    if (call) expect(JSON.stringify(call.input)).toContain("'p'");
  });
  fc.assert(property, seeded);
});
