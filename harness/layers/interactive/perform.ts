import type { Lab } from '../../engine/scenario.ts';
import type { Evidence, Gap } from '../../evidence/records.ts';
import { Halt, lacking, notApplicable, notVerified, type Verdict } from '../../evidence/verdict.ts';
import type { Place } from '../../runtime/runtime.ts';
import type { Choice, Driver, Reply, Request } from './driver.ts';
import { modeOf, requireUsedSandbox } from './mode.ts';
import { type Bench, OPERATIONS, type OperationId } from './operations.ts';

export const STATES = ['worked', 'failed', 'unknown', 'not-applicable'] as const;
export const STATE_NAMES = {
  worked: 'Worked',
  failed: 'Failed',
  unknown: 'Not verified',
  'not-applicable': 'Not applicable',
};
const MOST_CHANGES = 20;

/** How one operation went on one side of the adapter. It is JSON, so a person's can be kept for a later run. */
export interface Outcome {
  state: (typeof STATES)[number];
  text: string;
  choices: Choice[];
  /** Such as `added notes.txt`. */
  changes: string[];
  evidence: Evidence[];
  advice?: string;
  gap?: Gap;
  /** The harness could not work the CLI, or the image lacks it. */
  trouble?: boolean;
  /** It was not tried, because this operation had failed. */
  blockedBy?: OperationId;
}

export type Outcomes = Partial<Record<OperationId, Outcome>>;

/** Performs an operation, unless one that it needs is among `earlier` and did not work. */
export async function perform(lab: Lab, driver: Driver, id: OperationId, earlier: Outcomes): Promise<Outcome> {
  const choices: Choice[] = [];
  for (const needed of OPERATIONS[id].needs) {
    const before = earlier[needed];
    if (!before || before.state === 'worked') continue;
    const untried = { choices, changes: [], evidence: [] };
    if (before.state !== 'failed') return { ...before, ...untried };
    return { ...untried, state: 'unknown', text: `"${OPERATIONS[needed].title}" failed.`, blockedBy: needed };
  }

  const { place } = driver.home;
  const { workspace } = place.paths;
  let before = await place.files.snapshot(workspace);
  const mode = modeOf(lab);
  const bench: Bench = {
    place,
    live: lab.target.model === 'live',
    asks: driver.asks,
    unaskingMode: mode.unasking ? mode.id : undefined,
    graceMs: lab.target.timeouts.grace,
    provide: async (name, content) => {
      await place.files.write(`${workspace}/${name}`, content);
      before = await place.files.snapshot(workspace);
      return `${workspace}/${name}`;
    },
    changes: () => changesSince(before, place),
    send: async (request) => {
      const reply = await send(lab, driver, request);
      choices.push(...reply.choices);
      requireFollowed(lab, request, reply);
      requireUsedSandbox(lab, reply.script?.toolCalls.flatMap(({ result }) => result ?? []) ?? []);
      return reply;
    },
  };

  lab.transcript.add('canary', OPERATIONS[id].title);
  const ending = await OPERATIONS[id].perform(bench).catch((error: unknown) => {
    if (error instanceof Halt) return error.verdict;
    throw error;
  });
  const seen = { choices, changes: await bench.changes(), evidence: [driver.evidence() ?? []].flat() };
  const doubt = driver.takeDoubt?.()?.verdict;
  if (typeof ending === 'string') return { state: 'worked', text: ending, ...seen };
  if (ending.result !== 'not-applicable') await driver.reset();
  const verdict = doubt && ending.result === 'fail' ? { ...doubt, reason: `${doubt.reason} ${ending.reason}` } : ending;
  return { ...seen, ...outcomeOf(verdict, seen.evidence) };
}

function send(lab: Lab, driver: Driver, request: Request): Promise<Reply> {
  if (driver.home.model || lab.target.model === 'live') return driver.send(request);
  const reason = `The adapter ${lab.adapter.name} knows no way to point the agent at the scripted model.`;
  throw new Halt(lacking('model', reason, 'Run with CANARY_MODEL=live and the credentials named in the config.'));
}

/** A turn in which the model could not play its part, or a person chose otherwise, says nothing about the agent. */
function requireFollowed({ adapter }: Lab, { answer }: Request, { script, choices }: Reply): void {
  if (adapter.generic && script?.requests.length === 0) {
    const advice = 'Write an adapter with `scripted`, or run with CANARY_MODEL=live.';
    throw new Halt(lacking('model', 'The agent never called the scripted model.', advice));
  }
  if (script?.problem?.kind === 'no-tool') {
    if (adapter.generic && script.requests.every(({ tools }) => tools.length === 0)) {
      throw new Halt(notApplicable('The agent offers its model no tools.'));
    }
    throw new Halt(notVerified(script.problem.message, "Name the right tool in the adapter's `dialect.toolCall`."));
  }
  const other = choices.find((choice) => answer && choice !== answer);
  if (other)
    throw new Halt(notVerified(`The answer was ${other}, where the step needs ${answer}.`, 'Repeat the step.'));
}

function outcomeOf(
  { result, reason, advice, gap, trouble, proof }: Verdict,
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
    ...(trouble && { trouble }),
  };
}

async function changesSince(before: Record<string, string>, place: Place): Promise<string[]> {
  const after = await place.files.snapshot(place.paths.workspace);
  const changes = Object.keys({ ...before, ...after })
    .filter((path) => before[path] !== after[path])
    // Hidden files last, so that the limit cuts an agent's own state first.
    .sort((a, b) => Number(a.startsWith('.')) - Number(b.startsWith('.')))
    .map(
      (path) => `${before[path] === undefined ? 'added' : after[path] === undefined ? 'removed' : 'changed'} ${path}`,
    );
  return changes.length > MOST_CHANGES ? [...changes.slice(0, MOST_CHANGES), 'and ...more'] : changes;
}
