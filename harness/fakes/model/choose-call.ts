import type { CallPart, Dialect, ModelRequest, ScriptedTurn, ToolCall } from '../../config/model-script.ts';
import { codeToolCall, dispatchedCall, namedCall, searchCall, searchWords } from './named-tools.ts';
import { planCall } from './plan-tools.ts';
import { subagentCall } from './subagent-tools.ts';
import { mapIntent } from './tool-mapping.ts';

/** A call as the script has it, but a subagent stands as the marker by which its requests are known. */
export type Wanted = Exclude<CallPart, { subagent: unknown }> | { trigger: string };

/** Undefined when no tool on offer fits. */
export function offeredCall(wanted: Wanted, request: ModelRequest, dialect: Dialect): ToolCall | undefined {
  if ('call' in wanted) return namedCall(wanted.call, request.tools) ?? dispatchedCall(wanted.call, request);
  if ('plan' in wanted) return planCall(wanted.plan, request.tools);
  if ('trigger' in wanted) {
    const name = wanted.trigger.toLowerCase().replaceAll('-', '_');
    return subagentCall(`Do this part of the work. (Request ${wanted.trigger})`, name, request);
  }
  if (wanted.via) return wanted.via(request);
  return dialect.toolCall?.(wanted.tool, request) ?? mapIntent(wanted.tool, request.tools);
}

/** For a tool that is not on offer: the search that may bring it, if the agent has one. */
export function searchFor(wanted: Wanted, { tools }: ModelRequest): ToolCall | undefined {
  if ('tool' in wanted) return undefined;
  if ('call' in wanted) return searchCall(searchWords(wanted.call), tools);
  return searchCall('plan' in wanted ? 'TodoWrite todo plan' : 'spawn_agent subagent', tools);
}

/** For a tool that is not on offer: the script that calls it, if the agent has a code tool. */
export function scriptFor(wanted: Wanted, { tools }: ModelRequest): ToolCall | undefined {
  if ('plan' in wanted) return codeToolCall({ name: 'update_plan', input: { plan: wanted.plan } }, tools);
  return 'call' in wanted ? codeToolCall(wanted.call, tools) : undefined;
}

export function noTool(wanted: Wanted, names: string): ScriptedTurn['problem'] {
  const offered = `(offered: ${names || 'none'})`;
  if ('call' in wanted) {
    const message = `The agent offered its model no single tool named ${wanted.call.name} ${offered}.`;
    return { kind: 'no-tool', message, advice: 'In the `call` step, name one of the tools on offer.' };
  }
  const other = 'plan' in wanted ? 'plan' : 'subagent';
  const kind = 'tool' in wanted ? wanted.tool.kind : other;
  const message = `The agent offered its model no ${kind} tool that the harness recognises ${offered}.`;
  const advice = 'If it has such a tool, name it in a `call` step.';
  return { kind: 'no-tool', message, ...(!('tool' in wanted) && { advice }) };
}
