import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPO } from '../support/run-canary.ts';
import { KNOWN, RATES, runLayer } from './support.ts';

test.concurrent('with no --project, an OpenClaw target gets its row, and the ACP rows do not apply', async () => {
  const run = await runLayer(
    { fake: { adapter: 'openclaw-fake', faults: ['gateway-late-message'] } },
    { command: ['run'] },
  );
  expect(run.exitCode, run.output).toBe(0);
  expect(run.idsWith('not-applicable')).toEqual(RATES);
  const [{ rows, facts, selfTest }] = run.report.targets;
  expect(rows.filter(({ result }) => result !== 'not-applicable').map(({ id, result }) => [id, result])).toEqual([
    ['openclaw', 'fail'],
  ]);
  expect(run.idsWith('fail')).toEqual(KNOWN);
  expect(run.idsWith('warn')).toEqual(['mcp.offered']);
  expect(run.check('events.seq-rises').findings).toContain('An event has the same `seq` as the one before it.');
  expect(facts['OpenClaw gateway']).toBe('fake, protocol 4, token auth');
  expect(selfTest).toBe(true);

  const folder = join(run.out, 'transcripts/fake/openclaw');
  const written = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .join('');
  expect(written).toContain('\\"auth\\":{\\"token\\":');
  expect(written + JSON.stringify(run.report)).not.toMatch(/(?<![0-9a-f])[0-9a-f]{48}(?![0-9a-f])/);
  expect(readFileSync(join(run.out, 'report.md'), 'utf8')).not.toContain('compliance');
});

test.concurrent('the control target has a gateway with none of those defects', async () => {
  const run = await runLayer({ control: { adapter: 'control' } }, { args: ['-t', 'events|mcp'] });
  expect(run.idsWith('pass'), run.output).toEqual([...KNOWN, 'mcp.late-server', 'mcp.offered']);
});

test.concurrent('a comparison of two releases lists what changed in the protocol', async () => {
  const baseline = { env: { FAKE_OPENCLAW_PROTOCOL: '3' } };
  const run = await runLayer(
    {
      fake: { adapter: 'openclaw-fake', baseline: { target: 'april' } },
      april: { adapter: 'openclaw-fake', ...baseline },
    },
    { env: { CANARY_TARGET: 'fake' }, args: ['-t', 'mcp.offered'] },
  );
  const changes = run.report.targets[0].baseline.changes.map(
    ({ what, before, after }) => `${what}: ${before} > ${after}`,
  );
  expect(changes).toEqual(
    expect.arrayContaining([
      'Protocol: 3 > 4',
      'Ending of a run with a provider error: error > error, then error',
      'Ending of a run with an empty reply: final > aborted (stop), then error',
      'Text before a tool call: in session.message > only in chat.history',
      'MCP tools: listed > behind tool_search',
    ]),
  );
  expect(changes.join()).not.toContain('with a cancel');
});

test.concurrent('a PDF that the gateway cannot read with its plugins off fails, though its path can be read', async () => {
  const openclaw = { config: { plugins: { enabled: false } } };
  const run = await runLayer({ fake: { adapter: 'openclaw-fake', openclaw } }, { args: ['-t', 'file-in.pdf'] });
  expect(run.exitCode).toBe(1);
  expect(run.check('file-in.pdf').reason).toContain('its read tool gave none of the text');
  expect(JSON.stringify(run.check('file-in.pdf').evidence)).toContain('%PDF-1.4');
});

test.concurrent("a user's module in TypeScript works on an April gateway with no auth", async () => {
  const backend = `
    import { createOpenclawBackend as create, type BackendOptions } from '${REPO}/openclaw.ts';
    export function createOpenclawBackend(options: BackendOptions) {
      process.stdout.write('a log line with no end');
      return create(options);
    }`;
  const openclaw = { auth: 'None', backend: 'my backend.ts', without: ['attach'] };
  const run = await runLayer(
    { mine: { adapter: 'openclaw-fake', env: { FAKE_OPENCLAW_PROTOCOL: '3' }, openclaw } },
    { files: { 'my backend.ts': backend } },
  );
  expect(run.idsWith('fail'), run.output).toEqual(['file-in.pdf']);
  expect(run.idsWith('warn')).toEqual(['mcp.late-server']);
  expect(run.idsWith('not-applicable').filter((id) => !id.startsWith('attach.'))).toEqual([
    ...RATES,
    'connect.wrong-token',
  ]);
  expect(run.check('attach.file').result).toBe('not-applicable');
  expect(run.check('file-in.pdf').reason).toContain('its read tool');
  expect(run.report.targets[0].rows.at(-1).basis).toContain('the backend my backend.ts');
});

test.concurrent('a module that is no backend, crashes or speaks an old protocol gets one clear message', async () => {
  const files = {
    'empty.mjs': 'export const other = 1;',
    'crashes.mjs': 'export default () => ({ handle() { console.error("out of luck"); process.exit(3); } });',
    // Like vicoop-bridge's, it says only that the connection closed.
    'old.mjs': `import { GatewayClient } from '${REPO}/openclaw.ts';
      export default (options) => ({
        handle: ({ taskId }, emit) =>
          GatewayClient.connect({ ...options, protocols: { min: 3, max: 3 } }).catch(() =>
            emit({ type: 'task.fail', taskId, error: { code: 'gateway_closed', message: 'closed' } })),
      });`,
  };
  const target = (backend) => ({ adapter: 'openclaw-fake', openclaw: { backend } });
  const targets = { empty: target('empty.mjs'), crashes: target('crashes.mjs'), old: target('old.mjs') };
  const run = await runLayer(targets, { files });
  expect(run.idsWith('fail', 'old')).toEqual([...KNOWN, 'task.completes']);
  expect(run.check('task.completes', 'old').reason).toBe('The backend offers protocol 3, and the gateway speaks 4.');
  expect(run.idsWith('fail', 'empty')).toEqual(KNOWN);
  expect(run.check('task.completes', 'empty').reason).toContain('exports no function');
  expect(run.idsWith('fail', 'crashes')).toEqual([...KNOWN, 'task.completes']);
  expect(run.check('task.completes', 'crashes').reason).toContain('exited with code 3');
  expect(JSON.stringify(run.check('task.completes', 'crashes').evidence)).toContain('out of luck');
});
