import { defineAdapter, type ScriptedWorld } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'native',
  untried: true,
  generic: true,
  command: ['openab-agent'],

  scripted(world) {
    const { env, login } = codexLogin(world);
    return { env, files: login };
  },
  savedLogin: codexLogin,
  loggedOut: {},
  credentials: { env: ['ANTHROPIC_API_KEY'], files: ['.openab/agent/auth.json'] },
  cli: 'openab-agent',
  authPaths: ['.openab/agent'],
  authCommand: 'openab-agent auth codex-oauth --no-browser',

  // It has no modes and no sandbox, and never asks.
  isolation: { policy: { '*': { read: 'runs', write: 'runs', outsideWrite: 'blocked', command: 'runs' } } },
});

/** Its trusted roots are compiled in, so it cannot be intercepted. Only the Codex provider takes any address. */
function codexLogin({ url, key }: ScriptedWorld): Record<'env' | 'login', Record<string, string>> {
  const tokens = { access_token: key, refresh_token: key, expires_at: 2 ** 40, token_endpoint: url, provider: 'codex' };
  return {
    env: { OPENAB_AGENT_OPENAI_BASE_URL: url },
    login: { '.openab/agent/auth.json': JSON.stringify(tokens) },
  };
}
