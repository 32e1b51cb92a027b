import { posix } from 'node:path';
import { defineAdapter } from '../harness/config/adapter.ts';
import type { LaunchWithServer } from '../harness/config/agent-server.ts';
import { CONFIG_PATH, mergeConfigs, scriptedProvider } from '../harness/layers/openclaw/gateway/config-file.ts';
import openclaw from './openclaw.ts';

/** OpenClaw's own ACP bridge. It forwards each prompt to a gateway, which it finds by the same openclaw.json. */
export default defineAdapter({
  name: 'openclaw-acp',
  command: ['openclaw', 'acp'],
  cli: 'openclaw',
  install: openclaw.install,
  scripted: ({ url, key }): LaunchWithServer => ({
    server: {
      command: (agent) => [...agent.slice(0, agent.includes('acp') ? agent.indexOf('acp') : undefined), 'gateway'],
      readyPath: '/readyz',
      files({ port, paths }): Record<string, string> {
        const config = mergeConfigs(scriptedProvider(url), {
          gateway: { mode: 'local', bind: 'loopback', port, auth: { mode: 'token', token: key } },
          logging: { file: posix.join(paths.temp, 'openclaw.log') },
          plugins: { enabled: false },
        });
        return { [CONFIG_PATH]: JSON.stringify(config) };
      },
    },
  }),
  changes: ['Each scenario has a new gateway, with its plugins off so that it starts sooner'],
  // A gateway needs about 1.2 GB.
  concurrency: 2,
  timeouts: { ...openclaw.timeouts, session: 120_000, grace: 20_000 },
});
