import type { Span } from './spans.ts';

/** Shorter values, such as `1` or `true`, occur everywhere, and masking them would destroy the evidence. */
export const MIN_SECRET_LENGTH = 6;

/** How much of a value's start or end has to be left, when it was cut, for that part to be masked. */
export const MIN_PART_LENGTH = 12;

/** The ways in which programs commonly write `secret`. */
export function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // The round trip replaces lone surrogates, on which encodeURIComponent throws.
  const wellFormed = bytes.toString();
  const component = encodeURIComponent(wellFormed);
  const strict = component.replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = [
    component,
    strict,
    strict.replaceAll('%2F', '/'),
    encodeURI(wellFormed),
    new URLSearchParams({ v: secret }).toString().slice(2),
  ];
  const json = escapeJson(secret);
  const escaped = [
    json,
    json.replaceAll('/', '\\/'),
    json.replace(/[^ -~]/g, escapeUnit),
    json.replace(/[<>&]/g, escapeUnit),
  ];
  const base64 = [0, 1, 2].map((shift) => base64Core(bytes, shift));
  return [
    secret,
    secret.replaceAll("'", "'\\''"),
    ...url,
    ...url.map((form) => form.replace(/%[0-9A-F]{2}/g, (code) => code.toLowerCase())),
    ...escaped,
    // A tool's JSON output, inside a JSON frame.
    ...escaped.map(escapeJson),
    ...base64,
    ...base64.map((form) => form.replaceAll('+', '-').replaceAll('/', '_')),
    ...base64.map((form) => encodeURIComponent(form)),
  ];
}

/** Adds to `spans` each place where `text` holds `form`, or a long enough start or end of it. */
export function findForm(text: string, form: string, spans: Span[]): void {
  const head = form.slice(0, MIN_PART_LENGTH);
  for (let at = text.indexOf(head); at !== -1; ) {
    let length = head.length;
    while (length < form.length && text[at + length] === form[length]) length++;
    spans.push([at, at + length]);
    at = text.indexOf(head, at + length - head.length + 1);
  }
  const tail = form.slice(-MIN_PART_LENGTH);
  // Never walking back over the previous match keeps this linear, also for a value that repeats itself.
  let covered = 0;
  for (let at = text.indexOf(tail); at !== -1; at = text.indexOf(tail, at + 1)) {
    const end = at + tail.length;
    let start = at;
    while (start > covered && text[start - 1] === form[form.length - (end - start) - 1]) start--;
    spans.push([start, end]);
    covered = end;
  }
}

/** The base64 characters that depend on `bytes` alone, when `shift` other bytes precede them in a group of three. */
function base64Core(bytes: Buffer, shift: number): string {
  const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString('base64');
  return encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
}

function escapeJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function escapeUnit(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
