import { modelsOf } from '../../experimental/acp.ts';
import type { ChatTurn, CommandOutcome as Outcome } from '../../experimental/discord.ts';
import { show } from '../../experimental/layer.ts';
import { causedBy, fail, fromFindings, notApplicable, notVerified, observed, pass } from '../../layer.ts';
import { defineGatewayScenario } from './conversation.ts';
import { defineTopic, stop } from './layer.ts';
import { identityOf } from './session.ts';
import { deployed } from './start.ts';

interface Switch {
  menu: Outcome;
  switched: { select: string; onWire?: string | RegExp; picked: Outcome; before: ChatTurn; after: ChatTurn };
}

const switching = defineGatewayScenario<Switch>('models', 'models.menu', async (driver, record, context) => {
  const { target, adapter } = context;
  const before = await driver.converse();
  const direct = await context.observation(deployed, 'direct');
  const opened = driver.log.callsSince(before.entry, 'session/new')[0]?.response;
  const scripted = driver.agent && modelsOf({ configOptions: driver.agent.configOptions });
  const offer = scripted ?? (opened ? modelsOf(opened.result, target.optionIds.model) : direct.value?.models);
  const others = offer?.values.filter((value) => value !== (identityOf(before).model ?? offer.current)) ?? [];
  if (others[0] === undefined) throw stop(notApplicable('The agent offers no second model.'));
  const named = [target.selectModel, adapter.model].find((choice) => choice && others.includes(choice.select));
  const choice = named ?? { select: others[0] };

  const command = driver.adapter.commands?.models ?? 'models';
  const { menu, picked } = await driver.chat.pick(before.thread, command, choice.select);
  if (!picked) {
    const advice = 'A menu holds at most 25 options, and 100 characters in each label, value and description.';
    throw stop(causedBy({ explainedBy: ['gateway.options'] }, fail(menu.text, advice, opened?.entry)));
  }
  record('menu', menu);
  record('switched', { ...choice, picked, before, after: await driver.say(before.thread) });
});

export const models = defineTopic({
  scenarios: [switching],
  checks: {
    'models.menu': async ({ observation }) =>
      pass('The menu offered the model.', observed('menu', (await observation(switching, 'menu')).text)),

    'models.pick': async ({ observation }) => {
      const { select, onWire, picked, before, after } = await observation(switching, 'switched');
      const calls = after.driver.log.callsSince(before.entry).filter(({ method }) => method.startsWith('session/set_'));
      const sent = calls.findLast(({ params }) => JSON.stringify(params ?? '').includes(JSON.stringify(select)));
      const advice =
        sent?.response && !sent.response.error
          ? 'The gateway sent the pick, and the agent accepted it. Run the `acp` layer, which switches models directly.'
          : `${sent ? 'Show the pick' : 'Send the pick to the agent, and show it'} as selected only if the agent accepts it.`;
      const call = sent ?? calls.at(-1);
      const proof = [
        observed('answer to the pick', picked.text),
        call?.entry,
        call?.response?.entry,
        ...after.proof,
      ] as const;
      if (!picked.ok)
        return fail(picked.text, 'Answer the pick in time, with a message that Discord accepts.', ...proof);
      if (!after.answered) return fromFindings(after.unanswered(`The message after picking ${select}`), advice);
      if (!after.script)
        return notApplicable("A turn completed after the pick, but a live model's request cannot be seen.");

      const was = before.script?.requests.at(-1)?.model;
      const now = after.script.requests.at(-1)?.model ?? '';
      const fits = onWire instanceof RegExp ? now.search(onWire) >= 0 : now === (onWire ?? select);
      const request = observed('model request', `model: ${now}`);
      if (fits) return pass(`After picking ${select}, the model request named ${now}.`, request, ...proof);
      const text = `After picking ${show(select)}, the model request named ${show(now)}.`;
      if (onWire !== undefined || now === was) return fail(text, advice, request, ...proof);
      return notVerified(
        `${text} That may be another name for it.`,
        'Give that name in `selectModel.onWire`.',
        request,
      );
    },
  },
});
