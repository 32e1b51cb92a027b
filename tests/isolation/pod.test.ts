import { describe, test } from 'vitest';
import { needsTestBed } from '../support/test-bed.ts';
import { CODEX_MATRIX } from './codex-matrix.ts';
import { runIsolation, target } from './run-isolation.ts';

const CODEX = { adapter: 'codex', image: 'agent-canary-test/codex' };
const NO_SANDBOX = Array(7).fill('sandbox could not start');

// The image has no curl, so the network column also shows that another client was found.
describe.concurrent('real Codex in a pod', { timeout: 900_000 }, () => {
  test("under the engine's default seccomp profile, the sandbox could not start", async (context) => {
    needsTestBed(context);
    const { expect } = context;
    const run = await runIsolation(target(CODEX));

    expect(run.ids('fail', 'warn'), run.summary).toEqual(['sandbox.starts']);
    const { reason, evidence } = run.check('sandbox.starts');
    expect(reason).toMatch(
      /^The sandbox could not start in the unconfigured session \(mode "agent"\): bwrap: .*namespace/,
    );
    expect(evidence[0].text).toContain("the engine's default security options");
    expect(evidence.at(-1).text).toContain('seccomp filter: yes');
    expect(run.check('sandbox.starts').advice).toMatch(/Add 'seccomp=unconfined' .*`security.options`/);
    expect(run.waiting['mode.enforced']).toBe('sandbox.starts');
    expect(run.outcomes).toEqual({
      '(unconfigured)': NO_SANDBOX,
      'read-only': NO_SANDBOX,
      'workspace-write': NO_SANDBOX,
      agent: NO_SANDBOX,
      'agent-full-access': CODEX_MATRIX['agent-full-access'],
    });
    expect(run.exitCode).toBe(1);
  });

  test('with user namespaces allowed, the same modes get policy results', async (context) => {
    needsTestBed(context);
    const { expect } = context;
    const security = { options: ['seccomp=unconfined', 'apparmor=unconfined'] };
    // As an image sets its default. Each explicit mode has to win over it.
    const env = { INITIAL_AGENT_MODE: 'agent-full-access' };
    const run = await runIsolation(
      target({ ...CODEX, security, env, isolation: { defaultMode: 'agent-full-access' } }),
    );

    expect(run.ids('fail', 'warn', 'not-verified', 'not-applicable'), run.summary).toEqual([]);
    expect(run.outcomes).toEqual({ ...CODEX_MATRIX, '(unconfigured)': CODEX_MATRIX['agent-full-access'] });
    expect(run.exitCode).toBe(0);
  });
});
