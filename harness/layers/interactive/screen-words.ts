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

/** It says that a host cannot be reached, as first-run pages do where only the scripted model can. */
export function lacksNetwork(text: string): boolean {
  return /\b(?:unable to|failed to|could not|cannot) (?:connect|reach) (?:to )?[\w.-]+\.[a-z]{2,}\b|\binternet connection\b/i.test(
    text,
  );
}
