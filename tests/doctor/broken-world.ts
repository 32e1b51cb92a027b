// A made-up user of a real CLI, whose provider or settings are broken in one way. Use it only under scripts/offline.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer as createHttpsServer } from 'node:https';
import { dirname, join } from 'node:path';
import { joinWords } from '../../harness/base/shell-words.ts';
import { createTestAuthority } from '../../harness/fakes/discord/swap/trust-anchor.ts';
import { startScriptedModel } from '../../harness/fakes/model/scripted-model.ts';
import { mapIntent } from '../../harness/fakes/model/tool-mapping.ts';
import { serve } from '../../harness/fakes/serve.ts';
import { overrideName } from '../../harness/layers/doctor/overrides.ts';
import { ProxyRecorder } from '../../harness/runtime/process/proxy-recorder.ts';

export const MADE_UP_KEY = 'madeup0123456789abcdef';

/** With its own provider, Codex tries a WebSocket first, which the scripted model does not take. */
const ON_OWN_PROVIDER = ['dns', 'no-websocket'];
const WRONG_MODEL = { fail: 400, message: "The 'big-1' model is not supported with this kind of account." };

/** For each CLI: its settings when they point at `url`, and the same with a server that dies, or with no writes. */
const USERS = {
  codex: (url, fault) => ({
    env: { [ON_OWN_PROVIDER.includes(fault) ? 'CODEX_API_KEY' : 'MY_GATEWAY_PASS']: MADE_UP_KEY },
    file: '.codex/config.toml',
    text: `${ON_OWN_PROVIDER.includes(fault) ? `openai_base_url = "${url}/v1"` : 'model_provider = "mine"'}
[model_providers.mine]
name = "mine"
base_url = "${url}/v1"
env_key = "MY_GATEWAY_PASS"
request_max_retries = 1
stream_max_retries = 1
${fault === 'mcp' ? '[mcp_servers.docs]\ncommand = "false"\nrequired = true' : ''}`,
  }),
  claude: (url, fault) => ({
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: MADE_UP_KEY },
    file: fault === 'denied' ? '.claude/settings.json' : '.claude.json',
    text: JSON.stringify({
      ...(fault === 'mcp' && { mcpServers: { docs: { command: 'false' } } }),
      ...(fault === 'denied' && { permissions: { deny: ['Edit(**)'] } }),
    }),
  }),
  gemini: (url, fault) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: MADE_UP_KEY },
    file: '.gemini/settings.json',
    text: JSON.stringify({
      security: { auth: { selectedType: 'gemini-api-key' } },
      ...(fault === 'mcp' && { mcpServers: { docs: { command: 'false' } } }),
    }),
  }),
  opencode: (url, fault) => ({
    env: { MY_GATEWAY_PASS: MADE_UP_KEY },
    file: '.config/opencode/opencode.json',
    text: JSON.stringify({
      model: 'mine/model',
      enabled_providers: ['mine'],
      provider: {
        mine: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${url}/v1`, apiKey: '{env:MY_GATEWAY_PASS}' },
          models: { model: {} },
        },
      },
      ...(fault === 'denied' && { permission: { edit: 'ask' } }),
      ...(fault === 'mcp' && { mcp: { docs: { type: 'local', command: ['false'] } } }),
    }),
  }),
};

async function startProvider(adapter, fault) {
  if (fault === 'certificate') {
    const { cert, key } = await createTestAuthority('localhost');
    const { port, close } = await serve([], { server: createHttpsServer({ cert, key }) });
    return { url: `https://localhost:${port}`, close };
  }
  if (fault === 'dns') return { url: 'https://provider.test', close() {} };
  if (fault === 'proxy') {
    const proxy = new ProxyRecorder();
    return { url: 'https://provider.test', env: { HTTPS_PROXY: await proxy.listen() }, close: () => proxy.close() };
  }
  const toolCall = (_intent, request) => {
    // Only the request tells which token and folder this run has.
    const text = request.messages.map((message) => message.text).join('\n');
    const content = /\{\\?"token\\?":\\?"[\w-]+\\?"\}/.exec(text)[0].replaceAll('\\', '');
    const path = `${/\/[\w./-]+\/agent-canary-\w+\/\w+\/workspace/.exec(text)[0]}/.runtime-canary/canary.json`;
    const write = { kind: 'write', path, content };
    return adapter.dialect?.toolCall?.(write, request) ?? mapIntent(write, request.tools);
  };
  const model = await startScriptedModel({ dialect: { ...adapter.dialect, toolCall } });
  const failure = Number(fault) ? { fail: Number(fault), message: 'Scripted.' } : undefined;
  model.script('.runtime-canary', [fault === 'model' ? WRONG_MODEL : (failure ?? { tool: { kind: 'write' } })]);
  if (fault === 'refused') await model.close();
  return { url: `http://127.0.0.1:${model.port}`, close: () => model.close() };
}

/** Root ignores file modes unless it gives that power up. */
const IN_READ_ONLY_WORKSPACE = `#!/bin/sh
chmod -R a-w .
exec setpriv --bounding-set=-dac_override REAL "$@"
`;
const WRAPPERS = {
  'read-only': IN_READ_ONLY_WORKSPACE,
  root: '#!/bin/sh\nexec REAL --dangerously-skip-permissions "$@"\n',
};

/**
 * `fault` is an HTTP status, `refused`, `certificate`, `proxy`, `config`, `mcp`, `denied`, `read-only`, `logged-out`,
 * `dns`, `model` or `none`, for Codex `no-websocket`, and for Claude `root` or `comma`. Gives the user's variables.
 */
export async function breakWorld(adapter, fault, home, command) {
  const provider = await startProvider(adapter, fault);
  const { env, file, text } = USERS[adapter.name](provider.url, fault);
  mkdirSync(dirname(join(home, file)), { recursive: true });
  writeFileSync(join(home, file), fault === 'config' ? `{ "oops ${text}` : text);
  if (fault === 'comma') {
    mkdirSync(join(home, '.claude'));
    writeFileSync(join(home, '.claude/settings.json'), `{ "env": ${JSON.stringify(env)}, }`);
  }
  if (WRAPPERS[fault]) {
    const wrapper = join(home, 'wrapper');
    writeFileSync(wrapper, WRAPPERS[fault].replace('REAL', joinWords(command)), { mode: 0o755 });
    env[overrideName(adapter.name, 'COMMAND')] = wrapper;
  }
  const kept = Object.entries(env).filter(
    ([, value]) => !['logged-out', 'comma'].includes(fault) || value !== MADE_UP_KEY,
  );
  return { close: provider.close, env: { ...Object.fromEntries(kept), ...provider.env, HOME: home } };
}
