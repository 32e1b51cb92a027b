import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vitest/config';
import { messageOf } from '../harness/base/errors.ts';
import type { Layer } from '../harness/engine/layer.ts';
import { buildReport } from './build-report.ts';
import { replaceReport } from './output.ts';
import { emptyRun } from './run.ts';
import { errorText, runRedactor } from './run-redactor.ts';
import type { Problem } from './schema.ts';

export function startProblem(message: string): Problem {
  return { message: `This run could not start: ${errorText(message, runRedactor(undefined))}` };
}

/**
 * Vitest can fail before it makes any reporter, as it does for a `--project` that matches nothing. This plugin, in the
 * root config, then replaces the old report on the way out. A command that succeeds, such as `vitest list`, leaves it.
 */
export function notStartedPlugin(layers: Layer[], outputFolder: (root: string) => string | undefined): Plugin {
  return {
    name: 'agent-canary:not-started',
    configResolved({ root }): void {
      process.once('exit', (code) => {
        try {
          const out = code !== 0 && outputFolder(root);
          if (out) replaceOldReport(out, layers);
        } catch (error) {
          console.error(`agent-canary: ${messageOf(error)}`);
        }
      });
    },
  };
}

function replaceOldReport(out: string, layers: Layer[]): void {
  if (!holdsOldReport(out)) return;
  const problem = startProblem("Vitest stopped before it ran anything. Vitest's output has the cause.");
  replaceReport(out, buildReport({ ...emptyRun(layers, 'not-started'), problems: [problem] }));
}

function holdsOldReport(out: string): boolean {
  try {
    const startedAt = Date.parse(JSON.parse(readFileSync(join(out, 'report.json'), 'utf8')).startedAt);
    // The uptime would not do: it stands still while the machine sleeps.
    return startedAt < performance.timeOrigin;
  } catch {
    return false;
  }
}
