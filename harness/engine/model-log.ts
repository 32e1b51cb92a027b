import type { ScriptedModelOptions } from '../config/model-script.ts';
import type { ScenarioContext } from './scenario.ts';

/** How the scripted model writes to a scenario's transcript. Whole requests are large, so only a debug run has them. */
export function modelLog(context: ScenarioContext): Pick<ScriptedModelOptions, 'log' | 'logBody'> {
  return {
    log: (line) => context.transcript.add('model', line),
    ...(context.plan.debug && { logBody: (body: string) => context.transcript.add('model request', body) }),
  };
}
