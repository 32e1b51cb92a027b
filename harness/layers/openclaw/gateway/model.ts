import type { ScriptedModel } from '../../../config/model-script.ts';
import { modelLog } from '../../../engine/model-log.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import { startScriptedModel } from '../../../fakes/model/scripted-model.ts';

export async function startModel(context: ScenarioContext): Promise<ScriptedModel> {
  const model = await startScriptedModel(modelLog(context));
  context.defer(() => model.close());
  context.notes.basis.push('scripted model');
  return model;
}
