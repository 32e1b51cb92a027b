import { defineCanary } from './index.ts';

// Their adapters cannot point them at the scripted model, so they complete no turn without credentials.
const WITHOUT_SCRIPTED_MODEL = 'agentcore antigravity cursor devin kiro mimocode'.split(' ');

// What to test. Every key is described in docs/configuration.md.
export default defineCanary({
  default: 'control',
  // Asked only for CANARY_PR, a target with a `variant`, and `agent-canary preview`.
  repository: 'openab',
  // The nightly jobs. OpenAB publishes `beta` and `stable`, and no `latest`.
  matrix: {
    tag: 'beta',
    baseline: 'stable',
    cannotCover: Object.fromEntries(WITHOUT_SCRIPTED_MODEL.map((variant) => [variant, ['model', 'login']])),
  },
  targets: {
    // The built-in control agent. A run on it is a self-test of the canary.
    control: {
      adapter: 'control',
      authenticate: { methodId: 'token', env: { CONTROL_LOGIN_TOKEN: 'made-up-login' } },
      expect: {
        configOptions: { model: { values: ['control-small', 'control-large'], default: 'control-small' } },
      },
    },
  },
});
