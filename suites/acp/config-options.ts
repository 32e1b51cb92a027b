import { type Agent, type Frame, NoAnswer } from '../../acp.ts';
import {
  type ConfigOption,
  configOptionsOf,
  describeAnswer,
  ERROR_CODES,
  framesFrom,
  updateOf,
} from '../../experimental/acp.ts';
import { show } from '../../experimental/layer.ts';
import { type Finding, fromFindings, notApplicable, pass } from '../../layer.ts';
import { conversation, requireCapability } from './conversation.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { asMinor, refusalFindings, unanswered } from './refusal.ts';
import { NO_SUCH, type OptionChange, settings } from './settings-scenario.ts';
import { watch } from './watch.ts';

/** Every list of options that the agent sent, in a result or in an update. */
function optionLists(agents: Agent[]): { frame: Frame; options: ConfigOption[] }[] {
  const lists = framesFrom(agents).map((frame) => ({
    frame,
    options: configOptionsOf(updateOf(frame) ?? frame.message.result),
  }));
  return lists.filter(({ options }) => options.length > 0);
}

function invalidOptions({ frame, options }: { frame: Frame; options: ConfigOption[] }): Finding[] {
  const texts = options.flatMap((option) => {
    if (options.find(({ id }) => id === option.id) !== option) return [`Two options have the id ${show(option.id)}.`];
    if (option.type !== 'select' || option.values.some((value) => value === option.current)) return [];
    // That a bad value was taken is the finding of the check that sent it.
    if (option.current === NO_SUCH) return [];
    return [
      `The option ${show(option.id)} has the current value ${show(option.current)}, which is not one of its values. It has ${show(option.values)}.`,
    ];
  });
  return texts.map((text) => ({ text, proof: [frame.entry] }));
}

function badChange({ id, value, before, answer }: OptionChange): Finding[] {
  const what = `Setting ${show(id)} to ${show(value)}`;
  const proof = [answer.response.entry];
  if (answer.error) return [{ text: `${what} gave ${describeAnswer(answer)}.`, proof }];
  const after = configOptionsOf(answer.result);
  const current = after.find((option) => option.id === id)?.current;
  if (current !== value) return [{ text: `${what} gave back ${show(current)} as its current value.`, proof }];
  // A new value may take other options away. Setting the value that an option already has may not.
  const unchanged = before.some((option) => option.id === id && option.current === value);
  const missing = before.filter((option) => !after.some((kept) => kept.id === option.id)).map((option) => option.id);
  return unchanged && missing.length > 0 ? [{ text: `${what} gave back a list without ${show(missing)}.`, proof }] : [];
}

export const configOptions = defineTopic({
  scenarios: [settings],
  checks: {
    'config.valid': watch({
      provokedBy: [settings],
      find: (agents) => optionLists(agents).flatMap(invalidOptions),
      advice:
        'Give each option an id of its own, and a current value from its list: a client cannot show it otherwise.',
      otherwise: async (agents, context) => {
        await requireCapability(context, 'configOptions');
        const { opened } = await context.observation(conversation, 'session');
        return pass(`${optionLists(agents).length} lists of options were sound.`, opened.response.entry);
      },
    }),

    'config.boolean-gated': watch({
      provokedBy: [settings],
      find: (agents) =>
        optionLists(agents.filter(({ client }) => !client.session?.configOptions?.boolean)).flatMap(
          ({ frame, options }) =>
            options
              .filter(({ type }) => type === 'boolean')
              .map(({ id }) => ({
                text: `The boolean option ${show(id)} was sent to a client that did not accept booleans.`,
                proof: [frame.entry],
              })),
        ),
      advice: 'Send it as a select option, unless the client set session.configOptions.boolean.',
      otherwise: async (_, { observation }) =>
        pass('No boolean option was sent unasked.', (await observation(conversation, 'session')).opened.response.entry),
    }),

    'config.set': watch({
      provokedBy: [settings],
      find: async (_, { observationIfAny }) => {
        const changes = (await observationIfAny(settings, 'optionChanges')) ?? [];
        return changes instanceof NoAnswer ? [unanswered('Setting an option', changes)] : changes.flatMap(badChange);
      },
      advice: 'Apply the value, then answer with every option as it now is.',
      otherwise: async (_, context) => {
        await requireCapability(context, 'configOptions');
        const changes = (await context.observation(settings, 'optionChanges')) as OptionChange[];
        const last = changes.at(-1);
        if (!last) return notApplicable('No option has a sound list of values to choose from.');
        const ids = new Set(changes.map(({ id }) => id));
        return pass(`Each of ${show([...ids])} took its new value.`, last.answer.response.entry);
      },
    }),

    'config.invalid-value': async (context) => {
      await requireCapability(context, 'configOptions');
      const seen = await context.observation(settings, 'badOption');
      const advice = 'Refuse with -32602, and keep the options as they were.';
      if (!seen) return notApplicable('No option has a sound list of values to choose from.');
      if (seen instanceof NoAnswer) {
        if ((await context.observation(settings, 'optionChanges')) instanceof NoAnswer) return blockedBy('config.set');
        return fromFindings(asMinor([unanswered('Setting a bad option', seen)]), advice);
      }
      const { before, unknownId, unknownValue, after } = seen;
      const findings = [
        ...refusalFindings('An unknown option id', unknownId, ERROR_CODES.invalidParams),
        ...refusalFindings(`An unknown value for ${show(before.id)}`, unknownValue, ERROR_CODES.invalidParams),
      ];
      const now = configOptionsOf(after?.result).find(({ id }) => id === before.id);
      if (now && now.current !== before.current) {
        findings.push({
          text: `The bad value changed ${show(before.id)} to ${show(now.current)}.`,
          proof: [after?.response.entry],
        });
      }
      if (findings.length > 0) return fromFindings(asMinor(findings), advice);
      return pass(
        'An unknown id and an unknown value were refused with -32602.',
        unknownId.response.entry,
        unknownValue.response.entry,
      );
    },

    'config.expected': async ({ observation, target }) => {
      const expected = Object.entries(target.expect.configOptions);
      if (expected.length === 0) return notApplicable('The target lists nothing in `expect.configOptions`.');
      const { result, response } = (await observation(conversation, 'session')).opened;
      const texts = expected.flatMap(([id, wanted]) => {
        const option = configOptionsOf(result).find((each) => each.id === id);
        if (!option) return [`The option ${show(id)} is not on offer.`];
        const missing = (wanted.values ?? []).filter((value) => !option.values.includes(value));
        const wrongDefault = wanted.default !== undefined && wanted.default !== option.current;
        return [
          ...missing.map(
            (value) => `The option ${show(id)} lacks the value ${show(value)}. It has ${show(option.values)}.`,
          ),
          ...(wrongDefault
            ? [`The option ${show(id)} starts as ${show(option.current)}, not ${show(wanted.default)}.`]
            : []),
        ];
      });
      if (texts.length === 0) return pass('Every listed option, value and default is on offer.', response.entry);
      const advice = 'If the change is meant, update `expect.configOptions`.';
      return fromFindings(
        texts.map((text) => ({ text, proof: [response.entry] })),
        advice,
      );
    },
  },
});
