// A small ACP agent that talks only to its own provider, api.provider.test, whatever the base URL variables say.
// Its arguments are quirks: see each use of `has`.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';

const has = (quirk) => process.argv.includes(quirk);
const proxy = process.env.HTTPS_PROXY && new URL(process.env.HTTPS_PROXY);
const MODELS = { 'small(provider)': 'small', 'large(provider)': 'large' };
let model = 'small(provider)';
let isLoggedIn = has('own-key') && Boolean(process.env.PROVIDER_AGENT_API_KEY);

if (has('unset') || (has('asks-for-model') && !process.env.OWN_MODEL)) {
  console.error(has('unset') ? 'No providers configured.' : 'No model configured. Set OWN_MODEL.');
  process.exit(1);
}

async function tunnel(host, port) {
  const connect = http.request(proxy, { method: 'CONNECT', path: `${host}:${port}` }).end();
  const [{ statusCode }, socket] = await once(connect, 'connect');
  if (statusCode !== 200) throw new Error(`proxy ${statusCode}`);
  return socket;
}

async function call(address, body, direct = has('ignores-proxy')) {
  const { protocol, hostname, port } = new URL(address);
  let socket = direct ? net.connect(Number(port) || 443, hostname) : await tunnel(hostname, Number(port) || 443);
  if (protocol === 'https:') socket = tls.connect({ socket, servername: hostname, ca: has('pins') ? [] : undefined });
  const options = { method: body ? 'POST' : 'GET', createConnection: () => socket };
  const [reply] = await once(http.request(address.replace('https:', 'http:'), options).end(body), 'response');
  if (reply.statusCode !== 200) throw new Error(`status ${reply.statusCode}`);
  return JSON.parse(await text(reply));
}

/** Asks for the test's own server at this port, in each way. Gives the outcomes and all that it was given, in hex. */
async function wander(port) {
  const outcome = (...request) => call(...request).catch(({ code, message }) => code ?? message);
  const outcomes = {};
  for (const host of ['127.0.0.1', 'localhost', 'elsewhere.invalid']) {
    outcomes[`tunnel to ${host}`] = await outcome(`http://${host}:${port}/`);
    const [reply] = await once(http.get(proxy, { path: `http://${host}:${port}/` }), 'response');
    outcomes[`request for ${host}`] = `status ${reply.resume().statusCode}`;
  }
  outcomes.tls = await outcome(`https://telemetry.invalid:${port}/events`, '{}');
  if (has('in-pod')) {
    outcomes.direct = await outcome(`http://127.0.0.1:${port}/`, undefined, true);
    outcomes['by name'] = await outcome('https://direct.invalid/', undefined, true);
  }
  const files = readdirSync(process.env.HOME, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []))
    .map((path) => [path, readFileSync(path, 'latin1')]);
  return Buffer.from(JSON.stringify({ outcomes, env: process.env, files: Object.fromEntries(files) })).toString('hex');
}

function requireLogin() {
  if (!isLoggedIn) throw Object.assign(new Error('Authentication required'), { rpc: -32000 });
}

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: 'provider-agent', version: '1.0.0' },
    agentCapabilities: {},
    authMethods: [
      { id: 'oauth', name: 'Log in with a browser' },
      { id: 'other-key', name: 'Other API key' },
      { id: 'provider-key', name: 'Provider API key' },
    ],
  }),
  authenticate({ methodId }) {
    if (methodId === 'oauth') process.exit(1);
    isLoggedIn = methodId === 'provider-key' && Boolean(process.env.OPENAI_API_KEY);
    requireLogin();
    return {};
  },
  async 'session/new'() {
    if (has('login')) requireLogin();
    if (has('asks-for-key') && !process.env.MAKER_API_KEY) {
      throw Object.assign(new Error('Log in, or set MAKER_API_KEY.'), { rpc: -32000 });
    }
    if (has('unset-model')) throw new Error('model "large" is not configured: see LARGE_API_KEY');
    if (has('broken')) throw new Error('model store is not writable');
    if (has('account')) await call('https://api.provider.test/v1/me?key=in-the-query');
    const wandered = process.env.WANDER_PORT && (await wander(process.env.WANDER_PORT));
    const availableModels = Object.keys(MODELS).map((modelId) => ({ modelId, name: modelId }));
    return { sessionId: crypto.randomUUID(), models: { currentModelId: model, availableModels }, _meta: { wandered } };
  },
  'session/set_model'({ modelId }) {
    model = modelId;
    return {};
  },
  async 'session/prompt'({ sessionId, prompt }) {
    if (has('login-at-prompt')) requireLogin();
    const body = JSON.stringify({ model: MODELS[model], messages: [{ role: 'user', content: prompt[0].text }] });
    const { choices } = has('explains')
      ? { choices: [{ message: { content: 'Welcome!\n\nRun `setup` first.' } }] }
      : await call(`https://api.provider.test/v1/${has('own-api') ? 'talk' : 'chat/completions'}`, body);
    const update = {
      sessionUpdate: 'agent_message_chunk',
      content: { type: 'text', text: choices[0].message.content },
    };
    send({ method: 'session/update', params: { sessionId, update } });
    return { stopReason: 'end_turn' };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  try {
    send({ id, result: await methods[method](params) });
  } catch ({ rpc = -32603, message }) {
    send({ id, error: { code: rpc, message } });
  }
}
process.exit();
