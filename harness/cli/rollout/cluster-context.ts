import { HarnessError, messageOf } from '../../base/errors.ts';
import { secretsOf } from '../../engine/credentials.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import type { Transcript } from '../../evidence/transcript.ts';
import type { Container } from './container.ts';
import type { DeployedTarget } from './deployed-target.ts';
import { ExecEnvironment } from './exec-environment.ts';
import { secretsInCommand } from './secrets.ts';

/** What the ACP client and the scripted model need of a layer's run, for a container in a cluster. */
export function clusterContext(
  { target, adapter }: DeployedTarget,
  container: Container,
  { transcript, redactor }: { transcript: Transcript; redactor: Redactor },
): { context: ScenarioContext; close(): Promise<string[]> } {
  for (const secret of [...secretsOf(target), ...secretsInCommand(target.command)]) redactor.add(secret);
  const cleanups: (() => Promise<void> | void)[] = [];
  let environment: Promise<ExecEnvironment> | undefined;
  const outsideRun = (): never => {
    throw new HarnessError('That needs a Vitest run.');
  };
  const context: ScenarioContext = {
    plan: { id: '', root: '', out: '', scratch: { inside: '', outside: '' }, targets: [target], reproduce: '' },
    target,
    adapter,
    transcript,
    redactor,
    notes: { basis: [], changes: [], facts: {}, sections: [] },
    observation: outsideRun,
    observationUnless: outsideRun,
    serve: outsideRun,
    runtime: outsideRun,
    lease: outsideRun,
    timedOut: () => {},
    keep: () => {},
    defer: (cleanup) => void cleanups.push(cleanup),
    environment: () => {
      environment ??= ExecEnvironment.open(container, target.model === 'live').then((opened) => {
        cleanups.push(() => opened.close());
        return opened;
      });
      return environment;
    },
  };
  /** Gives what could not be cleaned up. */
  const close = async (): Promise<string[]> => {
    const left: string[] = [];
    for (const cleanup of cleanups.splice(0).reverse()) {
      try {
        await cleanup();
      } catch (error) {
        left.push(messageOf(error));
      }
    }
    return left;
  };
  return { context, close };
}
