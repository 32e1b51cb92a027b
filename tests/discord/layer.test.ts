import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { startLiveProvider } from '../acp/live-provider.ts';
import { REPO } from '../support/run-canary.ts';
import { bridged, notApplicable, runLayer, startLayer } from './run-layer.ts';

test.concurrent('a paged menu passes, an unknown route warns, and the report has the threads', async ({ expect }) => {
  const run = await runLayer({
    config: bridged(
      { faults: ['bridge-paged-models', 'bridge-unknown-route', 'bridge-logs-error'] },
      {
        settings: { options: { mode: 'full-access' } },
        expect: { agent: 'control-agent', mode: 'full-access' },
        harmless: ['cache warmer'],
        // Only the errors that the canary provokes itself log this.
        regression: 'turn failed',
        scriptedAgent: false,
      },
    ),
  });
  expect(run.outcomes, run.why).toEqual({ 'gateway.requests': 'warn' });
  expect(run.check('gateway.requests').reason).toContain('GET /guilds/:id/audit-logs');
  expect(notApplicable(run)).toEqual([]);
  expect(run.check('reply.exact').reason).toContain('turns the scripted agent off');
  expect([run.exitCode, run.row.result]).toEqual([0, 'pass']);
  expect(run.row.basis).toEqual(expect.arrayContaining(['fake Discord', 'scripted model']));

  const thread = (name) => run.row.sections.find(({ title }) => title === `Discord thread: ${name}`).text;
  expect(thread('conversation')).toMatch(
    /^user: @bot Reply with .*\nbot: .*CANARY-REPLY.*\nuser: .*\nbot: CANARY-REPLY/s,
  );
  expect(thread('models')).toMatch(
    /user: \/models\n.*user: presses "Next"\n.*user: picks "Control Large"\nbot, to this user: ✅/s,
  );
  expect(thread('restart-kill')).toMatch(/\nbot: .*\ncanary: SIGKILL.*\nuser: /s);
  expect(readFileSync(join(run.out, 'report.html'), 'utf8')).toContain('Discord thread: cancel');
});

test.concurrent('a target with no gateway is Not applicable', async ({ expect }) => {
  const run = await runLayer();
  expect([run.row.result, run.outcomes]).toEqual(['not-applicable', {}]);
});

test.concurrent("an adapter that cannot read the log is judged by effects, and says what it can't prove", async ({
  expect,
}) => {
  const run = await runLayer({
    env: { CANARY_GATEWAY: './my gateway.ts' },
    config: { targets: { own: { adapter: 'control' } } },
    files: {
      'my gateway.ts': `import control from '${REPO}/adapters/gateways/control.ts';
        const { name, program, command, args, configPath, configure } = control;
        export default { name: 'mine', program, command, args, configPath, configure };`,
    },
  });
  const unproven = ['thread.expected-session', 'thread.cancel', 'restart.clean', 'restart.killed'];
  expect(run.outcomes, run.why).toEqual(Object.fromEntries(unproven.map((id) => [id, 'not-verified'])));
  for (const id of unproven) expect(run.check(id).advice).toContain('readLog');
  expect(run.check('failure.start').result).toBe('pass');
  expect(run.check('pool.full')).toMatchObject({
    result: 'not-applicable',
    reason: expect.stringContaining('does not declare the feature `pool`'),
  });
});

test.concurrent('with no model for the real agent, the checks of the gateway stand on the scripted one', async ({
  expect,
}) => {
  const real = ['thread.expected-session', 'thread.tool', 'restart.settings'];
  const scripted = ['mention.one-reply', 'models.pick', 'thread.cancel', 'thread.provider-error', 'restart.killed'];
  const run = await runLayer({
    config: bridged({ adapter: './modelless.ts', command: ['node', `${REPO}/fixtures/control-agent/main.mjs`] }),
    files: { 'modelless.ts': "export default { name: 'modelless' };" },
    args: ['-t', [...real, ...scripted, 'start.stock-command', 'start.args-only'].join('|')],
  });
  for (const id of real) expect(run.check(id), id).toMatchObject({ result: 'not-verified', gap: {} });
  for (const id of scripted)
    expect(run.check(id), id).toMatchObject({ result: 'pass', reason: expect.stringMatching(/scripted agent\.$/) });
  for (const id of ['start.stock-command', 'start.args-only'])
    expect(run.check(id), id).toMatchObject({ result: 'pass', reason: expect.not.stringContaining('scripted') });
  expect(run.row.sections.find(({ title }) => title === 'Checks on the scripted agent').text).toBe(
    scripted.toSorted().join('\n'),
  );
  expect(run.exitCode).toBe(1);
});

test.concurrent('a real agent that pins its certificates is Not verified, with that reason', async ({ expect }) => {
  const command = ['node', `${REPO}/tests/interception/provider-agent.mjs`, 'pins'];
  const run = await runLayer({
    config: bridged({ adapter: 'generic', command }, { scriptedAgent: false }),
    args: ['-t', 'mention.one-reply'],
  });
  expect(run.check('mention.one-reply')).toMatchObject({
    result: 'not-verified',
    reason: expect.stringContaining('rejected the certificate that the canary made for api.provider.test'),
  });
});

test.concurrent("a feature applies only to the gateway's releases that have it", async ({ expect }) => {
  const run = await runLayer({
    config: bridged({}, { adapter: './later.ts' }),
    files: {
      'later.ts': `import control from '${REPO}/adapters/gateways/control.ts';
        export default { ...control, features: { streaming: { versions: '>=2' } } };`,
    },
    args: ['-t', 'reply.streams'],
  });
  expect(run.check('reply.streams')).toMatchObject({
    result: 'not-applicable',
    reason: 'The gateway has the feature `streaming` in >=2, and this is 1.0.0.',
  });
});

test.concurrent("the gateway selects the deployment's mode", async ({ expect }) => {
  const run = await runLayer({
    config: bridged({ isolation: { mode: 'full-access' } }),
    args: ['-t', 'thread.expected-session'],
  });
  expect(run.check('thread.expected-session')).toMatchObject({
    result: 'pass',
    reason: expect.stringContaining('mode full-access'),
  });
});

test.concurrent('a changed copy of a compiled-in gateway runs, and the report has both hashes', async ({ expect }) => {
  const program = `#!/usr/bin/env node
    const address = 'https://discord.com/api/v10/gateway';
    if (address.startsWith('http://127.0.0.1:')) fetch(address).then((answer) => answer.text()).then(console.log);`;
  const run = await runLayer({
    config: bridged({}, { adapter: 'openab', command: './openab.cjs' }),
    files: { 'openab.cjs': program },
    args: ['-t', 'gateway.ready'],
  });
  expect(run.check('gateway.ready').evidence[0].text).toContain('{"url":"ws://127.0.0.1:');
  const report = readFileSync(join(run.out, 'report.md'), 'utf8');
  expect(report).toContain(createHash('sha256').update(program).digest('hex'));
  expect(new Set(report.match(/sha256:[\da-f]{64}/g)).size).toBe(2);
  expect(report).toContain('A throwaway copy');
  expect(readFileSync(join(run.cwd, 'openab.cjs'), 'utf8')).toBe(program);
});

test.concurrent('a program that no swap fits leaves the row Not verified, and is not started', async ({ expect }) => {
  const run = await runLayer({
    config: bridged({}, { adapter: 'OpenAB', command: './openab' }),
    files: { openab: '#!/bin/sh\nexit 3\n' },
  });
  expect(run.row.result).toBe('not-verified');
  expect(run.check('mention.one-reply').reason).toContain('cannot be pointed at the fake Discord');
  expect(run.exitCode).toBe(1);
});

test.concurrent('a live model needs only the words of each prompt, and its key stays out', async ({
  expect,
  onTestFinished,
}) => {
  const key = 'made-up-live-key-91c0ffee77ab';
  const provider = await startLiveProvider(key);
  onTestFinished(() => provider.close());
  const env = { OPENAI_API_KEY: key, OPENAI_BASE_URL: `http://127.0.0.1:${provider.port}/v1` };
  const run = await runLayer({
    env: { CANARY_AGENT: 'control', CANARY_GATEWAY: 'control', CANARY_MODEL: 'live', ...env },
    config: { gateway: { scriptedAgent: false } },
  });
  expect(run.outcomes, run.why).toEqual({});
  expect(notApplicable(run)).toEqual(['models.pick', 'thread.provider-error', 'reply.long', 'log.regression']);
  const transcript = readFileSync(join(run.out, 'transcripts/control/discord/gateway.jsonl'), 'utf8');
  // The provider also says it four characters at a time.
  for (const text of [key, '"p-li', '"ve-k']) expect(JSON.stringify(run.report) + transcript).not.toContain(text);
});

const ids = { channel: '123456789012345678', user: '123456789012345679' };

test.concurrent.for([
  [{ CANARY_GATEWAY: 'opnab' }, {}, /no such gateway.*openab/],
  [{ CANARY_GATEWAY: './nope.ts' }, {}, /nope\.ts is not a file/],
  [{ CANARY_DISCORD: 'real' }, {}, /CANARY_DISCORD is "real"/],
  [{ CANARY_DISCORD: ' Live ' }, {}, /gateway\.live is missing/],
  [{ CANARY_DISCORD: 'live', DISCORD_BOT_TOKEN: undefined }, { live: ids }, /DISCORD_BOT_TOKEN is not set/],
  [{}, { live: { ...ids, channel: 1234 } }, /live\.channel is 1234.*in quotes/],
  [{}, { adapter: undefined }, /does not say which gateway/],
  [{}, { regression: '' }, /every line/],
])('%j with %j gets one clear error', async ([env, gateway, message], { expect }) => {
  const run = await startLayer({ env, config: bridged({}, gateway) }).done;
  expect(run.output).toMatch(message);
  expect(run.exitCode).toBe(1);
});
