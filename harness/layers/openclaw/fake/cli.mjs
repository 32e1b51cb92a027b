// The two commands of `openclaw` that the canary runs, for the fake gateway. FAKE_OPENCLAW_PROTOCOL=3 plays April 2026,
// and FAKE_OPENCLAW_FLAWLESS=1 leaves out the faults of the real releases.

import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { enableTypeScript } from '../../../base/import-module.mjs';

const args = process.argv.slice(2);
const faults = /** @type {import('./faults.ts').GatewayFault[]} */ (process.env.CANARY_FAULT?.split(',') ?? []);
const path = join(homedir(), '.openclaw/openclaw.json');
const config = JSON.parse(readFileSync(path, 'utf8'));
const protocol = process.env.FAKE_OPENCLAW_PROTOCOL === '3' ? 3 : 4;

if (protocol === 3 && config.agents.entries) {
  console.error('Config invalid: agents has the unknown key "entries".');
  process.exitCode = 1;
} else if (args[0] === 'mcp') {
  const [, , name = '', server = ''] = args;
  const mcp = { servers: { [name]: JSON.parse(server) } };
  if (!faults.includes('gateway-forgets-mcp')) writeFileSync(path, JSON.stringify({ ...config, mcp }));
} else if (faults.includes('gateway-wont-start')) {
  console.error('Refusing to bind gateway to auto without auth.');
  process.exitCode = 78;
} else {
  await enableTypeScript();
  const { startFakeGateway } = await import('./fake-gateway.ts');
  /** @type {{ id: string, tools?: { deny?: string[] } }[]} */
  const agents = config.agents.list ?? Object.entries(config.agents.entries).map(([id, agent]) => ({ id, ...agent }));
  const gateway = await startFakeGateway({
    port: Number(args[args.indexOf('--port') + 1]),
    token: config.gateway.auth.token,
    protocol,
    faults: config.plugins?.enabled === false ? [...faults, 'gateway-cannot-read-pdf'] : faults,
    flawless: process.env.FAKE_OPENCLAW_FLAWLESS === '1',
    modelUrl: Object.values(config.models?.providers ?? {})[0]?.baseUrl,
    mcpServers: Object.fromEntries(Object.entries(config.mcp?.servers ?? {}).map(([name, { url }]) => [name, url])),
    agents: Object.fromEntries(agents.map(({ id, tools }) => [id, { tools: !tools?.deny?.includes('*') }])),
  });
  await gateway.closed;
  // As in a container on a busy machine, the exit shows well after the connections have closed.
  setTimeout(() => process.exit(1), 1000);
}
