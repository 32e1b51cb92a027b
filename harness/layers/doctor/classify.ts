import type { DoctorCli } from '../../config/doctor-cli.ts';
import { LONGEST_READ, readMessage } from './error-message.ts';
import { KINDS, type Kind, RULES, type Rule } from './error-rules.ts';
import type { Code } from './findings.ts';

/** Stack frames, and the lines of a settings file that a parser quotes. */
const QUOTED = /^\s+at \S|^\s*(?:Line \d+:|\d* ?\|)/;
/** The CLI went on after it, unless it is still trying. */
const WARNING = /^(?:\S+\s+){0,2}?(?:level=)?\W{0,2}warn(?:ing)?\b(?!.*\b(?:retry|retrying|reconnecting)\b)/i;
const CONTINUATION = /^[\s}\]]|^caused by\b/i;

type Reading = Pick<DoctorCli, 'noise' | 'wordsOf'>;

export interface Cause {
  code: Code;
  kind: Kind;
  /** The message that shows it. */
  line: string;
}

/**
 * Names the last error in a CLI's output that says something specific, for any CLI. What came earlier was retried or
 * survived.
 */
export function classify(output: string, reading: Reading = {}): Cause | undefined {
  let vague: Cause | undefined;
  for (const line of messagesIn(output, reading).reverse()) {
    const rule = ruleFor(line);
    if (!rule) continue;
    if (!rule.kind) break;
    const cause = { code: KINDS[rule.kind], kind: rule.kind, line };
    if (!rule.vague) return cause;
    vague ??= cause;
  }
  return vague;
}

/** A message is a line, with what follows its final colon, its indented lines and its chain of causes. */
export function messagesIn(output: string, { noise, wordsOf }: Reading): string[] {
  const messages: string[] = [];
  for (const line of output.split(/[\r\n]+/).map((each) => inWords(each, wordsOf))) {
    if (!line.trim() || QUOTED.test(line)) continue;
    const head = messages.at(-1);
    const continues =
      head !== undefined && head.length < LONGEST_READ && (head.endsWith(':') || CONTINUATION.test(line));
    if (continues) messages[messages.length - 1] = `${head} ${line.trim()}`;
    else messages.push(line.trim());
  }
  return messages.filter((message) => !WARNING.test(message) && !(noise && message.search(noise) >= 0));
}

/** A line of JSON as the adapter reads it, and any other line as it is. */
export function inWords(line: string, wordsOf: Reading['wordsOf']): string {
  if (!wordsOf || !line.startsWith('{')) return line;
  try {
    return wordsOf(JSON.parse(line))?.replace(/\s+/g, ' ').trim() ?? '';
  } catch {
    return line;
  }
}

function ruleFor(message: string): Rule | undefined {
  const { status, words } = readMessage(message);
  return RULES.find((rule) => rule.status?.test(status) || rule.words?.some((areIn) => areIn(words)));
}
