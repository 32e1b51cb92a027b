import { join } from 'node:path';
import { describe, test } from 'vitest';
import { makeFolder, REPO } from '../support/run-canary.ts';
import { runInteractive } from './run.ts';

const NO_SANDBOX = { command: ['node', 'no-sandbox.mjs'] };
const DEPLOYED = { ...NO_SANDBOX, isolation: { mode: 'full-access', sandbox: { modes: ['ask'] } } };

const agentFile = (name: string): string => JSON.stringify(join(REPO, 'fixtures/control-agent', name));
const CHAT = `#!/bin/sh\nexec node ${agentFile('main.mjs')} --chat "$@"`;
const PROGRAMS = {
  'login.mjs': `if (process.argv[2] !== '--chat') await import(${agentFile('main.mjs')});
    else process.stdin.setRawMode(true).resume(), console.log('Sign in with your browser');`,
  // CANARY_FAULT would keep this fault out of the CLI.
  'no-sandbox.mjs': `(await import(${agentFile('faults/install.mjs')})).installFaults('sandbox.starts:asking-mode');
    await import(${agentFile('main.mjs')});`,
};

/** By target: the changes to the control adapter's `interactive`, and the target's settings. */
function runTargets(
  targets: Record<string, [string, object?]>,
  args: string[] = [],
): ReturnType<typeof runInteractive> {
  const entries = Object.entries(targets);
  const adapters = entries.map(([name, [changes]]) => [
    `${name}.ts`,
    `import control from ${JSON.stringify(join(REPO, 'adapters/control.ts'))};
    export default { ...control, name: 'mine', interactive: { ...control.interactive, ${changes} } };`,
  ]);
  const settings = entries.map(([name, [, own]]) => [name, { adapter: `./${name}.ts`, ...own }]);
  const files = { ...Object.fromEntries(adapters), ...PROGRAMS };
  return runInteractive({ config: { targets: Object.fromEntries(settings) }, files, args });
}

describe.concurrent('a screen that the adapter does not know', () => {
  test('is worked by its behaviour', async ({ expect }) => {
    const run = await runTargets({
      stale: ['ready: /no such prompt/, busy: /no such spinner/, dialog: /no such dialog/'],
    });
    expect(run.unpassed(), run.reasons()).toEqual({ person: 'not-applicable' });
  });

  test('shows a defect when its keys are stated, and none when they are a guess', async ({ expect }) => {
    const run = await runTargets(
      {
        stated: ['ready: undefined, busy: undefined, dialog: undefined', { faults: ['interactive.read'] }],
        guessed: ["dialog: /no such dialog/, keys: { allow: 'n' }"],
      },
      ['-t', 'interactive.read'],
    );
    expect(run.check('interactive.read', 'stated').result, run.reasons('stated')).toBe('fail');
    expect(run.check('interactive.read', 'guessed')).toMatchObject({
      result: 'not-verified',
      reason: expect.stringContaining('answered a dialog that the adapter does not describe'),
    });
  });

  test('is tried when the adapter only names the CLI, and then only what works counts', async ({ expect }) => {
    const run = await runInteractive({
      config: { targets: { named: { adapter: './named.ts', faults: ['interactive.read'] } } },
      files: {
        'named.ts': `import control from ${JSON.stringify(join(REPO, 'adapters/control.ts'))};
          export default { ...control, name: 'named', cli: 'my-cli', interactive: undefined };`,
      },
      env: { PATH: `${makeFolder({ 'my-cli': CHAT })}:${process.env.PATH}` },
      args: ['-t', 'interactive.(write|read)'],
    });
    expect(run.check('interactive.write').result, run.reasons()).toBe('pass');
    const { result, reason, trouble } = run.check('interactive.read');
    expect([result, Boolean(trouble)]).toEqual(['not-verified', false]);
    expect(reason).toContain('does not describe its CLI, and the script did not get through');
  });

  test('is Not verified, and shown, when it is a login page', async ({ expect }) => {
    const timeouts = { startup: 3_600_000, grace: 2000 };
    const run = await runTargets({ login: ['', { command: ['node', 'login.mjs'], timeouts }] }, [
      '-t',
      'interactive.turn',
    ]);
    const { result, advice, evidence, trouble } = run.check('interactive.turn');
    expect([result, trouble], run.reasons()).toEqual(['not-verified', true]);
    expect(advice).toContain('agent-canary interactive');
    expect(evidence[0].text).toBe('Sign in with your browser');
  });
});

describe.concurrent('where the sandbox of the asking mode cannot start', () => {
  test('both sides work in the configured mode', async ({ expect }) => {
    const run = await runTargets({ deployed: ['', DEPLOYED] });
    expect(run.unpassed(), run.reasons()).toEqual({ 'deny-retry': 'not-applicable', person: 'not-applicable' });
    expect(run.row().sections[0].rows[1]).toEqual(['Mode', 'full-access, as configured', 'full-access', '']);
  });

  test('a CLI that has no such mode is excused only if one is configured', async ({ expect }) => {
    const run = await runTargets({ deployed: ['argsByMode: {}', DEPLOYED], unconfigured: ['', NO_SANDBOX] }, [
      '-t',
      'interactive.read',
    ]);
    expect(run.check('interactive.read', 'deployed')).toMatchObject({
      result: 'not-applicable',
      reason: expect.stringContaining('"full-access" does not use: bwrap'),
    });
    expect(run.check('interactive.read', 'unconfigured').result).toBe('fail');
  });
});
