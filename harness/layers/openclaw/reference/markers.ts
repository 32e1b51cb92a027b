import type { FileRules, Part } from '../a2a.ts';
import { readAllowed } from './allowed-files.ts';

/** The first form is a marker alone on its line, which goes with it. */
const MARKER = /^[ \t]*\[bridge-attach:[ \t]([^\]\r\n]+)\][ \t]*(?:\r?\n|$)|\[bridge-attach:[ \t]([^\]\r\n]+)\]/gm;

/** A reply as parts: its text, and the file that each marker names. The marker of a refused file stays in the text. */
export async function partsOf(text: string, rules: FileRules | undefined): Promise<Part[]> {
  if (!rules) return [{ kind: 'text', text }];
  const files = new Map<string, Part>();
  for (const path of new Set([...text.matchAll(MARKER)].map(([, alone, inline]) => (alone ?? inline ?? '').trim()))) {
    const file = await readAllowed(path, rules);
    if (typeof file !== 'string') files.set(path, file);
  }
  const rest = text.replace(MARKER, (whole, alone, inline) => (files.has((alone ?? inline).trim()) ? '' : whole));
  return [...(rest.trim() ? [{ kind: 'text' as const, text: rest }] : []), ...files.values()];
}
