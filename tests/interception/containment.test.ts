import { createPrivateKey, X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needsNamespace } from '../support/real-agents.ts';
import { makeFolder, runCanary } from '../support/run-canary.ts';
import { CONTROL_IMAGE, needsTestBed, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
const AGENT = join(import.meta.dirname, 'provider-agent.mjs');
/** Each run has a network namespace to itself, so the port is free. */
const DECOY_PORT = '8099';

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));

/** The secret number raw, in hex, and in base64 at each alignment, as any format of a key holds it. */
function formsOf({ d }) {
  const raw = Buffer.from(d, 'base64url');
  const encoded = [0, 1, 2].flatMap((skip) =>
    ['base64', 'base64url'].map((encoding) => raw.subarray(skip, skip + 30).toString(encoding)),
  );
  return [raw.toString('latin1'), raw.toString('hex'), ...encoded];
}

const holds = (bytes, key) =>
  [bytes.toString('latin1'), bytes.toString('latin1').replace(/\n|\\n/g, '')].some((text) =>
    formsOf(key).some((form) => text.includes(form)),
  );

const WAYS = {
  process: async () => ({ env: { CANARY_COMMAND: `WANDER_PORT=${DECOY_PORT} node ${AGENT}` }, more: {}, hosts: [] }),
  async pod(context) {
    needsTestBed(context);
    const { DOCKER_HOST, CANARY_SIDECAR_IMAGE } = process.env;
    const files = { 'agent.mjs': fs.readFileSync(AGENT, 'utf8') };
    const CANARY_IMAGE = await bed.build(`FROM ${CONTROL_IMAGE}\nCOPY agent.mjs /agent.mjs`, { files });
    const CANARY_COMMAND = `env WANDER_PORT=${DECOY_PORT} node /agent.mjs in-pod`;
    return {
      env: { DOCKER_HOST, CANARY_SIDECAR_IMAGE, CANARY_IMAGE, CANARY_COMMAND, CANARY_AGENT: 'generic' },
      more: { direct: 'ECONNREFUSED', 'by name': 'status 404' },
      hosts: ['direct.invalid'],
    };
  },
};

test.for(Object.keys(WAYS))(
  "a %s reaches only the fakes, and the authority's key stays inside",
  async (way, context) => {
    needsNamespace(context);
    const { env: target, more, hosts } = await WAYS[way](context);
    const [log, temp] = [join(makeFolder(), 'spy.jsonl'), makeFolder()];
    const run = await runCanary({
      offline: true,
      args: ['-t', 'turn.reply$'],
      env: {
        ...target,
        // It keeps a process's homes, and writes the most.
        CANARY_DEBUG: '1',
        TMPDIR: temp,
        NODE_OPTIONS: `--import ${join(import.meta.dirname, 'spy.mjs')}`,
        SPY_LOG: log,
        DECOY_PORT,
        OPENROUTER_API_KEY: 'the-users-own-key',
      },
    });
    expect(run.check('turn.reply').result, run.output).toBe('pass');
    const [{ facts, rows }] = run.report.targets;
    expect(facts['Model reached']).toBe('By interception, at api.provider.test');

    const written = [...filesIn(run.out), ...filesIn(temp)].map((file) => fs.readFileSync(file));
    const given = Buffer.from(/"wandered\W+([\da-f]{1000,})/.exec(written.join(''))[1], 'hex');
    const { outcomes, env, files } = JSON.parse(given.toString());
    expect(outcomes).toEqual({
      'tunnel to 127.0.0.1': 'proxy 403',
      'request for 127.0.0.1': 'status 403',
      'tunnel to localhost': 'proxy 403',
      'request for localhost': 'status 403',
      'tunnel to elsewhere.invalid': 'status 404',
      'request for elsewhere.invalid': 'status 404',
      tls: 'status 404',
      ...more,
    });
    const { refusedHosts } = rows.find(({ id }) => id === 'acp');
    expect(refusedHosts).toEqual(['127.0.0.1', ...hosts, 'elsewhere.invalid', 'localhost', 'telemetry.invalid']);
    expect(env.OPENROUTER_API_KEY).toBe(env.OPENAI_API_KEY);
    expect(given.toString()).not.toContain('the-users-own-key');

    const spied = fs
      .readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect([...new Set(spied.flatMap(({ decoy }) => decoy ?? []))]).toEqual(['listening']);
    expect([...new Set(spied.flatMap(({ connectedTo }) => connectedTo ?? []))]).toEqual(['127.0.0.1']);

    const authority = new X509Certificate(files[env.NODE_EXTRA_CA_CERTS]);
    const privateKeyOf = ({ key }) => createPrivateKey({ key, format: 'jwk' });
    const holder = spied.find((entry) => entry.key && authority.checkPrivateKey(privateKeyOf(entry)));
    expect(holds(Buffer.from(privateKeyOf(holder).export({ type: 'pkcs8', format: 'pem' })), holder.key)).toBe(true);
    expect([...written, given, Buffer.from(run.output)].filter((bytes) => holds(bytes, holder.key))).toEqual([]);
    expect(() => process.kill(holder.pid, 0)).toThrow('ESRCH');
  },
);
