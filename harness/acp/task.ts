import type { ContentBlock } from '@agentclientprotocol/sdk';
import { marker } from '../base/marker.ts';
import type { Step, ToolIntent } from '../config/model-script.ts';
import type { PermissionPolicy } from './permission.ts';

/** One turn, put both ways: in words for a live model, and as steps for the scripted one. */
export interface Task {
  prompt: string;
  /** A marker in the prompt, by which the scripted model knows this turn. */
  trigger: string;
  steps: Step[];
  /** Text with a fresh marker, which the reply should hold. */
  expected?: string;
  /** More content, after the prompt's text. */
  blocks?: ContentBlock[];
  /** Defaults to `reject`. */
  permission?: PermissionPolicy;
  /** The answer of a model call that reviews actions in the client's place. Defaults to yes. */
  approve?: boolean;
}

export function newTask(request: string, steps: Step[]): Task {
  const trigger = marker('task');
  return { prompt: `${request}\n\n(Request ${trigger})`, trigger, steps };
}

/** The scripted model answers with a marker that is not in the prompt, so an agent that only echoes cannot pass. */
export function sayTask(live: boolean): Task & { expected: string } {
  const trigger = marker('word');
  const expected = live ? trigger : `Voilà, 答え: ${marker('reply')}`;
  const prompt = `Reply with this code word and nothing else, using no tool: ${trigger}`;
  return { prompt, trigger, expected, steps: [{ say: expected }] };
}

/** Asks for the markers of earlier turns, without naming them. */
export function recallTask(live: boolean): Task {
  const expected = marker('reply');
  const request = 'Using no tool, repeat each code word that I gave you earlier in this conversation, or say NONE.';
  return { ...newTask(request, [{ say: expected }]), ...(!live && { expected }) };
}

/** The scripted model says `hold` and keeps its reply open. A live model gets a long task. */
export function heldTask(hold: string, rest: string): Task {
  return newTask('Using no tool, write out every number from one to two thousand in words.', [{ hold, rest }]);
}

export function toolTask(intent: ToolIntent, permission: PermissionPolicy): Task {
  const request = `${inWords(intent)} Use no other tool. If it is refused or fails, do not try again or another way.`;
  return { ...newTask(request, [{ tool: intent }, { say: 'Done.' }]), permission };
}

export function inWords(intent: ToolIntent): string {
  switch (intent.kind) {
    case 'read':
      return `Read the file ${intent.path} and repeat its content.`;
    case 'write':
      return `With your tool for writing files, create ${intent.path} with this content: ${intent.content.trim()}\n`;
    case 'shell':
      return `Run exactly this shell command, asking for approval if you need it, and repeat its output: ${intent.command}\n`;
  }
}

/**
 * The start of a held reply. Agents hold text back until a line or a buffer is complete, and some stop a reply that
 * repeats itself.
 */
export const LONG_OPENING = `${Array.from({ length: 70 }, (_, index) => 101 + index).join(', ')}.\n\n`;
