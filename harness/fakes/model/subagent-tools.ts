import { isObject, type JsonObject } from '../../base/json.ts';
import type { ModelRequest, OfferedTool, ToolCall } from '../../config/model-script.ts';
import { choicesOf, propertiesOf, requiredFields } from './schema-sample.ts';
import { argument, pick, plain } from './tool-mapping.ts';

const SUBAGENT = /^(?:task|delegate(?:task)?|generalist|(?:run|spawn|invoke|launch|use|delegateto)?(?:sub)?agent)$/;
const WAIT = /^wait(?:agents?)?$/;
const REPORT = /^(?:completetask|subagenthandback)$/;
const PROMPT_ARGUMENT = /^(?:prompt|message|task|request|instructions?|goal|objective)$/;
const TYPE_ARGUMENT = /^(?:(?:sub)?agent(?:type|name)?)$/;
const BACKGROUND_ARGUMENT = /^(?:runin)?background$/;
/** What agents call their subagent that has every tool. */
const GENERAL = /\b(?:general-purpose|generalist|general(?=:))/;
const LONGEST_WAIT_MS = 600_000;

/** `name` tells this subagent from the session's others, for an agent that wants a name. */
export function subagentCall(prompt: string, name: string, request: ModelRequest): ToolCall | undefined {
  return pick(request.tools, SUBAGENT, (tool) => {
    const key = argument(tool, PROMPT_ARGUMENT);
    const background = argument(tool, BACKGROUND_ARGUMENT);
    const naming = argument(tool, /^taskname$/);
    return (
      key && {
        [key]: prompt,
        ...generalType(tool, request),
        ...(background && { [background]: false }),
        ...(naming && { [naming]: name }),
      }
    );
  });
}

/** The call that waits for a subagent, where starting one returns at once. `result` is what the start returned. */
export function waitCall(started: ToolCall, result: string, tools: readonly OfferedTool[]): ToolCall | undefined {
  if (!plain(started.name).endsWith('spawnagent')) return undefined;
  const id = /"agent_id":\s*"([^"]+)"/.exec(result)?.[1];
  return pick(tools, WAIT, (tool) => {
    const targets = argument(tool, /^(?:ids|targets)$/);
    const timeout = argument(tool, /^timeoutms$/);
    return timeout && { [timeout]: LONGEST_WAIT_MS, ...(targets && { [targets]: [id] }) };
  });
}

/** The call that hands a subagent's last words to its parent, where saying them does not end its work. */
export function reportCall(words: string, tools: readonly OfferedTool[]): ToolCall | undefined {
  return pick(tools, REPORT, (tool) => withText(requiredFields(tool.schema ?? {}), words));
}

function withText(fields: JsonObject, text: string): JsonObject {
  const fill = (value: unknown): unknown => {
    if (isObject(value)) return withText(value, text);
    return typeof value === 'string' ? text : value;
  };
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, fill(value)]));
}

/** The types are listed in the schema, in the tool's description or in the conversation. */
function generalType(tool: OfferedTool, { messages }: ModelRequest): JsonObject {
  const key = argument(tool, TYPE_ARGUMENT);
  if (!key) return {};
  const choices = choicesOf(propertiesOf(tool.schema)[key]);
  const texts = choices.length > 0 ? choices.map((choice) => `${choice}:`) : [tool.description];
  const isRequired = Array.isArray(tool.schema?.required) && tool.schema.required.includes(key);
  if (isRequired && choices.length === 0) texts.push(...messages.map(({ text }) => text));
  const type = texts.map((text) => GENERAL.exec(text)?.[0]).find(Boolean);
  return type ? { [key]: type } : {};
}
