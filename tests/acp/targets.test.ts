// The acp layer on targets other than the control adapter with the scripted model.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { REPO, runCanary } from '../support/run-canary.ts';
import { startLiveProvider } from './live-provider.ts';

const AGENT = [process.execPath, join(REPO, 'fixtures/control-agent/main.mjs')];
/** An agent that has a provider of its own, which refuses every connection. */
const DEAF = { command: AGENT, env: { OPENAI_BASE_URL: 'http://127.0.0.1:1/v1' } };

const idsWith = (run, result) =>
  run.report.targets[0].checks.filter((check) => check.layer === 'acp' && check.result === result).map(({ id }) => id);

describe.concurrent('an agent with no adapter', () => {
  test('gets turns, tools and cancels from the generic one', async ({ expect }) => {
    const run = await runCanary({ env: { CANARY_COMMAND: 'node fixtures/control-agent/main.mjs' } });
    expect([...idsWith(run, 'fail'), ...idsWith(run, 'warn'), ...idsWith(run, 'not-verified')]).toEqual([]);
    expect(idsWith(run, 'not-applicable')).toEqual(
      expect.arrayContaining(['auth.required-error', 'init.capabilities']),
    );
    expect(idsWith(run, 'pass')).toEqual(
      expect.arrayContaining(['permission.reject', 'cancel.stops-work', 'config.model-selected']),
    );
    expect(run.exitCode).toBe(0);
  });

  test('that never calls the scripted model is Not verified, and blocks until the target says so', async ({
    expect,
  }) => {
    const run = await runCanary({ config: { targets: { deaf: DEAF } } });
    expect(idsWith(run, 'fail')).toEqual([]);
    expect(run.check('turn.reply')).toMatchObject({
      result: 'not-verified',
      advice: expect.stringContaining('adapter'),
    });
    expect(idsWith(run, 'pass')).toEqual(
      expect.arrayContaining(['mode.set', 'error.survives', 'process.no-orphans', 'wire.schema']),
    );
    expect(run.exitCode).toBe(1);

    const declared = await runCanary({ config: { targets: { deaf: { ...DEAF, cannotCover: ['model'] } } } });
    expect(idsWith(declared, 'not-verified')).toEqual(idsWith(run, 'not-verified'));
    expect(declared.exitCode).toBe(0);
  });

  test('that is no ACP agent at all passes nothing', async ({ expect }) => {
    const run = await runCanary({ env: { CANARY_COMMAND: 'node --version' } });
    expect(idsWith(run, 'fail').sort()).toEqual(['init.responds', 'wire.stdout-clean']);
    expect(idsWith(run, 'pass')).toEqual([]);
    expect(run.check('turn.reply')).toMatchObject({ result: 'not-verified', blockedBy: 'init.responds' });
  });
});

describe.concurrent('a named adapter', () => {
  test('whose agent never calls the scripted model fails, once', async ({ expect }) => {
    const run = await runCanary({ config: { targets: { deaf: { ...DEAF, adapter: 'control' } } } });
    expect(idsWith(run, 'fail')).toEqual(['turn.reply']);
    expect(run.check('turn.reply').reason).toContain('never called the scripted model');
  });

  test('whose agent hangs is started once, and once more if the machine was overloaded', async ({ expect }) => {
    const run = await runCanary({ env: { CANARY_FAULT: 'init.responds', CANARY_TIMEOUT: '500' } });
    expect(idsWith(run, 'fail')).toEqual(['init.responds']);
    const replay = /failed under a load of/.test(run.check('init.responds').advice) ? ['conversation.alone.jsonl'] : [];
    expect(fs.readdirSync(join(run.out, 'transcripts/control/acp'))).toEqual([...replay, 'conversation.jsonl']);
  });
});

test('live mode runs on natural prompts, and its key reaches no output', async ({ expect, onTestFinished }) => {
  const key = 'made-up-live-key-5d1c0ffee77a';
  const provider = await startLiveProvider(key);
  onTestFinished(() => provider.close());
  const env = { OPENAI_API_KEY: key, OPENAI_BASE_URL: `http://127.0.0.1:${provider.port}/v1` };
  const run = await runCanary({ env: { CANARY_AGENT: 'control', CANARY_MODEL: 'live', ...env } });

  expect([...idsWith(run, 'fail'), ...idsWith(run, 'warn'), ...idsWith(run, 'not-verified')], run.output).toEqual([]);
  expect(
    idsWith(run, 'not-applicable')
      .filter((id) => !id.startsWith('gateway.'))
      .sort(),
  ).toEqual([
    'auth.authenticate',
    'command.completes',
    'config.expected',
    'config.model-selected',
    'fork.history',
    'load.config',
    'load.replay-exact',
    'mcp.failure-visible',
    'mcp.session-scoped',
    'mcp.tool-works',
    'permission.always',
    'plan.sent',
    'provider.broken-stream',
    'provider.context-overflow',
    'provider.empty-reply',
    'provider.rate-limited',
    'provider.server-error',
    'provider.unauthorized',
    'session.concurrent',
    'subagent.permission',
    'tool.bad-call',
    'tool.details',
    'tool.exact-content',
    'tool.parallel',
    'tool.stdin',
    'tool.true-status',
    'turn.content-delivered',
    'turn.exact-prompt',
    'turn.exact-reply',
    'turn.failure-visible',
    'turn.message-ids',
    'turn.overlap',
    'turn.stop-mapped',
    'turn.thoughts',
    'usage.true',
  ]);
  const files = fs.readdirSync(run.out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = files.map(({ parentPath, name }) => fs.readFileSync(join(parentPath, name), 'utf8')).join('\n');
  expect(written).toContain('live model');
  // The provider sent it in pieces of four characters, of which this is one.
  for (const text of [key, '"ffee\\"']) expect(written + run.output).not.toContain(text);
});
