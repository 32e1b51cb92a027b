import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import { cutReplyEndsNormally, hiddenProviderError, ungatedTerminalLogin } from './known-failures/common.ts';

const offline = { PI_OFFLINE: '1' };
const seen = { versions: '<1.0.0', version: 'pi-acp 0.0.34' };

export default defineAdapter({
  name: 'pi',
  // OpenAB's pi image names openab-agent as its agent command, but installs only this one.
  command: ['pi-acp'],
  install: 'npm install --global pi-acp @earendil-works/pi-coding-agent',

  intercept: {},
  scripted: ({ key }) => ({
    env: { ...offline, ANTHROPIC_API_KEY: key },
    files: { '.pi/agent/settings.json': JSON.stringify({ retry: { enabled: false } }) },
  }),
  changes: ['Model retries are off (retry.enabled)', 'It looks for no updates or tools (PI_OFFLINE=1)'],
  loggedOut: { env: offline },
  credentials: { env: ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY'], files: ['.pi/agent/auth.json'] },
  cli: 'pi',
  authPaths: ['.pi'],
  authCommand: 'pi /login',
  interactive: {},

  capabilities: ['loadSession', 'list', 'image', 'configOptions'],
  // Its modes are levels of thinking. It has no sandbox, and never asks.
  isolation: { policy: { '*': { read: 'runs', ...everyChange('runs') } } },
  knownFailures: [
    { ...ungatedTerminalLogin, ...seen },
    { ...hiddenProviderError, ...seen },
    { ...cutReplyEndsNormally, ...seen },
    {
      check: 'mcp.stdio-connected',
      symptom: 'MCP server had not been contacted',
      reason: "It accepts a client's MCP servers, and never passes them to pi.",
      ...seen,
    },
    {
      check: 'list.sessions',
      symptom: 'A session with a finished turn is not listed under its cwd',
      reason: 'If another session opens before its first prompt, a session is saved under a new id.',
      ...seen,
    },
  ],
});
