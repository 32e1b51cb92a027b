// `chat.send` has no system prompt and no tools, so both travel as tagged text, and a tool call comes back as text.
import { at, isObject, type JsonObject, listAt } from '../../../base/json.ts';
import { OPENAI_COMPAT, type Task } from '../a2a.ts';
import { parseFrame } from '../protocol.ts';

const CALLING_RULES = `The caller runs the functions below. To call one, reply with this JSON and nothing else, with no code fence:
{"tool_calls":[{"id":"call_<unique>","function":{"name":"<name>","arguments":{}}}]}
Prefer them to any tool of your own. If the history already holds a call's result, do not call again: answer from it in plain words.`;

export function extensionOf({ message }: Task): JsonObject | undefined {
  const extension = message.metadata?.[OPENAI_COMPAT];
  return isObject(extension) ? extension : undefined;
}

/** Takes both forms of the extension: separate keys, and a whole Chat Completions request. */
export function wrapPrompt(extension: JsonObject, text: string): string {
  const request = at(extension, 'chat_completions_request') ?? extension;
  const messages = listAt(request, 'messages');
  const isSystem = (message: unknown): boolean => ['system', 'developer'].includes(String(at(message, 'role')));
  const system = [at(request, 'system'), ...messages.filter(isSystem).map((message) => at(message, 'content'))];
  const history = [...listAt(request, 'tool_call_history'), ...messages.filter((message) => !isSystem(message))];
  // The last user message is the task's own text.
  if (at(history.at(-1), 'role') === 'user') history.pop();
  const tools = listAt(request, 'tools');
  const choice = at(request, 'tool_choice') ?? 'auto';
  const calling =
    tools.length > 0 && choice !== 'none' ? [CALLING_RULES, { functions: tools, tool_choice: choice }] : [];
  return [
    tagged('system_instructions', [...system, ...calling]),
    tagged('tool_call_history', history.length > 0 ? [history] : []),
    tagged('user_message', [text]),
  ]
    .join('')
    .trimEnd();
}

function tagged(tag: string, items: unknown[]): string {
  const lines = items.filter(Boolean).map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
  // What the caller wrote must not be able to close its own block.
  const body = lines.join('\n').replaceAll(`</${tag}`, `<\\/${tag}`);
  return body && `<${tag}>\n${body}\n</${tag}>\n\n`;
}

/** The envelope, if the reply is one and nothing else. */
export function envelopeIn(reply: string): JsonObject | undefined {
  const parsed = parseFrame(reply.trim());
  return isObject(parsed) && Array.isArray(parsed.tool_calls) ? parsed : undefined;
}
