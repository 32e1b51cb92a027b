import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { onTestFinished } from 'vitest';
import { startScriptedModel } from '../../harness/fakes/model/scripted-model.ts';

// A conversation through each maker's SDK. `ask` gives what the SDK made of a reply, and keeps the reply in the history
// in the SDK's own form. `answer` adds the results of its calls.

const schema = { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] };
const options = (baseURL) => ({ baseURL, apiKey: 'made-up', maxRetries: 0 });
const joined = (list, pick) => list.map((each) => pick(each) ?? '').join('');

async function readAll(stream) {
  const events = [];
  for await (const event of stream) events.push(structuredClone(event));
  return events;
}

function responses(url, stream) {
  const api = new OpenAI(options(`${url}/v1`)).responses;
  const input = [{ role: 'user', content: 'Do GO' }];
  const tools = [{ type: 'function', name: 'bash', parameters: schema }];
  return {
    async ask() {
      const body = { model: 'm', input, tools };
      const running = stream && api.stream(body);
      const events = running ? await readAll(running) : [];
      const { output, status, incomplete_details, usage } = await (running
        ? running.finalResponse()
        : api.create(body));
      input.push(...output);
      // The last event repeats the whole reply, which would hide a fault in the pieces.
      const deltas = (name, index?) =>
        joined(events, (event) =>
          event.type === name && (index ?? event.output_index) === event.output_index ? event.delta : '',
        );
      const parts = (field) =>
        joined(
          output.flatMap((item) => item[field] ?? []),
          ({ text }) => text,
        );
      return {
        text: stream ? deltas('response.output_text.delta') : parts('content'),
        reasoning: stream ? deltas('response.reasoning_summary_text.delta') : parts('summary'),
        calls: output.flatMap((item, index) => {
          if (item.type !== 'function_call') return [];
          const json = stream ? deltas('response.function_call_arguments.delta', index) : item.arguments;
          return { id: item.call_id, name: item.name, input: JSON.parse(json) };
        }),
        order: output.map(({ type }) => type),
        finish: incomplete_details?.reason ?? status,
        usage,
      };
    },
    answer: (results) =>
      input.push(...results.map(([{ id }, output]) => ({ type: 'function_call_output', call_id: id, output }))),
  };
}

function chat(url, stream) {
  const api = new OpenAI(options(`${url}/v1`)).chat.completions;
  const messages = [{ role: 'user', content: 'Do GO' }];
  const tools = [{ type: 'function', function: { name: 'bash', parameters: schema } }];
  return {
    async ask() {
      const body = { model: 'm', messages, tools };
      const running = stream && api.stream({ ...body, stream_options: { include_usage: true } });
      const chunks = running ? await readAll(running) : [];
      const { choices, usage } = await (running ? running.finalChatCompletion() : api.create(body));
      const [{ message, finish_reason }] = choices;
      // The field is not OpenAI's own, so the SDK does not join its pieces.
      if (stream) message.reasoning_content = joined(chunks, (chunk) => chunk.choices[0]?.delta.reasoning_content);
      messages.push(message);
      return {
        text: message.content ?? '',
        reasoning: message.reasoning_content ?? '',
        calls: (message.tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => ({
          id,
          name,
          input: JSON.parse(json),
        })),
        finish: finish_reason,
        usage,
      };
    },
    answer: (results) =>
      messages.push(...results.map(([{ id }, content]) => ({ role: 'tool', tool_call_id: id, content }))),
  };
}

function anthropic(url, stream, tools = [{ name: 'bash', input_schema: schema }]) {
  const api = new Anthropic(options(url)).messages;
  const messages = [{ role: 'user', content: 'Do GO' }];
  return {
    async ask() {
      const body = { model: 'm', max_tokens: 100, messages, tools };
      const { content, stop_reason, usage } = await (stream ? api.stream(body).finalMessage() : api.create(body));
      messages.push({ role: 'assistant', content });
      return {
        text: joined(content, ({ text }) => text),
        reasoning: joined(content, ({ thinking, signature }) => signature && thinking),
        calls: content.filter(({ type }) => type === 'tool_use').map(({ id, name, input }) => ({ id, name, input })),
        order: content.map(({ type }) => type),
        finish: stop_reason,
        usage,
      };
    },
    answer: (results) =>
      messages.push({
        role: 'user',
        content: results.map(([{ id }, content, is_error]) => ({
          type: 'tool_result',
          tool_use_id: id,
          content,
          is_error,
        })),
      }),
  };
}

function gemini(url, stream) {
  const api = new GoogleGenAI({ apiKey: 'made-up', vertexai: false, httpOptions: { baseUrl: url } }).models;
  const contents = [{ role: 'user', parts: [{ text: 'Do GO' }] }];
  const config = { tools: [{ functionDeclarations: [{ name: 'bash', parametersJsonSchema: schema }] }] };
  return {
    async ask() {
      const body = { model: 'm', contents, config };
      const chunks = stream ? await readAll(await api.generateContentStream(body)) : [await api.generateContent(body)];
      const parts = chunks.flatMap(({ candidates }) => candidates[0].content?.parts ?? []);
      contents.push({ role: 'model', parts });
      const kinds = parts.map(
        ({ thought, functionCall }) => (thought && 'thought') || (functionCall ? 'functionCall' : 'text'),
      );
      return {
        text: joined(parts, ({ text, thought }) => (thought ? '' : text)),
        reasoning: joined(parts, ({ text, thought }) => (thought ? text : '')),
        calls: parts.flatMap(({ functionCall: call }) =>
          call ? { id: call.id, name: call.name, input: call.args } : [],
        ),
        order: kinds.filter((kind, index) => kind !== kinds[index - 1]),
        finish: chunks.at(-1)?.candidates[0].finishReason,
        usage: chunks.at(-1)?.usageMetadata,
      };
    },
    answer: (results) =>
      contents.push({
        role: 'user',
        parts: results.map(([{ id, name }, text, isError]) => ({
          functionResponse: { id, name, response: { [isError ? 'error' : 'output']: text } },
        })),
      }),
  };
}

export const sdks = { responses, chat, messages: anthropic, gemini };

export async function converse({ api, stream, tools = undefined }, steps) {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  return { turn: model.script('GO', steps), ...sdks[api](`http://127.0.0.1:${model.port}`, stream, tools) };
}
