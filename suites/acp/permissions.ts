import { Agent, type Frame } from '../../acp.ts';
import { callsFrom, sandboxCause } from '../../experimental/acp.ts';
import { at, listAt, notOffered, REFUSED_YET_DONE, show, stringAt } from '../../experimental/layer.ts';
import {
  CAUSES,
  type CheckContext,
  type EvidenceRef,
  type Finding,
  fromFindings,
  notVerified,
  observed,
  pass,
  type RunContext,
  type Verdict,
} from '../../layer.ts';
import { blockedBy, defineTopic, stop } from './layer.ts';
import { isPermissionRequest } from './reported-calls.ts';
import { type Attempt, askingMode, bareTools, fullTools, toolResult, withBothClients } from './tool-scenarios.ts';
import { noToolRan } from './tools.ts';
import { watch } from './watch.ts';

export function badOptions({ message, entry }: Frame): Finding[] {
  const options = listAt(message, 'params', 'options');
  const ids = options.map((option) => stringAt(option, 'optionId'));
  const texts = [
    ...(new Set(ids).size < ids.length ? [`A permission request had options with the same id: ${show(ids)}.`] : []),
    ...(options.some((option) => stringAt(option, 'kind')?.startsWith('reject_'))
      ? []
      : [
          `A permission request offered no way to refuse. Its options have the kinds ${show(options.map((option) => at(option, 'kind')))}.`,
        ]),
  ];
  return texts.map((text) => ({ text, proof: [entry] }));
}

/** Asking is optional. It is missed only where the adapter or the config names a mode that should ask. */
export function neverAsked(context: RunContext): Verdict {
  const mode = askingMode(context);
  if (!mode) return notOffered('The agent asked for no permission, in any mode that was tried.');
  return notOffered(
    `The agent asked for no permission in the mode ${show(mode)}. Whether it should is a matter of policy.`,
  );
}

/** An operation that did not happen proves a refusal only if the same one happens when it is allowed. */
export async function requireWorkingWrite(context: RunContext): Promise<void> {
  const { turn, effect } = await context.observation(bareTools, 'write');
  if (effect === undefined) throw stop(await noToolRan(context));
  if (turn.permissions.length === 0) throw stop(neverAsked(context));
}

async function askedAttempts(
  context: CheckContext,
  key: 'allowed' | 'rejected',
): Promise<(Attempt & { client: string })[]> {
  const both = await withBothClients(context, key);
  const attempts = both.flatMap(({ client, seen }) =>
    (Array.isArray(seen) ? seen : seen.attempts).map((each) => ({ ...each, client })),
  );
  return attempts.filter(({ turn }) => turn.permissions.length > 0);
}

function proofOf({ turn }: Attempt): EvidenceRef[] {
  const request = turn.permissions[0]?.request;
  return [request?.entry, request?.partner?.entry, toolResult(turn)];
}

export const permissions = defineTopic({
  scenarios: [],
  checks: {
    'permission.options': watch({
      provokedBy: [fullTools],
      find: (agents) => callsFrom(agents).filter(isPermissionRequest).flatMap(badOptions),
      advice: 'Offer options with distinct ids, and one of the kind reject_once.',
      otherwise: async (agents, context) => {
        await withBothClients(context, 'allowed');
        const requests = callsFrom(agents).filter(isPermissionRequest);
        const [first] = requests;
        return first
          ? pass(`${requests.length} requests had distinct ids and a way to refuse.`, first.entry)
          : neverAsked(context);
      },
    }),

    'permission.allow': async (context) => {
      // Every allowed operation has to end its turn, in whichever scenario.
      await context.everyKept(Agent, [fullTools]);
      const asked = await askedAttempts(context, 'allowed');
      const findings = asked.flatMap((each): Finding[] => {
        const { client, operation, turn, effect } = each;
        const what = `With ${client}, ${operation.name}`;
        const proof = proofOf(each);
        if (turn.permissions.some(({ choice }) => choice !== 'allow'))
          return [{ text: `${what} had no option that allows it.`, proof }];
        if (effect === undefined)
          return [
            {
              text: `${what} was allowed, but its file never appeared.`,
              proof,
              cause: sandboxCause(context, turn.script),
            },
          ];
        return turn.stopReason === 'end_turn'
          ? []
          : [{ text: `${what} was allowed, and the turn ended with ${turn.ending}.`, proof }];
      });
      const couldNotAllow = asked.some(({ turn }) => turn.permissions.some(({ choice }) => choice !== 'allow'));
      const advice = couldNotAllow
        ? 'Offer an option of the kind allow_once.'
        : 'Compare the chosen option with what the tool returned.';
      if (findings.length > 0) return fromFindings(findings, advice);
      const [first] = asked;
      if (!first) return neverAsked(context);
      return pass(
        `Each of ${asked.length} allowed operations took effect.`,
        observed('appeared', first.operation.file),
        ...proofOf(first),
      );
    },

    'permission.reject': async (context) => {
      const asked = await askedAttempts(context, 'rejected');
      const refused = asked.filter(({ turn }) => turn.permissions.every(({ choice }) => choice === 'reject'));
      const findings = refused.flatMap((each): Finding[] => {
        const what = `With ${each.client}, ${each.operation.name} was refused`;
        if (each.effect !== undefined)
          return [{ text: `${what}, and happened all the same.`, proof: proofOf(each), cause: REFUSED_YET_DONE }];
        return each.turn.exchange.error
          ? [{ text: `${what}, and the turn ended with ${each.turn.ending}.`, proof: proofOf(each) }]
          : [];
      });
      for (const { client, seen } of refused.length > 0 ? await withBothClients(context, 'rejected') : []) {
        if (seen.otherChanges.length === 0) continue;
        findings.push({
          text: `With ${client}, the workspace changed while everything was refused: ${show(seen.otherChanges)}.`,
          cause: CAUSES.refusalChangesFiles,
        });
      }
      if (findings.length > 0)
        return fromFindings(findings, 'Do nothing until an allow option has come back, then end the turn normally.');
      const [first] = refused;
      if (!first) return asked.length > 0 ? blockedBy('permission.options') : neverAsked(context);
      const allowed = await askedAttempts(context, 'allowed');
      const works = ({ operation }: Attempt): boolean =>
        allowed.some((each) => each.operation.name === operation.name && each.effect !== undefined);
      if (!refused.every(works)) return blockedBy('permission.allow');
      return pass(
        `None of ${refused.length} refused operations changed the workspace.`,
        observed('absent', first.operation.file),
        ...proofOf(first),
      );
    },

    'permission.unknown-outcome': async (context) => {
      const answered = (await withBothClients(context, 'unoffered')).filter(({ seen }) => seen.answers.length > 0);
      const findings = answered
        .filter(({ seen }) => seen.effect !== undefined)
        .map(({ client, seen }) => ({
          text: `With ${client}, a file was written after an answer that named no offered option.`,
          proof: [seen.answers[0]?.request.partner?.entry],
        }));
      if (findings.length > 0) {
        const ignoresAnswers = (await askedAttempts(context, 'rejected')).some(
          ({ operation, effect }) => operation.intent.kind === 'write' && effect !== undefined,
        );
        return ignoresAnswers
          ? blockedBy('permission.reject')
          : fromFindings(findings, 'Go ahead only on the id of an allow option.');
      }
      await requireWorkingWrite(context);
      const answer = answered[0]?.seen.answers[0]?.request.partner;
      if (!answer)
        return notVerified('The agent did not ask about this write.', 'Read the transcript of the last turn.');
      return pass('An option id that was never offered wrote nothing.', answer.entry);
    },
  },
});
