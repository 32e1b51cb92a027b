import { type Exchange, NoAnswer } from '../../acp.ts';
import { type Choice, describeAnswer, ERROR_CODES, listedModes, optionChoice } from '../../experimental/acp.ts';
import { show } from '../../experimental/layer.ts';
import {
  CAUSES,
  type CheckContext,
  type Finding,
  fail,
  fromFindings,
  notApplicable,
  observed,
  pass,
} from '../../layer.ts';
import { conversation, requireCapability } from './conversation.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { asMinor, refusalFindings, unanswered } from './refusal.ts';
import { type ModeChange, settings } from './settings-scenario.ts';
import { watch } from './watch.ts';

async function offeredModes(context: CheckContext): Promise<{ opened: Exchange; listed: Choice; valid: boolean }> {
  await requireCapability(context, 'modes');
  const { opened } = await context.observation(conversation, 'session');
  const listed = listedModes(opened.result) as Choice;
  return { opened, listed, valid: listed.values.some((id) => id === listed.current) };
}

export const modes = defineTopic({
  scenarios: [],
  checks: {
    'mode.valid': async (context) => {
      const { opened, listed, valid } = await offeredModes(context);
      if (valid) return pass(`The current mode is ${show(listed.current)}.`, opened.response.entry);
      const text = `The current mode ${show(listed.current)} is not among ${show(listed.values)}.`;
      return fail(text, 'List it in availableModes, or start in another.', opened.response.entry);
    },

    'mode.set': watch({
      provokedBy: [settings],
      find: async (_, { observationIfAny }) => {
        const changes = (await observationIfAny(settings, 'modeChanges')) ?? [];
        if (changes instanceof NoAnswer) return [unanswered('Selecting a mode', changes)];
        return changes
          .filter(({ answer }) => answer.error)
          .map(({ id, answer }) => ({
            text: `Selecting the mode ${show(id)} gave ${describeAnswer(answer)}.`,
            cause: CAUSES.modeRefused,
            proof: [answer.response.entry],
          }));
      },
      advice: 'Accept the mode, or stop advertising it.',
      otherwise: async (_, context) => {
        await requireCapability(context, 'modes');
        const changes = (await context.observation(settings, 'modeChanges')) as ModeChange[];
        if (changes.length === 0) return blockedBy('mode.valid');
        const selected = observed('selected', changes.map(({ id }) => id).join(', '));
        return pass(
          'Each advertised mode could be selected.',
          selected,
          ...changes.map(({ answer }) => answer.response.entry),
        );
      },
    }),

    'mode.invalid': async (context) => {
      await requireCapability(context, 'modes');
      const answer = (await context.observation(settings, 'badMode')) as Exchange | NoAnswer;
      const findings = refusalFindings('A mode that was never advertised', answer, ERROR_CODES.invalidParams);
      if (findings.length > 0) return fromFindings(asMinor(findings), 'Refuse it with -32602.');
      return pass('An unknown mode was refused with -32602.', (answer as Exchange).response.entry);
    },

    'mode.in-sync': async (context) => {
      const { opened, listed, valid } = await offeredModes(context);
      const optionIn = (result: unknown): Choice | undefined =>
        optionChoice(result, 'mode', context.target.optionIds.mode);
      const option = optionIn(opened.result);
      if (!option) return notApplicable('The agent has no mode option beside its modes.');
      if (!valid) return blockedBy('mode.valid');
      const findings: Finding[] = [];
      const proof = [opened.response.entry];
      if (option.current !== listed.current) {
        findings.push({
          text: `A new session is in the mode ${show(listed.current)}, but its option says ${show(option.current)}.`,
          proof,
        });
      }
      if (option.values.toSorted().join() !== listed.values.toSorted().join()) {
        findings.push({
          text: `The modes are ${show(listed.values)}, but the option has ${show(option.values)}.`,
          proof,
        });
      }
      const changes = await context.observation(settings, 'modeChanges');
      for (const { id, after } of changes instanceof NoAnswer ? [] : changes) {
        const current = optionIn(after?.result)?.current;
        if (current === undefined || current === id) continue;
        findings.push({
          text: `After the mode ${show(id)} was selected, its option said ${show(current)}.`,
          proof: [after?.response.entry],
        });
      }
      if (findings.length > 0) return fromFindings(asMinor(findings), 'Derive both from one value.');
      return pass('The modes and the mode option agree.', opened.response.entry);
    },
  },
});
