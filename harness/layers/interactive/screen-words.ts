// The words in which CLIs say what they wait for. They count only together with what the CLI does.

const YES_OR_NO = /\by(?:es)? ?\/ ?no?\b|[[(]y[\])]es\b/i;
const YES = /\b(?:yes|allow|approve|accept)\b/i;
const NO = /\b(?:no|deny|reject|decline)\b/i;
const QUESTIONS = [
  YES_OR_NO,
  // The selected entry of a numbered menu.
  /^[\s│┃|]*[›❯●>] *\d\. \S/m,
  /\b(?:enter|any key) to (?:confirm|continue|select)\b/i,
  /\b(?:please|must|to|not) (?:sign|log)(?:ged|ed)?[ -]?in\b|\b(?:sign|log)[ -]?in (?:with|to|required)\b/i,
  /\b(?:enter|paste) (?:\w+ ){0,3}(?:key|code|token|password)\b/i,
];

/** It reads like a first-run dialog or a login page. */
export function asksSomething(text: string): boolean {
  return QUESTIONS.some((question) => question.test(text));
}

/** It offers a way to agree and a way to refuse. */
export function offersChoice(text: string): boolean {
  return YES_OR_NO.test(text) || (YES.test(text) && NO.test(text));
}

/** It takes the letter y or n. */
export function takesLetter(text: string): boolean {
  return YES_OR_NO.test(text);
}

/** It says that a host cannot be reached, as first-run pages do where only the scripted model can. */
export function lacksNetwork(text: string): boolean {
  return /\b(?:unable to|failed to|could not|cannot) (?:connect|reach) (?:to )?[\w.-]+\.[a-z]{2,}\b|\binternet connection\b/i.test(
    text,
  );
}

/** A frame, then a pointer or a filled radio button, with or without a number. */
const MARKED_ENTRY = /^[ │┃|]*(?:[›❯●>▸▶→] *(?:\[?\d[.)\]]? +)?|\d[.)]? +\(●\) +)(\p{L}.*?)[ │┃|]*$/gmu;
const LASTING = /\b(?:always|never|all|session|again|permanent\w*|remember|auto\w*)\b/i;
const ANSWERS = {
  allow: /^(?:yes|allow|approve|accept)\b/i,
  deny: /^(?:no|deny|reject|decline)\b/i,
  trust: /^(?:yes|trust)\b/i,
};
const ASKS_TRUST = /\btrust (?:\w+ ){0,5}(?:folder|directory|workspace|project)\b.*\?/i;
const CANCEL_KEY = /\b(esc(?:ape)?|ctrl[+-]c)( again| twice| esc)?(?::| to)? ?(?:cancel|interrupt|stop|abort)\b/gi;

export type Answer = keyof typeof ANSWERS;

/** The text of each line that is marked as a menu marks its selection. A prompt's line looks the same. */
export function markedEntries(screen: string): string[] {
  return [...screen.matchAll(MARKED_ENTRY)].map(([, entry = '']) => entry);
}

/** An entry that would also answer later questions does not allow or deny this one alone. */
export function isAnswer(entry: string, answer: Answer): boolean {
  return ANSWERS[answer].test(entry) && (answer === 'trust' || !LASTING.test(entry));
}

/** The selected entry of a menu that asks for yes or no. */
export function selectedAnswer(screen: string): string | undefined {
  return markedEntries(screen).findLast((entry) => Object.values(ANSWERS).some((words) => words.test(entry)));
}

/** A menu asks whether the folder may be trusted. */
export function asksForTrust(screen: string): boolean {
  return ASKS_TRUST.test(screen) && selectedAnswer(screen) !== undefined;
}

/** The keys that the screen names for cancelling, as in "esc to interrupt". */
export function cancelKeysOn(screen: string): string[] | undefined {
  const [, name, twice] = [...screen.matchAll(CANCEL_KEY)].at(-1) ?? [];
  return name ? Array<string>(twice ? 2 : 1).fill(/^esc/i.test(name) ? '\x1b' : '\x03') : undefined;
}

/** It has taken one such key, and waits for the next, as in "esc again to interrupt". */
export function asksForKeyAgain(screen: string): boolean {
  return [...screen.matchAll(CANCEL_KEY)].some(([, , twice]) => twice?.toLowerCase() === ' again');
}
