import { sandboxCause } from '../../acp/sandbox-cause.ts';
import { requireTrust, UNCALLED, whatWasSeen } from '../../acp/unreached-model.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { NO_REPLY } from '../../evidence/causes.ts';
import type { Evidence } from '../../evidence/records.ts';
import {
  type CauseKey,
  causedBy,
  lacking,
  notApplicable,
  notVerified,
  type Verdict,
  VerdictError,
} from '../../evidence/verdict.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { Choice, Driver, Reply, Request } from './driver.ts';
import { modeOf, neverAsks, requireUsedSandbox } from './mode.ts';
import { OPERATIONS, type OperationContext, type OperationId } from './operations.ts';
import type { RecordedOutcome } from './record.ts';

export const STATE_NAMES = {
  worked: 'Worked',
  failed: 'Failed',
  unknown: 'Not verified',
  'not-applicable': 'Not applicable',
};
const MAX_CHANGES = 20;

/** How one operation went on one side of the adapter. It is JSON, so a person's can be kept for a later run. */
export interface Outcome extends RecordedOutcome {
  evidence: Evidence[];
  /** The harness could not work the CLI, or the image lacks it. */
  trouble?: boolean;
}

export type Outcomes = Partial<Record<OperationId, Outcome>>;

/** Performs an operation, unless one that it needs is among `earlier` and did not work. */
export async function perform(
  context: ScenarioContext,
  driver: Driver,
  id: OperationId,
  earlier: Outcomes,
): Promise<Outcome> {
  const choices: Choice[] = [];
  for (const needed of OPERATIONS[id].needs) {
    const before = earlier[needed];
    if (!before || before.state === 'worked') continue;
    const untried = { choices, changes: [], evidence: [] };
    if (before.state !== 'failed') return { ...before, ...untried };
    return { ...untried, state: 'unknown', text: `"${OPERATIONS[needed].title}" failed.`, blockedBy: needed };
  }

  const { environment } = driver.prepared;
  const { workspace } = environment.paths;
  let before = await environment.files.snapshot(workspace);
  const mode = modeOf(context);
  let likelyCause: CauseKey | undefined = id === 'turn' ? NO_REPLY : undefined;
  const operationContext: OperationContext = {
    environment,
    live: context.target.model === 'live',
    asks: driver.asks,
    mode: mode.id,
    unaskingMode: mode.unasking ? mode.id : undefined,
    neverAsks: neverAsks(context),
    graceMs: context.target.timeouts.grace,
    provide: async (name, content) => {
      await environment.files.write(`${workspace}/${name}`, content);
      before = await environment.files.snapshot(workspace);
      return `${workspace}/${name}`;
    },
    changes: () => changesSince(before, environment),
    send: async (request) => {
      const reply = await send(context, driver, request);
      choices.push(...reply.choices);
      likelyCause ??= sandboxCause(context, reply.script);
      requireFollowed(context, driver, request, reply);
      requireUsedSandbox(context, reply.script?.toolCalls.flatMap(({ result }) => result ?? []) ?? []);
      return reply;
    },
  };

  context.transcript.add('canary', OPERATIONS[id].title);
  const ending = await OPERATIONS[id].perform(operationContext).catch((error: unknown) => {
    if (error instanceof VerdictError) return error.verdict;
    throw error;
  });
  const seen = { choices, changes: await operationContext.changes(), evidence: [driver.evidence() ?? []].flat() };
  const doubt = driver.takeDoubt?.()?.verdict;
  if (typeof ending === 'string') return { state: 'worked', text: ending, ...seen };
  if (ending.result !== 'not-applicable') await driver.reset();
  const verdict = doubt && ending.result === 'fail' ? { ...doubt, reason: `${doubt.reason} ${ending.reason}` } : ending;
  return { ...seen, ...outcomeOf(causedBy(likelyCause, verdict), seen.evidence) };
}

function send(context: ScenarioContext, driver: Driver, request: Request): Promise<Reply> {
  if (driver.prepared.model || context.target.model === 'live')
    return driver.send(request).finally(() => requireTrust(driver));
  const reason = `The adapter ${context.adapter.name} knows no way to point the agent at the scripted model.`;
  throw new VerdictError(
    lacking('model', reason, 'Run with CANARY_MODEL=live and the credentials named in the config.'),
  );
}

/** A turn in which the model could not play its part, or a person chose otherwise, says nothing about the agent. */
function requireFollowed(
  { adapter }: ScenarioContext,
  driver: Driver,
  { answer }: Request,
  { script, choices }: Reply,
): void {
  if (adapter.generic && script?.requests.length === 0) {
    const advice = 'Write an adapter with `scripted`, or run with CANARY_MODEL=live.';
    throw new VerdictError(lacking('model', `${UNCALLED}${whatWasSeen(driver)}`, advice));
  }
  if (script?.problem?.kind === 'no-tool') {
    if (adapter.generic && script.requests.every(({ tools }) => tools.length === 0)) {
      throw new VerdictError(notApplicable('The agent offers its model no tools.'));
    }
    throw new VerdictError(
      notVerified(script.problem.message, "Name the right tool in the adapter's `dialect.toolCall`."),
    );
  }
  const other = choices.find((choice) => answer && choice !== answer);
  if (other)
    throw new VerdictError(notVerified(`The answer was ${other}, where the step needs ${answer}.`, 'Repeat the step.'));
}

function outcomeOf(
  { result, reason, advice, gap, trouble, proof, findings, cause = findings?.[0]?.cause }: Verdict,
  shown: Evidence[],
): Omit<Outcome, 'choices' | 'changes'> {
  const evidence = proof.flatMap((each) => (each && 'channel' in each ? each.transcript.quote(each) : (each ?? [])));
  const state = result === 'fail' ? 'failed' : result === 'not-applicable' ? result : 'unknown';
  return {
    state,
    text: reason,
    evidence: [...evidence, ...shown],
    ...(advice && { advice }),
    ...(gap && { gap }),
    ...(cause && { cause }),
    ...(trouble && { trouble }),
  };
}

async function changesSince(before: Record<string, string>, environment: TargetEnvironment): Promise<string[]> {
  const after = await environment.files.snapshot(environment.paths.workspace);
  const changes = Object.keys({ ...before, ...after })
    .filter((path) => before[path] !== after[path])
    // Hidden files last, so that the limit cuts an agent's own state first.
    .sort((a, b) => Number(a.startsWith('.')) - Number(b.startsWith('.')))
    .map(
      (path) => `${before[path] === undefined ? 'added' : after[path] === undefined ? 'removed' : 'changed'} ${path}`,
    );
  return changes.length > MAX_CHANGES
    ? [...changes.slice(0, MAX_CHANGES), `and ${changes.length - MAX_CHANGES} more`]
    : changes;
}
