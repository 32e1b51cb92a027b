import { messageOf } from '../../base/errors.ts';
import { stringAt } from '../../base/json.ts';
import type { AgentPrompt } from './agent-request.ts';

/** The scripted model takes a request that offers no tool for a side call. */
const TOOLS = [{ type: 'function', function: { name: 'wait', parameters: { type: 'object', properties: {} } } }];

/** Takes a turn as a plain agent does: it sends the history to the scripted model, and streams the text that comes. */
export async function askModel(prompt: AgentPrompt, port: number): Promise<void> {
  const { session, options, signal } = prompt;
  const body = { model: options.model, stream: true, tools: TOOLS, messages: session.history.slice(0, -1) };
  try {
    const url = `http://127.0.0.1:${port}/v1/chat/completions`;
    const response = await fetch(url, { method: 'POST', body: JSON.stringify(body), signal });
    if (!response.ok || !response.body) throw new Error(stringAt(await response.json(), 'error', 'message'));
    let pending = '';
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const lines = (pending + text).split('\n');
      pending = lines.pop() ?? '';
      for (const line of lines.filter((each) => each.startsWith('data: {'))) {
        const piece = JSON.parse(line.slice('data: '.length)).choices[0]?.delta?.content;
        if (piece) prompt.say(piece);
      }
    }
    prompt.end();
  } catch (error) {
    if (signal.aborted) prompt.end('cancelled');
    else prompt.fail({ message: messageOf(error) });
  }
}
