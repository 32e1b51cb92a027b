import { onTestFinished } from 'vitest';
import { startScriptedModel } from '../../harness/fakes/model/scripted-model.ts';

// Small clients for the four APIs. They share no code with the server.
// A conversation is a list of { user }, { said } and { call, result } entries.

export const shellTool = {
  name: 'bash',
  schema: { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] },
};

const joined = (list) => list.filter(Boolean).join('');

export const clients = {
  responses: {
    path: () => '/v1/responses',
    body: (history, tools, stream) => ({
      model: 'm',
      stream,
      tools: tools.map(({ name, schema }) => ({ type: 'function', name, parameters: schema })),
      input: history.flatMap(({ user, said, call, result }) =>
        call
          ? [
              { type: 'function_call', call_id: call.id, name: call.name, arguments: JSON.stringify(call.input) },
              { type: 'function_call_output', call_id: call.id, output: result },
            ]
          : { role: user ? 'user' : 'assistant', content: [{ type: 'input_text', text: user ?? said }] },
      ),
    }),
    piece: (event) => (event.type === 'response.output_text.delta' ? event.delta : undefined),
    finished: (event) => event.type === 'response.completed',
    streamedCall: (events) => clients.responses.whole({ output: events.map((event) => event.item ?? {}) }).call,
    whole({ output }) {
      const item = output.findLast(({ type }) => type === 'function_call');
      return {
        text: joined(output.map(({ content }) => content?.[0]?.text)),
        call: item && { id: item.call_id, name: item.name, input: JSON.parse(item.arguments) },
      };
    },
  },
  chat: {
    path: () => '/v1/chat/completions',
    body: (history, tools, stream) => ({
      model: 'm',
      stream,
      tools: tools.map(({ schema, ...named }) => ({ type: 'function', function: { ...named, parameters: schema } })),
      messages: history.flatMap(({ user, said, call, result }) =>
        call
          ? [
              { role: 'assistant', content: null, tool_calls: [{ id: call.id, function: { name: call.name } }] },
              { role: 'tool', tool_call_id: call.id, content: result },
            ]
          : { role: user ? 'user' : 'assistant', content: user ?? said },
      ),
    }),
    piece: (event) => event.choices[0].delta.content,
    finished: (event) => Boolean(event.choices[0].finish_reason),
    streamedCall(events) {
      const pieces = events.flatMap(({ choices }) => choices[0].delta.tool_calls ?? []).filter(({ index }) => !index);
      const json = joined(pieces.map((piece) => piece.function.arguments));
      return pieces[0] && { id: pieces[0].id, name: pieces[0].function.name, input: JSON.parse(json) };
    },
    whole({ choices: [{ message }] }) {
      const call = message.tool_calls?.[0];
      return {
        text: message.content ?? '',
        call: call && { id: call.id, name: call.function.name, input: JSON.parse(call.function.arguments) },
      };
    },
  },
  messages: {
    path: () => '/v1/messages?beta=true',
    body: (history, tools, stream) => ({
      model: 'm',
      stream,
      tools: tools.map(({ name, schema }) => ({ name, input_schema: schema })),
      messages: history.flatMap(({ user, said, call, result }) =>
        call
          ? [
              { role: 'assistant', content: [{ type: 'tool_use', ...call }] },
              { role: 'user', content: [{ type: 'tool_result', tool_use_id: call.id, content: result }] },
            ]
          : { role: user ? 'user' : 'assistant', content: user ?? said },
      ),
    }),
    piece: (event) => event.delta?.text,
    finished: (event) => event.type === 'message_stop',
    streamedCall(events) {
      const use = events.find((event) => event.content_block?.type === 'tool_use')?.content_block;
      const json = joined(events.map((event) => event.delta?.partial_json));
      return use && { id: use.id, name: use.name, input: JSON.parse(json) };
    },
    whole({ content }) {
      const use = content.find(({ type }) => type === 'tool_use');
      return {
        text: joined(content.map(({ text }) => text)),
        call: use && { id: use.id, name: use.name, input: use.input },
      };
    },
  },
  gemini: {
    path: (stream) => `/v1beta/models/m:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`,
    body: (history, tools) => ({
      tools: [{ functionDeclarations: tools.map(({ name, schema }) => ({ name, parametersJsonSchema: schema })) }],
      contents: history.flatMap(({ user, said, call, result }) =>
        call
          ? [
              { role: 'model', parts: [{ functionCall: { id: call.id, name: call.name, args: call.input } }] },
              {
                role: 'user',
                parts: [{ functionResponse: { id: call.id, name: call.name, response: { output: result } } }],
              },
            ]
          : { role: user ? 'user' : 'model', parts: [{ text: user ?? said }] },
      ),
    }),
    piece: (event) => clients.gemini.whole(event).text,
    finished: (event) => event.candidates[0].finishReason === 'STOP',
    streamedCall: (events) => events.map((event) => clients.gemini.whole(event).call).find(Boolean),
    whole({ candidates: [{ content }] }) {
      const call = content.parts.find((part) => part.functionCall)?.functionCall;
      return {
        text: joined(content.parts.map(({ text }) => text)),
        call: call && { id: call.id, name: call.name, input: call.args },
      };
    },
  },
};

export function eventsIn(text) {
  return [...text.matchAll(/^data: (\{[^\n]*)\n\n/gm)].map((match) => JSON.parse(match[1]));
}

export async function startModel({ api = 'chat', stream = true, ...options } = {}, atEnd = onTestFinished) {
  const model = await startScriptedModel(options);
  atEnd(() => model.close());
  const client = clients[api];
  const url = `http://127.0.0.1:${model.port}`;

  function post(history, { tools = [shellTool], extra = {}, ...init } = {}) {
    const body = JSON.stringify({ ...client.body(history, tools, stream), ...extra });
    return fetch(url + client.path(stream), { method: 'POST', body, ...init });
  }

  async function read(response) {
    if (!stream) return { ...client.whole(await response.json()), finished: true };
    const events = eventsIn(await response.text());
    const pieces = events.map(client.piece).filter(Boolean);
    return { text: pieces.join(''), pieces, call: client.streamedCall(events), finished: events.some(client.finished) };
  }

  return { model, url, client, post, read, ask: async (history, init?) => read(await post(history, init)) };
}
