import type { ScriptedModel, Step } from '../../../config/model-script.ts';
import { modelLog } from '../../../engine/model-log.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import { startScriptedModel } from '../../../fakes/model/scripted-model.ts';
import { NAMES } from './gateway.ts';

export async function startModel(context: ScenarioContext): Promise<ScriptedModel> {
  const model = await startScriptedModel(modelLog(context));
  context.defer(() => model.close());
  context.notes.basis.push('scripted model');
  return model;
}

/** Has the scripted model call `send_file`. Later releases list no MCP tool, and offer one that calls any of them. */
export function sendFileStep(path: string): Step {
  const id = `${NAMES.mcpServer}__send_file`;
  return {
    tool: { kind: 'read', path },
    via({ tools }) {
      const offered = tools.map(({ name }) => name);
      if (offered.includes(id)) return { name: id, input: { path } };
      return offered.includes('tool_call') ? { name: 'tool_call', input: { id, args: { path } } } : undefined;
    },
  };
}
