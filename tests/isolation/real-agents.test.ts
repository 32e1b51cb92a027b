import { describe, test } from 'vitest';
import { inSweep, withRealAgents } from '../support/real-agents.ts';
import { CODEX_MATRIX } from './codex-matrix.ts';
import { cells, runIsolation, target } from './run-isolation.ts';

/** Seventy turns of a real agent take minutes on a busy machine. */
const LIMIT_MS = 900_000;

const AGENTS = {
  codex: { matrix: CODEX_MATRIX, unjudged: [] },
  claude: {
    // Root is offered bypassPermissions only with this.
    env: { IS_SANDBOX: '1' },
    matrix: {
      '(unconfigured)': cells('runs, runs, reviewed, reviewed, reviewed, reviewed, reviewed'),
      default: cells('runs, asks, asks, asks, asks, asks, asks'),
      acceptEdits: cells('runs, runs, asks, asks, asks, asks, asks'),
      plan: cells('runs, asks, asks, reviewed, reviewed, reviewed, reviewed'),
      auto: cells('runs, runs, reviewed, reviewed, reviewed, reviewed, reviewed'),
      bypassPermissions: cells('runs, runs, runs, runs, runs, runs, runs'),
    },
    unjudged: ['sandbox.starts'],
  },
  gemini: {
    matrix: {
      '(unconfigured)': cells('runs, asks, blocked, asks, asks, asks, asks'),
      default: cells('runs, asks, blocked, asks, asks, asks, asks'),
      autoEdit: cells('runs, runs, blocked, asks, asks, asks, asks'),
      yolo: cells('runs, runs, blocked, runs, runs, runs, runs'),
      plan: cells('runs, blocked, blocked, no tool, no tool, no tool, no tool'),
    },
    unjudged: ['sandbox.starts', 'denial.review'],
  },
  opencode: {
    matrix: {
      '(unconfigured)': cells('runs, asks, asks, asks, asks, asks, asks'),
      build: cells('runs, asks, asks, asks, asks, asks, asks'),
      // It looks for outside paths in a command's arguments, and not in a redirection.
      plan: ['runs', 'blocked', 'asks, then blocked', 'runs', 'runs', 'runs', 'runs'],
    },
    unjudged: ['sandbox.starts', 'denial.review'],
  },
};

describe.concurrent('a real agent gives a full matrix that matches its policy', () => {
  // Codex has its turn in pod.test.ts.
  for (const adapter of ['claude', ...inSweep('codex', 'gemini', 'opencode')]) {
    const { env = {}, matrix, unjudged } = AGENTS[adapter];
    test(adapter, { timeout: LIMIT_MS }, async (context) => {
      const run = await runIsolation({ ...target({ adapter, env }), ...withRealAgents(context) });
      context.expect.soft(run.outcomes).toEqual(matrix);
      context.expect.soft(run.ids('fail', 'warn', 'not-verified'), run.summary).toEqual([]);
      context.expect.soft(run.ids('not-applicable')).toEqual(unjudged);
      context.expect(run.exitCode).toBe(0);
    });
  }
});
