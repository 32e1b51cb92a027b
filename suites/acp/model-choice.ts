import { Agent, type Exchange, type Session, type Turn } from '../../acp.ts';
import { notOffered, show } from '../../experimental/layer.ts';
import { fail, notVerified, observed, pass, type RunContext, type Verdict } from '../../layer.ts';
import { conversation, requireScriptedModel } from './conversation.ts';
import { defineScenario, defineTopic, stop } from './layer.ts';

export interface ModelPick {
  select: string;
  onWire?: string | RegExp;
}

/** Such a value leaves the choice to the agent, so no name in the model request would be wrong. */
const AUTOMATIC = /(^|\/)(auto|default)\b/i;

/** The user's choice, else the adapter's, else another model than the default. A live run spends only on the first. */
export function pickModel({ target, adapter }: RunContext, session: Session): ModelPick | undefined {
  if (target.selectModel) return target.selectModel;
  const { values = [], current } = session.models ?? {};
  if (session.live) return current === undefined ? undefined : { select: current };
  if (adapter.model && values.includes(adapter.model.select)) return adapter.model;
  const select = values.find((value) => value !== current && !AUTOMATIC.test(value)) ?? current;
  return select === undefined ? undefined : { select };
}

interface ModelChoice {
  pick: ModelPick;
  selection: Exchange;
  turn: Turn;
}

export const modelChoice = defineScenario<ModelChoice>(
  'model-choice',
  'config.model-works',
  async (context, record) => {
    const { session: example } = await context.observation(conversation, 'first');
    const pick = pickModel(context, example);
    if (!pick) throw stop(notOffered('The agent offers no choice of model.'));
    record('pick', pick);
    const session = await Agent.open(context, { shared: 'last' });
    record('selection', session.agent.accepted(await session.setModel(pick.select)));
    const turn = await session.say();
    if (!turn.replied) {
      const advice = 'Set-up works, so look at what the agent does differently for this model.';
      throw stop(
        fail(`A turn on the model ${show(pick.select)} ${turn.shortfall}.`, advice, turn.exchange.response.entry),
      );
    }
    context.notes.facts['Selected model'] = pick.select;
    record('turn', turn);
  },
);

/** The model that answered the turn. */
export function modelOnWire({ script }: Turn): string | undefined {
  return script?.requests.at(-1)?.model;
}

/** Agents add and drop provider prefixes, dates and effort levels, so without a stated name, containing is enough. */
function sameModel({ select, onWire }: ModelPick, wire: string): boolean {
  if (onWire !== undefined) return typeof onWire === 'string' ? wire === onWire : wire.search(onWire) >= 0;
  const core = (name: string): string =>
    name
      .toLowerCase()
      .replace(/^.*\//, '')
      .replace(/\[.*\]$/, '');
  return core(wire).includes(core(select));
}

export async function evaluateSelection(context: RunContext): Promise<Verdict> {
  await requireScriptedModel(context);
  const turn = await context.observation(modelChoice, 'turn');
  const pick = await context.observation(modelChoice, 'pick');
  const first = await context.observation(conversation, 'first');
  const wire = modelOnWire(turn) ?? '';
  const proof = [
    observed('model request', `model: ${wire}`),
    (await context.observation(modelChoice, 'selection')).request.entry,
  ] as const;
  const isDefault = pick.select === first.session.models?.current;
  // "large" is contained in "large-mini", so a name that did not change with the selection has to match in full.
  const stuck = !isDefault && wire === modelOnWire(first) && pick.onWire === undefined && !wire.endsWith(pick.select);
  if (sameModel(pick, wire) && !stuck)
    return pass(`${show(pick.select)} was selected, and ${show(wire)} was called.`, ...proof);

  const text = `${show(pick.select)} was selected, but the provider was asked for ${show(wire)}.`;
  const advice =
    "If that is the same model under another name, say so with `onWire` in the adapter's `model` or the target's `selectModel`.";
  const offered = first.session.models?.values ?? [];
  const expected = pick.onWire === undefined ? undefined : observed('expected', `onWire: ${pick.onWire}`);
  if (pick.onWire !== undefined || stuck || offered.includes(wire))
    return fail(text, `Use the selected model in the session's next request. ${advice}`, ...proof, expected);
  return notVerified(text, advice, ...proof);
}

export const models = defineTopic({
  scenarios: [modelChoice],
  checks: {
    'config.model-works': async ({ observation }) => {
      const turn = await observation(modelChoice, 'turn');
      const { select } = await observation(modelChoice, 'pick');
      return pass(
        `A ${turn.script ? 'scripted' : 'live'} turn completed on ${show(select)}.`,
        turn.exchange.response.entry,
      );
    },
    'config.model-selected': evaluateSelection,
  },
});
