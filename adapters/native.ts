import { defineAdapter, type ScriptedWorld } from '../harness/config/adapter.ts';
import { cutReplyEndsNormally } from './known-failures/common.ts';

const seen = { versions: '<0.2.0', version: 'openab-agent 0.1.0, of OpenAB 0.9.0' };

export default defineAdapter({
  name: 'native',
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

  capabilities: ['loadSession'],
  // It has no modes and no sandbox, and never asks.
  isolation: { policy: { '*': { read: 'runs', write: 'runs', outsideWrite: 'blocked', command: 'runs' } } },
  knownFailures: [
    {
      check: 'auth.required-error',
      symptom: 'the agent offers no authMethods',
      reason: 'Logged out, it names no way to log in.',
      ...seen,
    },
    {
      check: 'session.cwd',
      symptom: 'in the folder where the process started',
      reason: 'It ignores the cwd of a new session, and works where its process started.',
      ...seen,
    },
    {
      check: 'mode.enforced',
      symptom: /the (read|workspace write) should run without asking, but it was blocked/,
      reason: "Its file tools keep to the folder where its process started, and so refuse the session's.",
      ...seen,
    },
    {
      check: 'session.concurrent',
      symptom: 'While another session waited for the model',
      reason: 'It reads no request while a turn runs.',
      ...seen,
    },
    {
      check: 'cancel.stops-work',
      symptom: 'The prompt had no response',
      reason: 'It does nothing on a cancel.',
      ...seen,
    },
    {
      check: 'turn.exact-reply',
      symptom: "In a reply around a tool call, the model's text is missing",
      reason: 'It sends only the text that follows the last tool call.',
      ...seen,
    },
    {
      check: 'turn.content-delivered',
      symptom: 'A prompt with a resource link was accepted',
      reason: 'It drops every block of a prompt that is not text.',
      ...seen,
    },
    { ...cutReplyEndsNormally, ...seen },
    {
      check: 'provider.context-overflow',
      symptom: /No output items in SSE stream|sent the whole history again/,
      reason: "It does not read a provider's failure event, and never shortens a history that is too long.",
      ...seen,
    },
    {
      check: 'mcp.stdio-connected',
      symptom: 'MCP server had not been contacted',
      reason: "It ignores a client's MCP servers.",
      ...seen,
    },
    {
      check: 'load.fresh-process',
      symptom: 'unknown sessionId',
      reason: 'It advertises loadSession, and keeps sessions only in memory.',
      ...seen,
    },
    {
      check: 'error.unknown-session',
      symptom: 'for a made-up session was',
      reason: 'It sets an option for a session that does not exist.',
      ...seen,
    },
    {
      check: 'wire.id-echo',
      symptom: 'A request with the id "canary-request"',
      reason: 'It drops a request whose id is a string.',
      ...seen,
    },
    {
      check: 'wire.schema',
      symptom: '/configOptions/*/type does not fit',
      reason: 'Its model option has the type enum instead of select.',
      ...seen,
    },
  ],
});

/** Its trusted roots are compiled in, so it cannot be intercepted. Only the Codex provider takes any address. */
function codexLogin({ url, key }: ScriptedWorld): Record<'env' | 'login', Record<string, string>> {
  const tokens = { access_token: key, refresh_token: key, expires_at: 2 ** 40, token_endpoint: url, provider: 'codex' };
  return {
    env: { OPENAB_AGENT_OPENAI_BASE_URL: url },
    login: { '.openab/agent/auth.json': JSON.stringify(tokens) },
  };
}
