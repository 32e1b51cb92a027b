import { readFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { runCanary } from '../support/run-canary.ts';
import { CONTROL_IMAGE, docker, needsTestBed, unique, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
beforeEach(needsTestBed);

const acpChecks = (run, index = 0) => run.report.targets[index].checks.filter(({ layer }) => layer === 'acp');
const markdownOf = (run) => readFileSync(`${run.out}/report.md`, 'utf8');

test('two canaries run the control image at once, and only the one with a fault fails', async () => {
  const [pod, faulty] = await Promise.all([
    runCanary({ env: { CANARY_IMAGE: CONTROL_IMAGE } }),
    runCanary({
      env: { CANARY_IMAGE: CONTROL_IMAGE, CANARY_FAULT: 'cancel.stop-reason' },
      args: ['-t', 'cancel.stop-reason'],
    }),
  ]);
  expect(pod.exitCode, pod.output).toBe(0);
  // Both need a setting that a one-off target lacks.
  expect(acpChecks(pod).flatMap(({ id, result }) => (result === 'pass' ? [] : [id]))).toEqual([
    'auth.authenticate',
    'config.expected',
  ]);
  expect(faulty.check('cancel.stop-reason').result).toBe('fail');
  expect(pod.report.targets[0].facts).toMatchObject({
    Image: CONTROL_IMAGE,
    Digest: expect.stringMatching(/^sha256:\w{64} \(the id of a local image/),
    'Platform and runtime': expect.stringMatching(/^Pod on linux\/.*no route out; the engine's default security/),
    Cleanup: expect.stringContaining('Verified'),
  });
});

test('real codex-acp shows only its own defects in its image, which the report names', async () => {
  const image = 'agent-canary-test/codex';
  // acp/real-agents.test.ts has the whole layer, as a process.
  const core = ['turn.second', 'permission.allow', 'mcp.tool-works', 'cancel.stop-reason', 'load.continues'];
  const run = await runCanary({ env: { CANARY_IMAGE: image }, args: process.env.SWEEP ? [] : ['-t', core.join('|')] });
  const failures = acpChecks(run).filter(({ result, known }) => result === 'fail' && !known);
  expect(failures, run.output).toEqual([]);
  expect(run.report.targets[0].name).toBe('codex');
  if (process.env.SWEEP) expect(acpChecks(run).filter(({ result }) => result === 'pass').length).toBeGreaterThan(60);
  expect(core.filter((id) => run.check(id).result !== 'pass')).toEqual([]);
  expect(run.exitCode, run.output).toBe(0);
  expect(markdownOf(run)).toContain(await docker('inspect', '--format', '{{.Id}}', image));
});

test("an agent that needs the image's ENV fails under a gateway that clears it, and starts in a plain image", async () => {
  const run = await runCanary({
    args: ['-t', 'init.responds'],
    files: {
      'image/agent': '#!/bin/sh\n[ -n "$NEEDED" ] || { echo NEEDED is not set >&2; exit 1; }\nexec control-agent\n',
      'image/Dockerfile': `FROM ${CONTROL_IMAGE} AS gateway
ARG VALUE
COPY agent /app/agent
ENV NEEDED=$VALUE OPENAB_AGENT_COMMAND=/app/agent
FROM agent-canary-test/sidecar AS plain
COPY --from=gateway /opt/control-agent /opt/control-agent
COPY agent /app/agent
RUN ln -s /opt/control-agent/main.mjs /usr/local/bin/control-agent
ENV NEEDED=${unique()}
WORKDIR /app
CMD ["./agent"]`,
    },
    config: {
      targets: {
        gateway: {
          adapter: 'control',
          dockerfile: { path: 'image/Dockerfile', stage: 'gateway', args: { VALUE: 'yes' } },
        },
        plain: { adapter: 'control', dockerfile: 'image/Dockerfile' },
      },
    },
  });
  for (const [, name] of run.output.matchAll(/Successfully tagged (\S+)/g)) bed.keep(name);
  expect(run.check('init.responds', 'gateway').result).toBe('fail');
  expect(JSON.stringify(run.check('init.responds', 'gateway'))).toContain('NEEDED is not set');
  expect(run.check('init.responds', 'plain').result).toBe('pass');
  expect(run.report.targets[0].facts.Image).toBe('image/Dockerfile, stage gateway (built locally)');
});

test('an image with a shell and no other tools runs, and a check that needs one names it', async () => {
  const image = await bed.build(`FROM ${CONTROL_IMAGE}
USER root
RUN rm /usr/bin/env /usr/bin/sed /usr/bin/sleep /usr/bin/cat /usr/bin/setsid
USER node
ENV OPENAB_AGENT_COMMAND="node /opt/control-agent/main.mjs"`);
  const run = await runCanary({
    env: { CANARY_IMAGE: image, CANARY_AGENT: 'control' },
    args: ['-t', 'turn.second|mcp.stdio-connected|cancel.stops-work'],
  });
  expect(
    ['turn.second', 'mcp.stdio-connected'].map((id) => run.check(id).result),
    run.output,
  ).toEqual(['pass', 'pass']);
  expect(run.check('cancel.stops-work')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringContaining('`sleep`'),
  });
});
