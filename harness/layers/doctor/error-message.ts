// Takes one message of a CLI apart: its HTTP status, and its words.
import { isObject, parseJson } from '../../base/json.ts';

export const LONGEST_READ = 4000;

/** URLs, stacks, headers, a log's labels and the catch-all types of the model APIs say nothing about the error. */
const IRRELEVANT =
  /\b[a-z]{2,5}:\/\/[^\s"']+|\bstack="(?:[^"\\]|\\.)*"|"\w*headers":\{[^{}]*\}|\b(?:\w+ID|agent|mode)=\S+|\binvalid_(?:request_error|argument)\b/gi;
const FOLDERS = /(?<![\w.-])(?:[a-z]:)?(?:[\\/]{1,2}[\w.@+~$-]+)+[\\/]/gi;
/** A number is a status only beside a word that says so. */
const STATUS =
  /(?:\b(?:status(?:[ _]?code)?|http(?:\/[\d.]+)?(?: error)?|\w*error|code|rejected|returned|response|responded with|failed(?: with)?)[\\"']{0,2}\s?[:=]?\s?[[(]?([45]\d\d)(?![\w-]|[.:]\d))|(?<![\w.:-])([45]\d\d):? \(?(?=unauthorized|payment req|forbidden|proxy auth|too many|bad (?:request|gateway)|not found|service un|internal server|gateway time|status code|\{)/gi;
/** The fields in which the model APIs, their SDKs and the gateways in front of them describe an error. */
const ERROR_FIELD =
  /^(?:errors?|cause|data|body|response_?body|metadata|raw|details?|message|msg|(?:error_)?description|title|reason|name|type|(?:error_?)?code|(?:error_?|http_?)?status(?:_?code)?)$/i;

export interface ErrorMessage {
  /** The last HTTP status in it, or an empty string. */
  status: string;
  /** In lower case, with one space between them. `rate_limit` and `RateLimit` are two words each. */
  words: string;
}

export function readMessage(message: string): ErrorMessage {
  const text = withoutJson(message.slice(0, LONGEST_READ)).replace(IRRELEVANT, ' ').replace(FOLDERS, '');
  const [, labelled, named] = [...text.matchAll(STATUS)].at(-1) ?? [];
  const words = text
    .replace(/\\[nrt]/g, ' ')
    .replace(/\bcan['’]t\b|\bcannot\b/gi, 'can not')
    .replace(/n['’]t\b/gi, ' not')
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})/g, ' ')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  return { status: labelled ?? named ?? '', words: words?.join(' ') ?? '' };
}

/** Replaces a JSON error in the text by what it says. Gateways nest one in the message of another. */
function withoutJson(text: string): string {
  const [start, end] = [text.indexOf('{'), text.lastIndexOf('}') + 1];
  const error = start < 0 ? undefined : parseJson(text.slice(start, end));
  return error ? `${text.slice(0, start)} ${describe(error)} ${text.slice(end)}` : text;
}

function describe(value: unknown): string {
  if (typeof value === 'number') return `status ${value}`;
  if (typeof value === 'string') return /^\d{3}$/.test(value) ? `status ${value}` : withoutJson(value);
  if (Array.isArray(value)) return value.map(describe).join(' ');
  if (!isObject(value)) return '';
  return describe(Object.entries(value).flatMap(([key, field]) => (ERROR_FIELD.test(key) ? [field] : [])));
}
