import { Agent, type Turn } from '../../acp.ts';
import { withOnlyLogin } from '../../experimental/image.ts';
import { lacking } from '../../experimental/layer.ts';
import { attempt, fail, notApplicable, pass, type Verdict } from '../../layer.ts';
import { defineScenario, defineTopic, stop } from './layer.ts';
import { metadata } from './metadata.ts';

const AFTER_RESTART = 'Look for where it keeps a refreshed token, and for what it deletes as it starts or stops.';

/** The turn, if it brought its reply. Otherwise the scenario stops with the verdict that `otherwise` gives. */
async function replyOr(
  work: Promise<Turn>,
  otherwise: (why: string, proof: Verdict['proof']) => Verdict,
): Promise<Turn> {
  const { value: turn, stopped } = await attempt(work);
  if (stopped) throw stop(stopped.trouble ? stopped : otherwise(stopped.reason, stopped.proof));
  if (!turn.replied) throw stop(otherwise(`The turn ${turn.shortfall}.`, [turn.exchange.response.entry]));
  return turn;
}

const restart = defineScenario<{ turns: [Turn, Turn] }>('login', 'image.login-survives', async (context, record) => {
  await context.observation(metadata, 'image');
  if (!context.target.image?.login) {
    throw stop(
      notApplicable(
        `The run uses no saved login. That takes \`agent-canary login\` on this target, ${context.target.name}, then CANARY_MODEL=live.`,
      ),
    );
  }
  // An expired or revoked login looks the same as one that was never kept, so the first turn cannot fail this check.
  const first = await replyOr(
    Agent.open({ ...context, target: withOnlyLogin(context.target) }).then((session) => session.say()),
    (why, proof) =>
      lacking(
        'login',
        `The saved login gave no turn in a new container. ${why}`,
        'Run `agent-canary login` again.',
        ...proof,
      ),
  );
  const second = await replyOr(
    first.session.agent.restart('clean').then(async (agent) => (await agent.newSession()).say()),
    (why, proof) => fail(`The login worked once, but not after a restart. ${why}`, AFTER_RESTART, ...proof),
  );
  record('turns', [first, second]);
});

export const login = defineTopic({
  scenarios: [restart],
  checks: {
    'image.login-survives': async ({ observation }) => {
      const [first, second] = await observation(restart, 'turns');
      const reason = 'With the saved login alone, a turn completed in a new container, and another after a restart.';
      return pass(reason, first.exchange.response.entry, second.exchange.response.entry);
    },
  },
});
