import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, describe, expect, test } from 'vitest';
import pin from '../../fixtures/openclaw/package.json';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { Transcript } from '../../harness/evidence/transcript.ts';
import { attachGateway } from '../../harness/layers/openclaw/gateway/attach-gateway.ts';
import { mergeConfigs, scriptedProvider } from '../../harness/layers/openclaw/gateway/config-file.ts';
import { REPO } from '../support/run-canary.ts';
import { docker, labelled, needsTestBed, unique, useTestBed } from '../support/test-bed.ts';
import { gatewayContract } from './contract.ts';
import { KNOWN, needsOpenclaw, RATES, runLayer } from './support.ts';

const IMAGE = 'agent-canary-test/openclaw';
const { CANARY_SIDECAR_IMAGE } = process.env;
/** It only catches a hang. On a crowded machine, one turn of the real gateway can take a minute. */
const SLOW = { timeout: 2_400_000 };

const bed = useTestBed();
let built;

function needsImage(context) {
  needsTestBed(context);
  needsOpenclaw(context);
  built ??= execa(join(REPO, 'scripts/build-images'), ['openclaw']);
  return built;
}

test(
  'the real package, in a sealed pod and recognised from its image, has only its known failures',
  SLOW,
  async (context) => {
    await needsImage(context);
    const run = await runLayer(undefined, { env: { CANARY_IMAGE: IMAGE, CANARY_SIDECAR_IMAGE } });
    expect(run.exitCode, run.output).toBe(0);
    const notPassed = ['fail', 'warn', 'not-verified', 'not-applicable'].map((result) => run.idsWith(result));
    expect(notPassed).toEqual([KNOWN, ['mcp.offered'], [], RATES]);
    expect(run.check('events.every-text').known).toEqual([expect.not.objectContaining({ versionUnread: true })]);
    const { facts, rows } = run.report.targets[0];
    expect(rows.find(({ id }) => id === 'openclaw').traits).toMatchObject({
      'Chat methods': expect.arrayContaining(['chat.send']),
      'Largest frame': '26214400 bytes',
      'What the model gets of a PDF': 'its text',
    });
    expect(facts['OpenClaw gateway']).toBe(`${pin.dependencies.openclaw}, protocol 4, token auth`);
    expect(facts['Platform and runtime']).toContain('no route out');
    expect(await labelled(`agent-canary.run=${run.report.runId}`)).toEqual([]);
  },
);

describe('a container that is already running', SLOW, () => {
  const name = `agent-canary-test-openclaw-${unique()}`;
  const token = `made-up-${unique()}`;
  const cleanups = [];
  let started;
  let attached;
  const detach = async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  afterAll(async () => {
    await detach();
    if (started) await docker('rm', '--force', name);
  });

  async function start(context) {
    await needsImage(context);
    const gateway = { mode: 'local', port: 18800, auth: { mode: 'token', token } };
    const config = JSON.stringify(
      mergeConfigs({ gateway, plugins: { enabled: false } }, scriptedProvider('http://127.0.0.1:19001')),
    );
    const script =
      'mkdir ~/.openclaw && printf %s "$0" >~/.openclaw/openclaw.json && exec node openclaw.mjs gateway --bind loopback';
    started ??= docker('run', '--detach', '--network', 'none', '--name', name, IMAGE, 'sh', '-c', script, config);
    await started;
  }

  gatewayContract(async (context) => {
    await start(context);
    const redactor = new Redactor();
    const scenarioContext = {
      plan: await bed.run(),
      target: { model: 'scripted', timeouts: { startup: 600_000 } },
      notes: { facts: {}, basis: [] },
      redactor,
      transcript: new Transcript('unused', redactor),
      defer: (cleanup) => cleanups.push(cleanup),
    };
    attached ??= attachGateway(scenarioContext, name);
    return attached;
  });

  test('is tested with the token found in it, which no output shows, and is left running', async (context) => {
    await start(context);
    await detach();
    const env = {
      CANARY_AGENT: 'openclaw',
      CANARY_ATTACH: name,
      CANARY_SIDECAR_IMAGE,
      OPENCLAW_GATEWAY_TOKEN: undefined,
    };
    const run = await runLayer(undefined, {
      env,
      args: ['-t', 'connect|task.completes|send-file.bytes|routing|file-in'],
    });
    expect(run.idsWith('pass'), run.output).toEqual([
      'connect.accepted',
      'connect.wrong-protocol',
      'connect.wrong-token',
      'routing.plain',
      'task.completes',
    ]);
    // Its plugins are off, so it cannot read a PDF.
    expect(run.idsWith('fail')).toEqual(['file-in.pdf']);
    expect(run.check('send-file.bytes').reason).toContain('has no MCP server "send-file"');
    expect(run.check('routing.extension').reason).toContain('has no agent "oai"');
    const files = readdirSync(run.out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(run.output + files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8'))).not.toContain(
      token,
    );
    expect(await docker('inspect', '--format', '{{.State.Running}}', name)).toBe('true');
    expect(await labelled(`agent-canary.run=${run.report.runId}`)).toEqual([]);
  });

  test('a stale token, a missing container and a refused bind are each named', async (context) => {
    await start(context);
    const stopped = `${name}-stopped`;
    context.onTestFinished(() => docker('rm', stopped));
    await docker(
      'run',
      '--network',
      'none',
      '--name',
      stopped,
      IMAGE,
      'echo',
      'Refusing to bind gateway to auto without auth.',
    );
    const target = (attach) => ({ adapter: 'openclaw', openclaw: { attach } });
    const run = await runLayer(
      { stale: target(name), missing: target(`${name}-missing`), stopped: target(stopped) },
      { env: { CANARY_SIDECAR_IMAGE, OPENCLAW_GATEWAY_TOKEN: 'an-earlier-token' } },
    );
    expect(run.idsWith('fail', 'stale'), run.output).toEqual(['connect.accepted']);
    expect(run.check('connect.accepted', 'stale').advice).toContain('changes with each new container');
    expect(run.check('gateway.ready', 'missing').reason).toContain('There is no container');
    expect(run.check('gateway.ready', 'stopped').reason).toContain('--bind loopback');
  });
});
