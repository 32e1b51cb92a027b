// An agent's process serves one scenario after another, each in sessions of its own, because starts are most of the
// time that a layer takes.
import { show } from '../base/json.ts';
import { type PreparedEnvironment, prepareEnvironment } from '../engine/prepare-environment.ts';
import type { ScenarioContext } from '../engine/scenario.ts';
import { notVerified, VerdictError } from '../evidence/verdict.ts';
import type { Agent } from './agent.ts';
import type { Session } from './session.ts';

/** An agent may keep a child process for each session. */
const MAX_SESSIONS = 10;

interface SharedProcess {
  /** The newest in its environment. */
  agent?: Agent;
  /** The model and the mode of its first session. */
  defaults?: string;
  /** Whether a scenario has taken it over and opened no session yet. */
  isUnchecked?: boolean;
}

const processes = new WeakMap<PreparedEnvironment, SharedProcess>();

export function sharedProcessOf(prepared: PreparedEnvironment): SharedProcess | undefined {
  return processes.get(prepared);
}

export async function leaseEnvironment(
  context: ScenarioContext,
  { kind, takesUsed, isLast }: { kind: string; takesUsed: boolean; isLast: boolean },
): Promise<PreparedEnvironment> {
  const { prepared, shared } = await context.lease<{ prepared: PreparedEnvironment; shared: SharedProcess }>({
    kind,
    takesUsed,
    async open(owner) {
      const opened = { prepared: await prepareEnvironment(owner), shared: {} as SharedProcess };
      processes.set(opened.prepared, opened.shared);
      owner.defer(() => opened.shared.agent?.connection.detach());
      return opened;
    },
    passesOn: ({ shared: { agent } }) =>
      !isLast && agent !== undefined && agent.connection.isIdle && agent.connection.sessionCount < MAX_SESSIONS,
  });
  shared.isUnchecked = shared.agent !== undefined;
  return prepared;
}

/** An agent may remember a choice for later sessions. A scenario must not take that for how the agent starts. */
export function requireUsualDefaults(session: Session): Session {
  const shared = processes.get(session.agent.prepared);
  if (!shared) return session;
  const defaults = show([session.models?.current, session.modes?.current]);
  shared.defaults ??= defaults;
  const hasChanged = shared.isUnchecked && defaults !== shared.defaults;
  shared.isUnchecked = false;
  if (!hasChanged) return session;
  const reason = `An earlier scenario changed the model and mode of new sessions from ${shared.defaults} to ${defaults}.`;
  throw new VerdictError(notVerified(reason, 'Run the check alone, with -t.', session.opened.response.entry));
}
