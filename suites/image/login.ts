import { Agent } from '../../harness/acp/agent.ts';
import type { Turn } from '../../harness/acp/turn.ts';
import { withOnlyLogin } from '../../harness/engine/credentials.ts';
import { defineScenario } from '../../harness/engine/scenario.ts';
import { fail, lacking, notApplicable, pass, VerdictError } from '../../harness/evidence/verdict.ts';
import { metadata } from './metadata.ts';
import type { ImageTopic } from './topic.ts';

const AFTER_RESTART = 'Look for where it keeps a refreshed token, and for what it deletes as it starts or stops.';

const restart = defineScenario<{ turns: [Turn, Turn] }>('login', 'image.login-survives', async (context, record) => {
  await context.observation(metadata, 'image');
  if (!context.target.image?.login) {
    throw new VerdictError(
      notApplicable(
        `The run uses no saved login. That takes \`agent-canary login\` on this target, ${context.target.name}, then CANARY_MODEL=live.`,
      ),
    );
  }
  // An expired or revoked login looks the same as one that was never kept, so the first turn cannot fail this check.
  const unusable = (why: string, proof: VerdictError['verdict']['proof']): VerdictError =>
    new VerdictError(
      lacking(
        'login',
        `The saved login gave no turn in a new container. ${why}`,
        'Run `agent-canary login` again.',
        ...proof,
      ),
    );
  const first = await Agent.open({ ...context, target: withOnlyLogin(context.target) })
    .then((session) => session.say())
    .catch((error: unknown) =>
      Promise.reject(error instanceof VerdictError ? unusable(error.message, error.verdict.proof) : error),
    );
  if (!first.replied) throw unusable(`It ${first.shortfall}.`, [first.exchange.response.entry]);

  const lost = (why: string, proof: VerdictError['verdict']['proof']): VerdictError =>
    new VerdictError(fail(`The login worked once, but not after a restart. ${why}`, AFTER_RESTART, ...proof));
  const second = await first.session.agent
    .restart('clean')
    .then(async (agent) => (await agent.newSession()).say())
    .catch((error: unknown) =>
      Promise.reject(error instanceof VerdictError ? lost(error.message, error.verdict.proof) : error),
    );
  if (!second.replied) throw lost(`The turn ${second.shortfall}.`, [second.exchange.response.entry]);
  record('turns', [first, second]);
});

export const login: ImageTopic = {
  scenarios: [restart],
  checks: {
    'image.login-survives': async ({ observation }) => {
      const [first, second] = await observation(restart, 'turns');
      const reason = 'With the saved login alone, a turn completed in a new container, and another after a restart.';
      return pass(reason, first.exchange.response.entry, second.exchange.response.entry);
    },
  },
};
