import type { JsonObject } from '../../base/json.ts';
import type { OfferedTool, PlanEntry, ToolCall } from '../../config/model-script.ts';
import { choicesOf, itemsOf, propertiesOf, requiredFields, typesOf } from './schema-sample.ts';
import { action, pick, plain } from './tool-mapping.ts';

const PLAN = /^(?:todos?(?:write|list)?|(?:write|update|set|manage)(?:todos?|todolist|plan))$/;
const TEXT_FIELD = /^(?:content|step|description|title|text|task|subject|activeform)$/;
const DONE = /^(?:completed?|done)$/;

/** Undefined when no tool on offer takes a whole list of steps. */
export function planCall(plan: readonly PlanEntry[], tools: readonly OfferedTool[]): ToolCall | undefined {
  return pick(tools, PLAN, (tool) => {
    const list = Object.entries(propertiesOf(tool.schema)).find(([, schema]) => typesOf(schema).includes('array'));
    const item = itemsOf(list?.[1], tool.schema);
    if (!list || !item) return undefined;
    return { ...action(tool, ['write']), [list[0]]: plan.map((entry, index) => itemFor(entry, index, item)) };
  });
}

function itemFor({ step, status }: PlanEntry, index: number, schema: JsonObject): JsonObject {
  const fields = Object.entries(propertiesOf(schema)).flatMap(([key, field]): [string, unknown][] => {
    if (TEXT_FIELD.test(plain(key))) return [[key, step]];
    if (key === 'status') return [[key, choicesOf(field).find((choice) => means(choice, status)) ?? status]];
    if (key === 'id') return [[key, typesOf(field).includes('string') ? String(index + 1) : index + 1]];
    // Some schemas list the priorities only in their description.
    return key === 'priority' && choicesOf(field).length === 0 ? [[key, 'medium']] : [];
  });
  return { ...requiredFields(schema), ...Object.fromEntries(fields) };
}

function means(choice: unknown, status: PlanEntry['status']): boolean {
  const word = plain(String(choice));
  return word === plain(status) || (status === 'completed' && DONE.test(word));
}
