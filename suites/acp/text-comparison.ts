// Holds text that has crossed the agent against the text that went in.

import { show, withoutMarkers } from '../../experimental/layer.ts';

/** A run of this many characters from the source is no coincidence in what the agent added. */
const ECHO = 24;
const QUOTED = 40;

export interface Comparison {
  /** How a part was lost, cut, garbled, doubled or moved, to follow the text's name in a sentence. */
  damage?: string;
  /** Whatever else the text holds, without the white space around it. */
  added: string;
}

/** `received` should hold each of `parts` once, in order and whole. White space around a part is the agent's to choose. */
export function compareText(parts: readonly string[], received: string): Comparison {
  const wanted = parts.map((part) => part.trim());
  const others: string[] = [];
  let from = 0;
  for (const part of wanted) {
    const start = received.indexOf(part, from);
    if (start < 0) {
      const damage = received.includes(part) ? 'has its parts in another order' : difference(part, received);
      return { damage, added: '' };
    }
    others.push(received.slice(from, start));
    from = start + part.length;
  }
  others.push(received.slice(from));
  const added = others.join('').trim();
  if (wanted.some((part) => added.includes(part))) return { damage: 'comes more than once', added };
  return wanted.some((part) => echoes(added, part)) ? { damage: 'has a piece that comes twice', added } : { added };
}

/** What the agent said once the model had said `part`. A greeting that came before it explains nothing about it. */
export function textAfter(text: string, part: string): string {
  return text
    .split(part)
    .slice(text.includes(part) ? 1 : 0)
    .join('')
    .trim();
}

export function occurrences(text: string, part: string): number {
  return text.split(part).length - 1;
}

/** Whether `text` has all that `part` says, in order, whatever stands between its characters. */
export function spellsOut(text: string, part: string): boolean {
  let from = 0;
  return [...part.replace(/\s/g, '')].every((character) => {
    from = text.indexOf(character, from) + 1;
    return from > 0;
  });
}

export function quote(text: string): string {
  return show(withoutMarkers(text));
}

function echoes(added: string, part: string): boolean {
  // All markers begin alike, so only their random ends count.
  const own = part.replace(/CANARY-[A-Z]+-/g, '\0');
  for (let start = 0; start + ECHO <= own.length; start += ECHO) {
    if (added.includes(own.slice(start, start + ECHO))) return true;
  }
  return false;
}

function difference(part: string, received: string): string {
  const start = received.indexOf(part.slice(0, ECHO));
  if (start < 0) return received.includes(part.slice(-ECHO)) ? 'lacks its beginning' : 'is missing';
  let same = 0;
  while (part[same] === received[start + same]) same++;
  const excerpt = (text: string, from: number): string => quote(text.slice(from, from + QUOTED).toWellFormed());
  if (start + same === received.length) return `breaks off after ${same} of ${part.length} characters`;
  return `differs after ${same} of ${part.length} characters, with ${excerpt(received, start + same)} in place of ${excerpt(part, same)}`;
}
