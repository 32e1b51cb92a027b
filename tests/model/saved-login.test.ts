// The adapters' made-up logins, on the real agents. The rollback layer needs an image, so this runs its step alone.
import { expect, test } from 'vitest';
import { inSweep, withRealAgents } from '../support/real-agents.ts';
import { REPO, runCanary } from '../support/run-canary.ts';

const files = {
  'layers.ts': `export const LAYERS = [
    { id: 'acp', title: 'Login', file: import.meta.dirname + '/login.ts', checks: { kept: 'It works.', lost: 'It works.' } },
  ];`,
  'login.ts': `
    import { SavedLogin } from '${REPO}/suites/rollback/saved-login.ts';
    import { describeLayer } from '${REPO}/harness/engine/describe-layer.ts';
    import { defineScenario } from '${REPO}/harness/engine/scenario.ts';
    import { LAYERS } from './layers.ts';

    const check = (id) => {
      const scenario = defineScenario(id, id, async (context, record) => {
        const environment = await context.environment();
        const home = { ...context, environment: async () => environment };
        const login = new SavedLogin();
        if (id === 'kept') await login.save(home);
        record('verdict', await login.use(home, 'Keep it.'));
      });
      return ({ observation }) => observation(scenario, 'verdict');
    };
    describeLayer(LAYERS[0], [{ scenarios: [], checks: { kept: check('kept'), lost: check('lost') } }]);`,
};

// Codex goes through the whole layer, in tests/rollback.
test.for(['claude', ...inSweep('gemini', 'opencode')])(
  'real %s has a turn with its saved login, and none without',
  async (agent, context) => {
    const run = await runCanary({ files, ...withRealAgents(context, { CANARY_AGENT: agent }) });
    expect(run.check('kept'), run.output).toMatchObject({ result: 'pass' });
    expect(run.check('lost').result).toBe('fail');
  },
);
