// The variables that an agent with no adapter gets beside the providers' usual ones.
import { posix } from 'node:path';
import type { Target } from '../config/target.ts';
import type { RunContext } from './scenario.ts';

/** These start a program, and so do not name the agent. */
const LAUNCHER = /^(?:-.*|\w+=.*|env|node|npx|bunx?|deno|python[\d.]*|uvx?|run|sh|bash)$/;
const ASKED = /\b[A-Z][A-Z\d_]*_(?:MODEL|API_KEY)\b/g;
/** Agents look a model up in a catalogue of their own, and hardly one lacks this name. */
const KNOWN_MODEL = 'gpt-4o';

type Subject = Pick<RunContext, 'target' | 'adapter' | 'notes'>;

/** By the notes of a layer's run on a target. */
const asked = new WeakMap<object, string[]>();

/** The name of the agent's program, without a folder or an extension. */
export function programOf({ commandLine }: Target): string | undefined {
  const word = commandLine.split(/\s+/).find((each) => !LAUNCHER.test(each));
  return /^[a-z\d][\w-]*/i.exec(posix.basename(word?.replaceAll('\\', '/') ?? ''))?.[0];
}

/** The key under the program's own name, and the variables that the agent has asked for. */
export function guessedVariables(subject: Subject, key: string): Record<string, string> {
  if (!subject.adapter.generic || !subject.adapter.intercept) return {};
  const whole = programOf(subject.target)
    ?.toUpperCase()
    .replaceAll('-', '_')
    .replace(/(?:_ACP|_CLI)+$/, '');
  const prefixes = whole && /^[A-Z]/.test(whole) ? [whole, whole.replace(/_.*/, '')] : [];
  return {
    ...Object.fromEntries(prefixes.map((prefix) => [`${prefix}_API_KEY`, key])),
    ...askedVariables(subject, key),
  };
}

export function askedVariables({ notes }: Subject, key: string): Record<string, string> {
  return Object.fromEntries((asked.get(notes) ?? []).map((name) => [name, name.endsWith('_KEY') ? key : KNOWN_MODEL]));
}

/** Takes note of the variables for a model or a key that an agent's words name and `env` lacks. Says if there are any. */
export function noteAskedVariables({ adapter, notes }: Subject, words: string, env: Record<string, string>): boolean {
  const names = [...new Set(words.match(ASKED))].filter((name) => !(name in env));
  if (!adapter.generic || !adapter.intercept || names.length === 0) return false;
  asked.set(notes, [...(asked.get(notes) ?? []), ...names]);
  for (const name of names) {
    const value = name.endsWith('_KEY') ? 'the made-up key' : KNOWN_MODEL;
    notes.changes.push(`${name} is set to ${value}, because the agent asked for it`);
  }
  return true;
}
