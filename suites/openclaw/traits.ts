// How a release speaks the protocol, in the form that is compared with a baseline. What varies between two runs of one
// release is left out, such as whether `final` repeats the text before a tool call.

import { at, listAt, type Traits } from '../../experimental/layer.ts';
import { type ChatEvent, type DirectRun, textOf } from '../../experimental/openclaw.ts';
import type { RunContext } from '../../layer.ts';
import type { Direct } from './direct-runs.ts';

/** A gateway lists hundreds of methods and events. These are the families that a backend uses. */
const USED_BY_BACKENDS = /^(chat\b|sessions\.messages\.|session\.)/;
const LIMITS = {
  'Largest frame': ['maxPayload'],
  'Largest attachment': ['attachments', 'maxBytes'],
  'Largest image': ['attachments', 'maxImageBytes'],
};

export function addTraits({ notes }: RunContext, traits: Traits): void {
  notes.traits = { ...notes.traits, ...traits };
}

export function helloTraits(hello: { protocol: number }): Traits {
  const named = (kind: string): string[] =>
    listAt(hello, 'features', kind)
      .map(String)
      .filter((name) => USED_BY_BACKENDS.test(name))
      .sort();
  const limits = Object.entries(LIMITS).map(([what, path]) => {
    const bytes = at(hello, 'policy', ...path);
    return [what, typeof bytes === 'number' ? `${bytes} bytes` : 'not stated'];
  });
  return {
    Protocol: String(hello.protocol),
    'Chat methods': named('methods'),
    'Chat events': named('events'),
    ...Object.fromEntries(limits),
  };
}

export function runTraits(runs: Direct['runs'], { before, history }: Direct['texts']): Traits {
  const tool = runs['a tool call'];
  const endings = Object.entries(runs).map(([what, run]) => [
    `Ending of a run with ${what}`,
    run.endings.map(describeEnding).join(', then ') || 'none',
  ]);
  const elsewhere = history.includes(before) ? 'only in chat.history' : 'lost';
  return {
    ...Object.fromEntries(endings),
    'States of a run': distinct(tool.events.map(({ state }) => state)),
    'Fields of chat events': distinct(tool.events.flatMap(({ entry: _, ...event }) => Object.keys(event))),
    'Text before a tool call': isInMessages(tool, before) ? 'in session.message' : elsewhere,
    'Tools of the main agent': distinct(tool.turn.requests[0]?.tools.map(({ name }) => name) ?? []),
  };
}

export function describeEnding({ state, stopReason }: ChatEvent): string {
  return stopReason ? `${state} (${stopReason})` : state;
}

export function isInMessages({ messages }: DirectRun, text: string): boolean {
  return messages.some(({ message }) => textOf(message).includes(text));
}

function distinct(names: string[]): string[] {
  return [...new Set(names)].sort();
}
