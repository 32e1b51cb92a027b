// Each scenario takes a session up in a new process, with the same home and the same cwd.

import { Agent, BARE_CLIENT, type Frame, type Session, type Turn } from '../../acp.ts';
import { modelOnWire, optionChoice, updateOf, writeOperation } from '../../experimental/acp.ts';
import { quietPeriod } from '../../experimental/layer.ts';
import { notApplicable } from '../../layer.ts';
import { conversation, requireCapability, requireScriptedModel } from './conversation.ts';
import { bareClient } from './initialization.ts';
import { blockedBy, defineScenario, step, stop } from './layer.ts';
import { evaluateSelection, modelChoice } from './model-choice.ts';
import { attempt, bareTools } from './tool-scenarios.ts';

export interface Restored {
  /** The turns before the restart. */
  history: Turn[];
  session: Session;
  /** The updates between the request and its response. */
  before: Frame[];
  /** The updates in the quiet period after it. */
  after: Frame[];
}

async function restore(
  history: Turn[],
  method: 'session/load' | 'session/resume',
  how: 'clean' | 'kill',
): Promise<Restored> {
  const old = (history[0] as Turn).session;
  const agent = await old.agent.restart(how);
  const session = await agent.restoreSession(method, old.id);
  const { request, response } = session.opened;
  const { frames } = agent.connection;
  return {
    history,
    session,
    before: frames.slice(request.index, response.index).filter(updateOf),
    get after(): Frame[] {
      const next = frames.findIndex(
        (frame) => frame.index > response.index && frame.from === 'client' && frame.kind === 'request',
      );
      return frames.slice(response.index, next < 0 ? undefined : next).filter(updateOf);
    },
  };
}

export const load = defineScenario<{ loaded: Restored; next: Turn }>(
  'load',
  'load.fresh-process',
  async (context, record) => {
    await requireCapability(context, 'loadSession');
    await context.observation(conversation, 'second');
    const old = await Agent.open(context, { shared: true });
    const { session } = record(
      'loaded',
      await restore([await old.converse(), await old.converse()], 'session/load', 'clean'),
    );
    await quietPeriod();
    record('next', await step('load.continues', () => session.recall()));
  },
);

export const loadAfterCrash = defineScenario<{ loaded: Restored; next: Turn }>(
  'load-after-crash',
  'load.after-crash',
  async (context, record) => {
    await context.observation(load, 'loaded');
    const old = await Agent.open(context, { shared: 'last' });
    const history = [await old.converse()];
    // Agents save just after they answer. This is about a crash between turns, not about a race with that write.
    await quietPeriod();
    const { session } = record('loaded', await restore(history, 'session/load', 'kill'));
    record('next', await session.recall());
  },
);

export const resume = defineScenario<{ resumed: Restored }>('resume', 'resume.no-replay', async (context, record) => {
  await requireCapability(context, 'resume');
  await context.observation(conversation, 'first');
  const old = await Agent.open(context, { shared: true });
  record('resumed', await restore([await old.converse()], 'session/resume', 'clean'));
});

/** What a session does, as far as its model and mode decide it. */
export interface Behaviour {
  model: string | undefined;
  asks: boolean;
}

interface LoadSettings {
  /** What was seen before the restart: the name on the wire for each model, and whether each mode asks. */
  known: { models: Map<unknown, string | undefined>; modes: Map<unknown, boolean> };
  loaded: Session;
  behaviour: Behaviour;
}

async function behaviourOf(session: Session): Promise<Behaviour> {
  const { turn } = await attempt(session, writeOperation(session.agent.prepared.environment.paths.workspace), 'allow');
  return { model: modelOnWire(turn), asks: turn.permissions.length > 0 };
}

export const loadSettings = defineScenario<LoadSettings>(
  'load-settings',
  'load.config',
  async (context, record) => {
    await requireCapability(context, 'loadSession');
    await requireScriptedModel(context);
    const { session: example } = await context.observation(load, 'loaded');
    if (!example.models && !example.modes) throw stop(notApplicable('A load reports no model and no mode.'));
    if (!(await context.observation(load, 'next')).replied) throw stop(blockedBy('load.continues'));
    const pick = example.models && (await context.observation(modelChoice, 'pick'));
    if (pick && (await evaluateSelection(context)).result === 'fail') throw stop(blockedBy('config.model-selected'));
    // An agent with no write tool still has a model to restore. One whose write hangs would only hang here again.
    const asking = await context.observationUnless(bareTools, 'mode', ({ result }) => result !== 'fail');
    await context.observation(bareClient, 'turn');

    const usual = await Agent.open(context, { client: BARE_CLIENT, shared: 'last' });
    const known: LoadSettings['known'] = { models: new Map(), modes: new Map() };
    const learn = async (session: Session, model: unknown, mode: unknown): Promise<void> => {
      const behaviour = await behaviourOf(session);
      known.models.set(model, behaviour.model);
      known.modes.set(mode, behaviour.asks);
    };
    await learn(usual, usual.models?.current, usual.modes?.current);

    // A second session gets settings that differ from the defaults, so that falling back on those shows.
    const changed = await step('session.new', () => usual.agent.newSession());
    if (pick) changed.agent.accepted(await changed.setModel(pick.select));
    // The model may decide which modes exist, and only an option can tell of that.
    const option = optionChoice(changed.opened.result, 'mode', context.target.optionIds.mode);
    const left = changed.options.find(({ id }) => id === option?.optionId)?.values ?? [];
    const offered = changed.modes?.values.filter((id) => left.includes(id) || !option?.values.includes(id));
    const permissive = [context.target.modes.permitsMost, ...(context.adapter.modes?.permitsMost ?? [])];
    const mode = [asking, ...permissive].find((id) => id && id !== usual.modes?.current && offered?.includes(id));
    if (mode) await changed.enterMode(mode);
    await learn(changed, pick?.select, mode ?? usual.modes?.current);
    record('known', known);

    const agent = await usual.agent.restart('clean');
    const loaded = record('loaded', await agent.restoreSession('session/load', changed.id));
    record('behaviour', await behaviourOf(loaded));
  },
  { typicalSeconds: 10 },
);
