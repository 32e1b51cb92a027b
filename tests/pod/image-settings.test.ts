import { expect, test } from 'vitest';
import { readVariables } from '../../harness/config/variables.ts';
import { ADAPTER_CATALOG } from '../../harness/plan/load-adapter.ts';
import { loadConfig } from '../../harness/plan/load-config.ts';
import { resolveTargets } from '../../harness/plan/resolve-targets.ts';
import { makeFolder } from '../support/run-canary.ts';
import { CONTROL_IMAGE, needsTestBed, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
const root = makeFolder({ 'canary.config.ts': '', Dockerfile: '' });

async function plan(config, variables = {}) {
  const importModule = async (path) => (path.endsWith('canary.config.ts') ? { default: config } : import(path));
  const { PATH, CANARY_SIDECAR_IMAGE } = process.env;
  const DOCKER_HOST = process.env.TESTBED_REGISTRY ? process.env.DOCKER_HOST : `unix://${root}/missing.sock`;
  const env = { PATH, HOME: root, DOCKER_HOST, CANARY_SIDECAR_IMAGE, ...variables };
  const context = {
    root,
    env,
    adapters: ADAPTER_CATALOG,
    checkIds: [],
    importModule,
  };
  const { targets } = await resolveTargets(await loadConfig(root, importModule), readVariables(env), context);
  return structuredClone(targets);
}
const one = (settings) => ({ targets: { a: settings } });

test.for([
  [{}, { CANARY_IMAGE: 'https://ghcr.io/a' }, 'CANARY_IMAGE is "https://ghcr.io/a", which is not the name of an image'],
  [{}, { CANARY_IMAGE: 'a', CANARY_PLATFORM: 'windows/amd64' }, 'CANARY_PLATFORM is "windows/amd64"'],
  [{}, { CANARY_IMAGE: 'a', CANARY_AGENT: 'kodex' }, 'Did you mean "codex"?'],
  [{}, { CANARY_AGENT: 'control', CANARY_PLATFORM: 'arm64' }, 'CANARY_PLATFORM applies to an image'],
  [{}, { CANARY_IMGAE: 'a' }, 'Did you mean CANARY_IMAGE?'],
  [{ targets: { a: {}, b: {} } }, { CANARY_IMAGE: 'a', CANARY_TARGET: 'a,b' }, 'names several targets'],
  [one({ adapter: 'control', security: {} }), {}, 'targets.a.security applies to an image'],
  [one({ image: 'a', dockerfile: 'Dockerfile' }), {}, 'are both set'],
  [one({ dockerfile: 'Missing' }), {}, 'Missing is not a file'],
  [one({ dockerfile: { path: 'Dockerfile', context: 'missing' } }), {}, 'missing is not a folder'],
  [
    { security: { options: ['privileged'] } },
    { CANARY_IMAGE: 'a' },
    'canary.config.ts: security.options has "privileged"',
  ],
])('%j with %j is refused before any pull', async ([config, variables, message]) => {
  await expect(plan(config, variables)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining(message),
  });
});

test("the command is the target's, else the image's, else the adapter's", async (context) => {
  needsTestBed(context);
  const wrapped = await bed.build(
    `FROM ${CONTROL_IMAGE}\nENV OPENAB_AGENT_COMMAND="/usr/bin/env A=b /opt/bin/gemini --acp"`,
  );
  const unknown = await bed.build(`FROM ${CONTROL_IMAGE}\nENV OPENAB_AGENT_COMMAND="mystery acp"`);
  const targets = await plan({
    targets: {
      own: { image: CONTROL_IMAGE },
      named: { image: CONTROL_IMAGE, adapter: 'codex' },
      written: { image: CONTROL_IMAGE, command: 'opencode acp "$HOME/a b"' },
      wrapped: { image: wrapped },
      unknown: { image: unknown },
      none: { image: 'agent-canary-test/sidecar', adapter: 'codex' },
    },
  });
  expect(targets.map(({ adapterPath, commandLine }) => [/(\w+)\.ts$/.exec(adapterPath)[1], commandLine])).toEqual([
    ['control', 'control-agent'],
    ['codex', 'control-agent'],
    ['opencode', "opencode acp '/home/node/a b'"],
    ['gemini', '/usr/bin/env A=b /opt/bin/gemini --acp'],
    ['generic', 'mystery acp'],
    ['codex', 'codex-acp'],
  ]);
  expect(targets[0]).toMatchObject({ selfTest: true, env: {}, image: { preset: { name: 'openab' } } });
});

test("CANARY_IMAGE replaces a chosen target's image, and the shared security options skip processes", async (context) => {
  needsTestBed(context);
  const security = { options: ['seccomp=unconfined'] };
  const config = { security, targets: { a: { dockerfile: 'Dockerfile', env: { A: 'b' } }, b: { adapter: 'control' } } };
  expect(await plan(config, { CANARY_IMAGE: CONTROL_IMAGE, CANARY_TARGET: 'a' })).toMatchObject([
    { name: 'a', env: { A: 'b' }, image: { reference: CONTROL_IMAGE, security } },
  ]);
  expect((await plan(config, { CANARY_TARGET: 'b' }))[0].image).toBeUndefined();
});
