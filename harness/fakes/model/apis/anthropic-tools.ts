import { type JsonObject, stringOf } from '../../../base/json.ts';
import type { OfferedTool } from '../../../config/model-script.ts';
import { offeredTool } from './api.ts';

const text = { type: 'string' };

/** A request names these by a dated type and gives no schema, because Anthropic's models are trained on them. */
const BUILT_IN: Record<string, JsonObject> = {
  bash: { type: 'object', properties: { command: text, restart: { type: 'boolean' } }, required: ['command'] },
  text_editor: {
    type: 'object',
    properties: {
      command: { type: 'string', enum: ['view', 'create', 'str_replace', 'insert'] },
      path: text,
      file_text: text,
      old_str: text,
      new_str: text,
      insert_line: { type: 'integer' },
      insert_text: text,
      view_range: { type: 'array', items: { type: 'integer' } },
    },
    required: ['command', 'path'],
  },
};
const RUNS_AT_PROVIDER = /^(?:web_search|web_fetch|code_execution|tool_search_tool)/;

/** Empty for a tool that the agent does not run itself. Every other takes an object, never raw text. */
export function anthropicTool(tool: JsonObject): OfferedTool[] {
  const type = stringOf(tool.type);
  if (RUNS_AT_PROVIDER.test(type)) return [];
  const builtIn = Object.entries(BUILT_IN).find(([name]) => type.startsWith(`${name}_`))?.[1];
  return offeredTool(tool, tool.input_schema ?? builtIn ?? { type: 'object' });
}
