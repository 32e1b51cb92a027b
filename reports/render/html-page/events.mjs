// A transcript, read into the events of a timeline.

import { inline, parseJson } from './json-view.mjs';

/**
 * @typedef {object} Event
 * @property {number} line Of its first entry, from 1.
 * @property {number} ms
 * @property {string} channel
 * @property {'client' | 'agent' | 'model' | 'other'} lane
 * @property {string[]} texts Its entries. The chunks of one streamed message are one event.
 * @property {string} [title] Such as the method. Only a JSON-RPC frame has one.
 * @property {string} gist
 * @property {'answer' | 'error'} [tone]
 * @property {Event} [request] The one that it answers.
 * @property {number} [missing] It stands for this many entries that the page lacks.
 */

const FROM_CLIENT = / stdin$|ACP from the client$/;
const FROM_AGENT = /^agent.* stdout$|ACP from the agent$/;

const embeddedTranscripts = new Map(
  [...document.querySelectorAll('script[data-file]')].map((script) => [script.getAttribute('data-file'), script]),
);

/**
 * Undefined if the page does not have the transcript.
 * @param {string} file
 * @param {Set<number>} cited These lines stay events of their own.
 */
export function readEvents(file, cited) {
  const text = embeddedTranscripts.get(file)?.textContent;
  if (!text) return undefined;
  /** @type {Event[]} */
  const events = [];
  /** @type {Map<string, Event>} */
  const requests = new Map();
  let line = 1;
  for (const entry of text.split('\n').map(parseJson)) {
    const last = events.at(-1);
    if (typeof entry?.text !== 'string') {
      const missing = Number.isSafeInteger(entry) && entry > 0 ? entry : 1;
      events.push({ line, ms: last?.ms ?? 0, channel: '', lane: 'other', texts: [], gist: '', missing });
      line += missing;
      continue;
    }
    const event = eventOf(line++, Number(entry.ms) || 0, String(entry.channel), entry.text, requests);
    const continues = last?.channel === event.channel && last.title === event.title && event.title?.endsWith('_chunk');
    if (continues && !cited.has(event.line) && !cited.has(last.line)) {
      last.texts.push(entry.text);
      last.gist += event.gist;
    } else events.push(event);
  }
  return events;
}

/**
 * @param {number} line
 * @param {number} ms
 * @param {string} channel
 * @param {string} text
 * @param {Map<string, Event>} requests Those not yet answered.
 * @returns {Event}
 */
function eventOf(line, ms, channel, text, requests) {
  const side = FROM_CLIENT.test(channel) ? 'client' : FROM_AGENT.test(channel) ? 'agent' : undefined;
  /** @type {Event} */
  const event = {
    line,
    ms,
    channel,
    lane: side ?? (channel === 'model' ? 'model' : 'other'),
    texts: [text],
    gist: text,
  };
  const frame = side && parseJson(text);
  if (!frame || typeof frame !== 'object') return event;
  const connection = channel.replace(/\S+$/, '');
  /** @param {string} asker */
  const key = (asker) => JSON.stringify([connection, asker, frame.id]);

  if (typeof frame.method === 'string') {
    const kind = frame.params?.update?.sessionUpdate;
    if ('id' in frame) requests.set(key(event.lane), event);
    const [title, body] = typeof kind === 'string' ? [kind, frame.params.update] : [frame.method, frame.params];
    return Object.assign(event, { title, gist: gistOf(body) });
  }
  if (!('result' in frame || 'error' in frame)) return event;
  const asked = key(side === 'client' ? 'agent' : 'client');
  const request = requests.get(asked);
  requests.delete(asked);
  const tone = 'error' in frame ? 'error' : 'answer';
  const title = `${tone} to ${request?.title ?? `id ${JSON.stringify(frame.id)}`}`;
  return { ...event, title, tone, gist: gistOf(frame.error ?? frame.result), request };
}

/**
 * What a reader wants of a frame at a glance. A target may send any shape.
 * @param {any} body
 * @returns {string}
 */
function gistOf(body) {
  if (!body || typeof body !== 'object') return body === undefined ? '' : inline(body);
  const words = [body.content?.text, body.prompt?.[body.prompt.length - 1]?.text, body.toolCall?.title].find(
    (each) => typeof each === 'string',
  );
  if (words !== undefined) return words;
  const fields = Object.entries(body).filter(
    ([name, value]) => value !== null && !/^(sessionId|sessionUpdate|toolCallId|_meta)$/.test(name),
  );
  return fields.map(([name, value]) => `${name}: ${inline(value)}`).join(', ');
}
