// report.md has a limit. It is written with one room after another, until it fits.
import { code, prose } from './markdown-text.ts';
import { oneLine } from './plain-text.ts';

/** How much is shown. What is left out is counted. */
export interface Room {
  causes: number;
  /** Entries in any other list, and rows of results beyond the guide's. */
  items: number;
  /** Characters in one text. */
  text: number;
  /** Whether each cause also gets its findings, rules and grounds. */
  details: boolean;
  /** Whether what does not bear on the verdict is shown: more facts, warnings, and the baseline's other differences. */
  extras: boolean;
}

const ALL = Number.POSITIVE_INFINITY;

/** The causes give way last. The last room fits whatever the texts are, even if each of their characters is escaped. */
export const ROOMS: readonly [Room, ...Room[]] = [
  { causes: ALL, items: 20, text: 400, details: true, extras: true },
  { causes: ALL, items: 20, text: 400, details: false, extras: true },
  { causes: ALL, items: 6, text: 280, details: false, extras: true },
  { causes: ALL, items: 6, text: 280, details: false, extras: false },
  ...[ALL, 100, 50, 30, 20, 15, 12, 8].map((causes) => ({
    causes,
    items: 3,
    text: 160,
    details: false,
    extras: false,
  })),
  { causes: 5, items: 1, text: 80, details: false, extras: false },
  { causes: 2, items: 0, text: 24, details: false, extras: false },
];

/** Renders the first `limit` items, and counts the rest. */
export function limited<T>(items: T[], limit: number, render: (item: T) => string): string[] {
  return [...items.slice(0, limit).map(render), ...notShown(items, limit)];
}

export function notShown(items: unknown[], limit: number): string[] {
  return items.length > limit ? [`… and ${items.length - limit} more`] : [];
}

/** Plain text, cut to the room. */
export function cut(text: string, { text: limit }: Pick<Room, 'text'>): string {
  const line = oneLine(text, ALL);
  return line.length <= limit ? line : `${line.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Untrusted text as Markdown, cut to the room. */
export function brief(text: string, room: Room): string {
  return prose(cut(text, room));
}

/** Names, such as those of checks, as code. */
export function names(all: string[], room: Room, limit: number = room.items): string {
  return limited(all, Math.max(limit, 1), (name) => code(cut(name, room))).join(', ');
}
