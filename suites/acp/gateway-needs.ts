// What is legal ACP, and still breaks the gateway in front of the agent.
import type { Agent, Frame } from '../../acp.ts';
import { callsFrom, framesFrom, type GatewayNeeds, methodOf, updateOf } from '../../experimental/acp.ts';
import { at, duration, listAt, show, stringAt } from '../../experimental/layer.ts';
import { type Check, type Finding, notApplicable, observed, pass } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { defineTopic } from './layer.ts';
import { load } from './restart-scenarios.ts';
import { settings } from './settings-scenario.ts';
import { bareTools, fullTools } from './tool-scenarios.ts';
import { watch } from './watch.ts';

function whenNeeded<Key extends keyof GatewayNeeds>(
  key: Key,
  check: (name: string, need: NonNullable<GatewayNeeds[Key]>) => Check,
): Check {
  return async (context) => {
    const needs = context.target.expect.gatewayNeeds;
    if (!needs) return notApplicable('No gateway is known to be in front of this target.');
    const need = (needs as GatewayNeeds)[key];
    return need ? check(needs.name, need)(context) : notApplicable(`${needs.name} does not need this.`);
  };
}

function requestsFrom(agents: Agent[]): Frame[] {
  return callsFrom(agents).filter(({ kind }) => kind === 'request');
}

/** A gateway that cannot read a boolean option does not offer to. */
function optionsSent(agents: Agent[]): { option: unknown; frame: Frame }[] {
  return framesFrom(agents.filter(({ client }) => !client.session?.configOptions?.boolean)).flatMap((frame) =>
    listAt(updateOf(frame) ?? frame.message.result, 'configOptions').map((option) => ({ option, frame })),
  );
}

function whyUnreadable(option: unknown): string | undefined {
  if (stringAt(option, 'currentValue') === undefined) return 'has a value that is not a string';
  return listAt(option, 'options').some((choice) => at(choice, 'options')) ? 'puts its choices in groups' : undefined;
}

/** The answers to one method, quickest first. */
function answersTo(method: string, agents: Agent[]): { ms: number; frame: Frame }[] {
  return framesFrom(agents)
    .flatMap((frame) =>
      frame.kind === 'response' && frame.partner && methodOf(frame) === method
        ? [{ ms: frame.entry.ms - frame.partner.entry.ms, frame }]
        : [],
    )
    .sort((a, b) => a.ms - b.ms);
}

export const gatewayNeeds = defineTopic({
  scenarios: [],
  checks: {
    'gateway.request-ids': whenNeeded('numericRequestIds', (name) =>
      watch({
        provokedBy: [fullTools],
        find: (agents) =>
          requestsFrom(agents)
            .filter(({ message }) => typeof message.id !== 'number')
            .map((frame) => ({
              text: `The agent gave ${methodOf(frame)} an id that is not a number. ${name} drops such a request, so the turn hangs.`,
              proof: [frame.entry],
            })),
        advice: 'Number the requests that the agent sends.',
        otherwise: async (agents, { observation }) => {
          const [first, ...others] = requestsFrom(agents);
          if (first)
            return pass(
              'Each request of the agent has a number as its id.',
              observed('watched', `${others.length + 1} requests`),
              first.entry,
            );
          await observation(bareTools, 'write');
          return notApplicable('The agent sent no request, even for a write.');
        },
      }),
    ),

    'gateway.options': whenNeeded('flatOptions', (name) =>
      watch({
        provokedBy: [settings],
        find: (agents) =>
          optionsSent(agents).flatMap(({ option, frame }): Finding[] => {
            const why = whyUnreadable(option);
            const text = `The option ${show(at(option, 'id'))} ${why}. ${name} then discards every option.`;
            return why ? [{ text, proof: [frame.entry] }] : [];
          }),
        advice: 'Give each option a string as its value, and one flat list of choices.',
        otherwise: async (agents, { observation }) => {
          await observation(conversation, 'session');
          const [first] = optionsSent(agents);
          return first
            ? pass(`${name} can read every option.`, first.frame.entry)
            : notApplicable('The agent has no config options.');
        },
      }),
    ),

    'gateway.time-limits': whenNeeded('limitsMs', (name, limits) =>
      watch({
        provokedBy: [settings, load],
        find: (agents) =>
          Object.entries(limits).flatMap(([method, limitMs]): Finding[] => {
            const answers = answersTo(method, agents);
            const late = answers.filter(({ ms }) => ms > limitMs);
            if (!late[0]) return [];
            // Several copies of the agent share this machine, so only an answer that is always late is its own doing.
            const minor = late.length < answers.length;
            const took = `${minor ? `${late.length} of ${answers.length} answers` : 'Every answer'} to ${method} took ${duration(late[0].ms)} or more`;
            return [
              { text: `${took}. ${name} gives up after ${duration(limitMs)}.`, proof: [late[0].frame.entry], minor },
            ];
          }),
        advice: 'Answer first, and do slow work afterwards. On a busy machine, try again with `concurrency: 1`.',
        otherwise: async (agents, { observation }) => {
          await observation(conversation, 'session');
          const slowest = Object.keys(limits).flatMap((method) =>
            answersTo(method, agents)
              .slice(-1)
              .map(({ ms }) => `${method} ${duration(ms)}`),
          );
          if (slowest.length === 0) return notApplicable('None of the requests that it limits was answered.');
          return pass(`Each answer came within the limits of ${name}.`, observed('slowest', slowest.join(', ')));
        },
      }),
    ),
  },
});
