// A whole finding, with a placeholder for each part that differs from run to run or from machine to machine.

/** What each `<name>` matches. Stored files use these, so none may be removed or made narrower. */
const PLACEHOLDERS = {
  id: String.raw`[\w-]+`,
  session: '[^"]*',
  number: String.raw`\d+`,
  duration: String.raw`\d+(?:\.\d+)? ?(?:ms|s|seconds)`,
  time: String.raw`\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)?`,
  // It may hold spaces, but does not run on into the next argument of a command.
  folder: String.raw`(?:[A-Za-z]:)?[/\\](?:[^\s"]| (?![/-]))*?`,
  secret: String.raw`\S+?(?: \S+?)?`,
  any: '[^]*?',
  lt: '<',
};
type Name = keyof typeof PLACEHOLDERS;

const NAMES = Object.keys(PLACEHOLDERS).join('|');
const PLACEHOLDER = new RegExp(`<(${NAMES})>`);
const SEGMENT = String.raw`[^\s"'/\\]+`;
const PATH_START = String.raw`(?<![\w.~/-])`;

/** The more particular come first, because a match that overlaps an earlier one is dropped. */
const VARYING: [RegExp, Name][] = [
  [new RegExp(`<(?=(?:${NAMES})>)`, 'g'), 'lt'],
  [/\[REDACTED\]/g, 'secret'],
  [/(?<=\bsessions? (?:\[(?:"[^"]*",)*)?")[^"]+(?=")/g, 'session'],
  // A scenario's folder, on this machine and in a pod.
  [new RegExp(`${PATH_START}(?:/${SEGMENT})*/agent-canary-[\\da-f]{8}[\\w-]*/${SEGMENT}`, 'g'), 'folder'],
  [new RegExp(`${PATH_START}/agent-canary(?:/${SEGMENT})?/\\d+-${SEGMENT}`, 'g'), 'folder'],
  [new RegExp(`${PATH_START}(?:/${SEGMENT})+?(?=/node_modules/|/bin/node\\b)`, 'g'), 'folder'],
  [new RegExp(`${PATH_START}/(?:home/runner/work/${SEGMENT}|home|Users)/${SEGMENT}(?=/)`, 'g'), 'folder'],
  [new RegExp(`\\b${PLACEHOLDERS.time}`, 'g'), 'time'],
  [/(?<=CANARY-[A-Z-]+-)[\da-f]{12}\b/gi, 'id'],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, 'id'],
  [new RegExp(`(?<![\\w.-])${PLACEHOLDERS.duration}\\b`, 'g'), 'duration'],
  [/(?<=(?:\b127\.0\.0\.1|\blocalhost|\[::1\]):|\b(?:pid|process|port)[ =:]|\(node:)\d+\b/gi, 'number'],
  // Times in seconds or milliseconds, and Discord's ids.
  [/(?<![\w.])\d{10,}\b/g, 'number'],
];

/** `show` cuts a value to this length, and ends it with "…". */
const SHOWN_LENGTH = 200;
/** How far a cut moves when an id or a duration before it changes its length. */
const CUT_DRIFT = 24;

/** What is known to vary, beyond what can be told from its shape. */
export interface Particulars {
  /** Absolute paths, such as the project's. */
  folders?: string[];
  /** Ids that the target made up. */
  ids?: string[];
}

interface Part {
  start: number;
  end: number;
  name: Name;
}

export function symptomTemplate(finding: string, { folders = [], ids = [] }: Particulars = {}): string {
  const parts: Part[] = [];
  const claim = (pattern: RegExp, name: Name, fits: (text: string) => boolean = () => true): void => {
    for (const { 0: text, index: start } of finding.matchAll(pattern)) {
      const end = start + text.length;
      if (fits(text) && !parts.some((part) => part.start < end && start < part.end)) parts.push({ start, end, name });
    }
  };
  for (const folder of folders.filter(({ length }) => length > 1)) {
    claim(new RegExp(`${PATH_START}${literal(folder)}(?![\\w.-])(?!/agent-canary-)`, 'g'), 'folder');
  }
  for (const id of ids.filter((each) => /^[\w-]{6,}$/.test(each))) {
    claim(new RegExp(`(?<![\\w-])${id}(?![\\w-])`, 'g'), 'id');
  }
  for (const [pattern, name] of VARYING) claim(pattern, name);
  claim(/[\w-]+/g, 'id', looksRandom);

  let [template, at] = ['', 0];
  for (const { start, end, name } of withCuts(finding, parts)) {
    template += `${finding.slice(at, start)}<${name}>`;
    at = end;
  }
  return template + finding.slice(at);
}

/** It matches a whole finding, and nothing longer. */
export function templatePattern(template: string): RegExp {
  const pieces = template.split(PLACEHOLDER);
  const source = pieces.map((piece, index) => {
    if (index % 2 === 0) return literal(piece);
    return `(?:${PLACEHOLDERS[piece as Name]})`;
  });
  return new RegExp(`^${source.join('')}$`);
}

export function hasOnlyPlaceholders(template: string): boolean {
  return !/[\p{L}\p{N}]/u.test(template.replace(new RegExp(PLACEHOLDER, 'g'), ''));
}

/** Names such as `base64`, `gpt-5` and `claude-sonnet-4-20250514` do not change between letters and digits so often. */
function looksRandom(word: string): boolean {
  return word.split(/[-_]/).some((piece) => {
    const changes = piece.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
    return piece.length >= 8 && changes >= (/^[\da-f]+$/.test(piece) ? 1 : 3);
  });
}

/** Where a long value was cut, the place of the cut varies with what came before it. Gives the parts in order. */
function withCuts(finding: string, found: Part[]): Part[] {
  let parts = found.toSorted((a, b) => a.start - b.start);
  for (const { 0: mark, index } of finding.matchAll(/ \[… \d+ characters left out …\] |…/g)) {
    const before = parts.filter(({ start }) => start < index && start >= index - SHOWN_LENGTH);
    const unbounded = before.find(({ name }) => name === 'folder' || name === 'secret');
    if (mark === '…' && index < SHOWN_LENGTH) continue;
    const drift = mark === '…' ? 0 : CUT_DRIFT;
    const cut = { start: Math.max(unbounded?.start ?? index - CUT_DRIFT, 0), end: index + mark.length + drift };
    const swallowed = [cut, ...parts.filter(({ start, end }) => start < cut.end && cut.start < end)];
    const start = Math.min(...swallowed.map((part) => part.start));
    const end = Math.max(...swallowed.map((part) => part.end));
    const kept = parts.filter((part) => !swallowed.includes(part));
    parts = [...kept, { start, end, name: 'any' as const }].sort((a, b) => a.start - b.start);
  }
  return parts;
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
