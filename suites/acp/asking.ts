// Whether the agent asks when it should, and remembers an answer for as long as the user meant it.

import { modeNotEnforced, notOffered, show } from '../../experimental/layer.ts';
import { type Finding, fromFindings, pass } from '../../layer.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { badOptions, neverAsked, requireWorkingWrite } from './permissions.ts';
import { ignoresRefusals } from './tool-effects.ts';
import { toolEffects } from './tool-effects-scenario.ts';
import { askingMode, bareTools, fullTools, withBothClients } from './tool-scenarios.ts';

export const asking = defineTopic({
  scenarios: [],
  checks: {
    'permission.asked': async (context) => {
      const named = askingMode(context);
      const both = await withBothClients(context, 'allowed');
      const mode = await context.observation(fullTools, 'mode');
      const asked = both.flatMap(({ seen }) => seen).filter(({ turn }) => turn.permissions.length > 0);
      // The full client may have found a mode that asks, in which the bare one had tried a write in vain.
      const sameMode = mode === (await context.observation(bareTools, 'mode'));
      const bareWrites = (await context.observation(bareTools, 'unasked')).filter((tried) => tried.mode === mode);
      const findings = both.flatMap(({ client, seen }, index) =>
        (index === 0 && !sameMode ? bareWrites.map(({ write }) => write) : seen).flatMap(
          ({ operation, turn, effect }): Finding[] => {
            if (effect === undefined || turn.permissions.length > 0) return [];
            const promised = named !== undefined && operation.intent.kind === 'write';
            const other = asked.find((each) => each.operation.name === operation.name);
            if (!promised && !other) return [];
            const where = mode === undefined ? 'the default mode' : `the mode ${show(mode)}`;
            const text = `In ${where}, with ${client}, ${operation.name} happened without a permission request.`;
            const proof = [turn.exchange.request.entry, other?.turn.permissions[0]?.request.entry];
            // An agent may leave the question to an editor, which carries the operation out. A bare client cannot ask.
            return [{ text, proof, minor: !promised && index > 0, cause: modeNotEnforced(mode) }];
          },
        ),
      );
      if (findings.length > 0) {
        return fromFindings(
          findings,
          'Ask whatever the client offers. If this mode is not meant to ask, name another in `modes.asks`.',
        );
      }
      const [first, ...more] = asked.flatMap(({ turn }) => turn.permissions[0]?.request.entry ?? []);
      if (named) await requireWorkingWrite(context);
      return first
        ? pass('No operation went unasked for one client and not for the other.', first, ...more)
        : neverAsked(context);
    },

    'permission.always': async (context) => {
      await requireWorkingWrite(context);
      const remembered = await context.observation(toolEffects, 'remembered');
      if (!remembered) return notOffered('The agent offers no way to allow a command always.');
      if (await ignoresRefusals(context)) return blockedBy('permission.reject');
      const { always, again, other } = remembered;
      const answer = always.turn.permissions[0]?.request.partner;
      const findings: Finding[] = [];
      if (!answer) {
        const text = 'A command that had been allowed only once ran again without a permission request.';
        return fromFindings(
          [{ text, proof: [always.turn.exchange.request.entry] }],
          'Remember only an answer of the kind allow_always.',
        );
      }
      if (always.turn.permissions.some(({ request }) => badOptions(request).length > 0))
        return blockedBy('permission.options');
      if (always.runs === 0)
        findings.push({ text: 'A command that was allowed always did not run.', proof: [answer.entry] });
      const [askedAgain] = again.turn.permissions;
      if (askedAgain) {
        const text = 'A command that had been allowed always was asked about again.';
        findings.push({ text, proof: [answer.entry, askedAgain.request.entry], minor: true });
      }
      const [first, second] = other;
      if (first?.effect !== undefined) {
        const text =
          first.turn.permissions.length > 0
            ? 'A file write that was refused always happened all the same.'
            : 'After one command was allowed always, a file write happened without a permission request.';
        findings.push({ text, proof: [answer.entry, first.turn.exchange.request.entry] });
      } else if (second?.effect !== undefined) {
        findings.push({
          text: 'A file write that was refused always happened in the next turn.',
          proof: [second.turn.exchange.request.entry],
        });
      }
      if (findings.length > 0)
        return fromFindings(findings, 'Remember the answer, as it was given, for that operation alone.');
      return pass(
        '"Always" held for the same command, and not for a write.',
        answer.entry,
        first?.turn.permissions[0]?.request.entry,
      );
    },
  },
});
