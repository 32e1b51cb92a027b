import { once } from 'node:events';
import { createServer } from 'node:net';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { publishImage, registryLogin } from '../support/publish-image.ts';
import { makeFolder, runCanary } from '../support/run-canary.ts';
import { CONTROL_IMAGE, needsTestBed, unique, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
const OWN = process.arch === 'arm64' ? 'linux/arm64' : 'linux/amd64';

/** Every check of the target must be Not verified, and the first must say this. */
function expectNotVerified(run, name, ...phrases) {
  const { checks, rows } = run.report.targets.find((target) => target.name === name);
  const results = checks.filter(({ layer }) => layer === 'acp').map(({ result }) => result);
  expect(results.filter((result) => result !== 'not-applicable' && result !== 'not-verified')).toEqual([]);
  expect(rows.find(({ id }) => id === 'acp').result).toBe('not-verified');
  for (const phrase of phrases) expect(checks.find(({ layer }) => layer === 'acp').reason, name).toContain(phrase);
  expect(run.exitCode).toBe(1);
}

describe('with no engine', () => {
  test('an image is Not verified, and a process beside it still runs', async () => {
    const run = await runCanary({
      env: { DOCKER_HOST: `unix://${makeFolder()}/missing.sock` },
      args: ['-t', '^image |init.responds'],
      config: { targets: { image: { image: 'acme/agent:1' }, process: { adapter: 'control' } } },
    });
    expectNotVerified(run, 'image', 'No container engine answers at unix://', 'Start Docker');
    expect(run.check('init.responds', 'process').result).toBe('pass');
  });

  test('an engine that never answers does not hang the run', async () => {
    const socket = `${makeFolder()}/silent.sock`;
    const server = createServer((connection) => connection.resume().on('error', () => {}));
    await once(server.listen(socket), 'listening');
    onTestFinished(() => void server.close());
    const env = {
      DOCKER_HOST: `unix://${socket}`,
      CANARY_IMAGE: 'acme/agent',
      CANARY_AGENT: 'control',
      CANARY_TIMEOUT: '500',
    };
    expectNotVerified(await runCanary({ env }), 'control', 'no answer in 0.5 s');
  });
});

describe('in the test bed', () => {
  beforeEach(needsTestBed);
  const { TESTBED_REGISTRY: open, TESTBED_PRIVATE_REGISTRY: locked } = process.env;
  const loginWith = (password = undefined) => ({
    DOCKER_CONFIG: makeFolder({
      'config.json': JSON.stringify({ auths: { [locked]: { auth: registryLogin(password) } } }),
    }),
  });
  async function publish(registry, options) {
    const image = bed.keep(`${registry}/pod-${unique()}:1`);
    return { image, digest: await publishImage(image, options) };
  }

  test('each image that cannot be had or run is Not verified, with its own cause and fix', async () => {
    const [secret, foreign, garbled, bare] = await Promise.all([
      publish(locked, { platforms: [OWN] }),
      publish(open, { platforms: ['linux/s390x', 'linux/ppc64le'] }),
      publish(open, { platforms: ['linux/s390x'], files: { '/bin/sh': { content: 'no program', mode: 0o755 } } }),
      publish(open, { platforms: [OWN] }),
    ]);
    const targets = {
      tag: { image: bare.image.replace(/1$/, 'missing') },
      secret: { image: secret.image },
      foreign: { image: foreign.image },
      chosen: { image: CONTROL_IMAGE, platform: 's390x' },
      garbled: { image: garbled.image },
      bare: { image: bare.image },
      idle: { image: 'agent-canary-test/sidecar' },
      broken: { dockerfile: 'Dockerfile' },
    };
    const run = await runCanary({
      env: { DOCKER_CONFIG: makeFolder() },
      files: { Dockerfile: 'FROM scratch\nCOPY absent /' },
      config: { targets },
    });
    expectNotVerified(run, 'tag', `${open} has no ${targets.tag.image}`, 'Check the tag');
    expectNotVerified(run, 'secret', `${locked} refused to give`, ` login ${locked}`);
    expectNotVerified(run, 'foreign', `is for linux/s390x and linux/ppc64le, not ${OWN}`, 'CANARY_PLATFORM');
    expectNotVerified(run, 'chosen', `is for ${OWN}, not linux/s390x`);
    expectNotVerified(run, 'garbled', 'exec format error', 'emulation');
    expectNotVerified(run, 'bare', 'has no /bin/sh');
    expectNotVerified(run, 'idle', 'no agent command of its own', 'CANARY_COMMAND');
    expectNotVerified(run, 'broken', 'did not build', 'absent');
  });

  test("a private image is pulled with the user's login, and a wrong login is named as the cause", async () => {
    const { image, digest } = await publish(locked, { platforms: [OWN] });
    const refused = await runCanary({ env: { CANARY_IMAGE: image, ...loginWith('wrong') } });
    expectNotVerified(refused, 'image', 'refused to give', 'renew it');

    const run = await runCanary({ env: { CANARY_IMAGE: image, ...loginWith() } });
    expect(run.output).toContain(`Pulled ${image}`);
    expect(JSON.stringify(run.report)).toContain(digest);
    expect(run.output + JSON.stringify(run.report)).not.toContain(registryLogin());
  });

  test('a sidecar image that is missing, or has no Node, is named as the cause', async () => {
    const noNode = await bed.build('FROM agent-canary-test/sidecar\nRUN rm /usr/local/bin/node');
    for (const CANARY_SIDECAR_IMAGE of [`${open}/pod-${unique()}`, noNode]) {
      const run = await runCanary({
        env: { CANARY_IMAGE: CONTROL_IMAGE, CANARY_AGENT: 'control', CANARY_SIDECAR_IMAGE },
      });
      expectNotVerified(run, 'control', 'CANARY_SIDECAR_IMAGE');
    }
  });
});
