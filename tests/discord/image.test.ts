import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CONTROL_IMAGE, needsTestBed, useTestBed } from '../support/test-bed.ts';
import { runLayer } from './run-layer.ts';

const bed = useTestBed();

test('the control image is recognised, starts by its stock command, and passes', async (context) => {
  needsTestBed(context);
  const run = await runLayer({ env: { CANARY_IMAGE: CONTROL_IMAGE } });
  expect(run.outcomes, run.why).toEqual({});
  expect([run.exitCode, run.row.result]).toEqual([0, 'pass']);
  expect(readFileSync(join(run.out, 'report.md'), 'utf8')).toContain('stock command');
});

test('a CMD that no longer parses fails the stock start', async (context) => {
  needsTestBed(context);
  const image = await bed.build(`FROM ${CONTROL_IMAGE}\nCMD ["control-bridge", "/etc/control-bridge/config.toml"]`);
  const run = await runLayer({ env: { CANARY_IMAGE: image } });
  expect(run.check('gateway.ready')).toMatchObject({ result: 'fail', reason: expect.stringContaining('code 2') });
  expect(run.check('gateway.ready').evidence.at(-1).text).toContain('Usage: control-bridge run');
  expect(run.check('reply.long').blockedBy).toBe('gateway.ready');
});

test('with an agent command that begins with env, a config that sets only `args` fails, and the layer finds that', async (context) => {
  needsTestBed(context);
  const image = await bed.build(`FROM ${CONTROL_IMAGE}\nENV OPENAB_AGENT_COMMAND="/usr/bin/env K=V control-agent"`);
  const target = (gateway) => ({ image, adapter: 'control', gateway });
  const run = await runLayer({
    config: { targets: { args: target({ settings: { agent: { args: [] } } }), stock: target({}) } },
    args: ['-t', 'mention.one-reply|start.args-only'],
  });
  expect(run.check('mention.one-reply', 'args')).toMatchObject({
    result: 'fail',
    reason: expect.stringContaining('never answered initialize'),
  });
  expect(run.check('mention.one-reply', 'stock').result).toBe('pass');
  expect(run.check('start.args-only', 'stock')).toMatchObject({
    result: 'fail',
    reason: expect.stringContaining('Its default command is /usr/bin/env K=V control-agent'),
  });
});

// OpenAB is published only as source and as images, so CI has no binary and may skip this.
const openab = process.env.OPENAB_BINARY;

test.skipIf(!openab)(
  'real OpenAB with real codex-acp has no failure but the known ones',
  { timeout: 900_000 },
  async (context) => {
    needsTestBed(context);
    const image = await bed.build(
      `FROM agent-canary-test/codex
     USER root
     COPY openab /usr/local/bin/openab
     RUN chmod 755 /usr/local/bin/openab
     USER node
     CMD ["openab", "run", "-c", "/etc/openab/config.toml"]`,
      { files: { openab: readFileSync(openab) } },
    );
    const run = await runLayer({ env: { CANARY_IMAGE: image } });
    const unexplained = run.checks.filter(
      ({ result, known }) => (result === 'fail' && !known) || result === 'not-verified',
    );
    expect(unexplained, run.why).toEqual([]);
    expect(readFileSync(join(run.out, 'report.md'), 'utf8')).toContain('trust-anchor swap');

    const byUrl = await runLayer({
      config: { targets: { url: { image, gateway: { swap: 'url' } } } },
      args: ['-t', 'mention'],
    });
    expect(byUrl.check('mention.one-reply').result).toBe('pass');
  },
);
