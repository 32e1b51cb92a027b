import { Agent, type Exchange, type Turn } from '../../acp.ts';
import { type ModelPick, modelOnWire, pickModel, sameModel } from '../../experimental/acp.ts';
import { notOffered, show } from '../../experimental/layer.ts';
import { fail, notVerified, observed, pass, type RunContext, type Verdict } from '../../layer.ts';
import { conversation, requireScriptedModel } from './conversation.ts';
import { defineScenario, defineTopic, stop } from './layer.ts';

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
