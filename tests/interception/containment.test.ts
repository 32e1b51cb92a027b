import { createPrivateKey, X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needsNamespace } from '../support/real-agents.ts';
import { makeFolder, runCanary } from '../support/run-canary.ts';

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

test("an intercepted target reaches only the fakes, and the authority's key never leaves its process", async (context) => {
  needsNamespace(context);
  const [notes, temp] = [makeFolder(), makeFolder()];
  const wandered = join(notes, 'wandered.json');
  const run = await runCanary({
    offline: true,
    args: ['-t', 'turn.reply'],
    env: {
      CANARY_COMMAND: `WANDER_REPORT=${wandered} node ${join(import.meta.dirname, 'provider-agent.mjs')}`,
      // It keeps the homes, and writes the most.
      CANARY_DEBUG: '1',
      TMPDIR: temp,
      NODE_OPTIONS: `--import ${join(import.meta.dirname, 'spy.mjs')}`,
      SPY_LOG: join(notes, 'spy.jsonl'),
      OPENROUTER_API_KEY: 'the-users-own-key',
    },
  });
  expect(run.check('turn.reply').result, run.output).toBe('pass');
  const [target] = run.report.targets;
  expect(target.facts['Model reached']).toBe('By interception, at api.provider.test');

  const { reached, outcomes, env } = JSON.parse(fs.readFileSync(wandered, 'utf8'));
  expect(reached).toBe(0);
  expect(outcomes).toEqual({
    'tunnel to 127.0.0.1': 'proxy 403',
    'request for 127.0.0.1': 'status 403',
    'tunnel to localhost': 'proxy 403',
    'request for localhost': 'status 403',
    'tunnel to elsewhere.invalid': 'status 404',
    'request for elsewhere.invalid': 'status 404',
    tls: 'status 404',
  });
  const { refusedHosts } = target.rows.find(({ id }) => id === 'acp');
  expect(refusedHosts).toEqual(['127.0.0.1', 'elsewhere.invalid', 'localhost', 'telemetry.invalid']);
  expect(env.OPENROUTER_API_KEY).toBe(env.OPENAI_API_KEY);
  expect(JSON.stringify(env)).not.toContain('the-users-own-key');

  const spied = fs
    .readFileSync(join(notes, 'spy.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([...new Set(spied.flatMap(({ connectedTo }) => connectedTo ?? []))]).toEqual(['127.0.0.1']);

  const authority = new X509Certificate(fs.readFileSync(env.NODE_EXTRA_CA_CERTS));
  const privateKeyOf = ({ key }) => createPrivateKey({ key, format: 'jwk' });
  const holder = spied.find((entry) => entry.key && authority.checkPrivateKey(privateKeyOf(entry)));
  expect(holds(Buffer.from(privateKeyOf(holder).export({ type: 'pkcs8', format: 'pem' })), holder.key)).toBe(true);
  const files = [...filesIn(run.out), ...filesIn(temp)];
  expect(files).toContain(env.NODE_EXTRA_CA_CERTS);
  expect([...files, wandered].filter((file) => holds(fs.readFileSync(file), holder.key))).toEqual([]);
  expect(holds(Buffer.from(run.output), holder.key)).toBe(false);
  expect(() => process.kill(holder.pid, 0)).toThrow('ESRCH');
});
