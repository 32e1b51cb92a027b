// The two agents that can stand behind a gateway.
import type { Changes } from '../../base/wait.ts';
import { modelLog } from '../../engine/model-log.ts';
import { type PreparedEnvironment, prepareEnvironment } from '../../engine/prepare-environment.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { ScriptedAgent } from '../../fakes/agent/scripted-agent.ts';
import { startScriptedModel } from '../../fakes/model/scripted-model.ts';
import { runToEnd } from '../../runtime/run-to-end.ts';

/** What the runtime gives every process, and a gateway would clear. */
const RUNTIME_VARIABLE = /^(TMPDIR|\w*_PROXY|\w*_CERTS?|\w*_CERT_(FILE|DIR)|\w*_CA_BUNDLE)=(.*)$/gim;

/** The scripted agent reports these, and HOME and PATH. The gateway's config gives it `configured`. */
export const AGENT_VARIABLES = { configured: 'SCRIPTED_CONFIGURED', inherited: 'SCRIPTED_INHERITED' } as const;

interface PreparedAgent {
  prepared: PreparedEnvironment;
  /** What the gateway's config has to pass on. */
  agentEnv: Record<string, string>;
  agent?: ScriptedAgent;
}

export async function prepareRealAgent(context: ScenarioContext): Promise<PreparedAgent> {
  const prepared = await prepareEnvironment(context);
  const { stdout } = await runToEnd(prepared.environment, ['env']);
  const passedOn = [...`${stdout}`.matchAll(RUNTIME_VARIABLE)].map((match) => [match[1], match.at(-1)]);
  return { prepared, agentEnv: { ...Object.fromEntries(passedOn), ...prepared.env } };
}

export async function prepareScriptedAgent(context: ScenarioContext, changes: Changes): Promise<PreparedAgent> {
  const environment = await context.environment();
  const model = await startScriptedModel(modelLog(context));
  context.defer(() => model.close());
  const agent = await ScriptedAgent.start(environment, {
    model,
    variables: ['HOME', 'PATH', ...Object.values(AGENT_VARIABLES)],
    transcript: context.transcript,
    onChange: () => changes.notify(),
  });
  context.defer(() => agent.close());
  context.notes.basis.push('scripted agent');
  const env = { [AGENT_VARIABLES.configured]: 'one "two" = три' };
  return { prepared: { environment, command: agent.command, env, model }, agentEnv: env, agent };
}
