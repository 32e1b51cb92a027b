import { NAMES, type TaskRun } from '../../experimental/openclaw.ts';
import { fail, pass, type Verdict } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { twoAgents } from './openai-compat.ts';
import { plainTask } from './tasks.ts';

/** By the gateway's own event, which has the key as the gateway understood it. */
function evaluate({ task, gatewayEnding: ending, sent, proof }: TaskRun, agent: string): Verdict {
  if (ending?.sessionKey === `agent:${agent}:${task.contextId}`)
    return pass(`It ran in agent:${agent}:<context>.`, ending.entry);
  const where = ending ? `ran in ${ending.sessionKey.replace(task.contextId, '<context>')}` : 'started no run';
  const advice = 'Use the agent `openaiCompatAgent` for tasks with the extension, and `main` for the rest.';
  return fail(`It ${where}, where agent:${agent}:<context> was expected.`, advice, sent?.entry, ending?.entry ?? proof);
}

export const routing = defineTopic({
  scenarios: [],
  checks: {
    'routing.extension': async ({ observation }) => evaluate(await observation(twoAgents, 'first'), NAMES.secondAgent),
    'routing.plain': async ({ observation }) => evaluate(await observation(plainTask, 'run'), 'main'),
  },
});
