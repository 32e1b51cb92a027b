// One transcript: a strip of who spoke when, and under it the events, folded around those that a check cites.

import { button, counted, duration, el, fold, prose } from './dom.mjs';
import { textView } from './json-view.mjs';
import { screenView } from './sections.mjs';

/** @import { Event } from './events.mjs' */

const LANES = { client: 'Client', agent: 'Agent', model: 'Model', other: 'Other' };
const STRIP_STEPS = 400;
/** Events shown on each side of a cited one, and from the start when none is cited. */
const [EVENTS_AROUND, EVENTS_AT_FIRST] = [2, 200];
const GIST_LENGTH = 240;

/**
 * @param {Event[]} events
 * @param {Set<number>} cited
 */
export function timelineView(events, cited) {
  const anchors = events.flatMap((event, index) => (cited.has(event.line) ? index : []));
  const related = relatedEvents(events, cited);
  /** @param {number} index */
  const isNear = (index) =>
    anchors.length ? anchors.some((anchor) => Math.abs(anchor - index) <= EVENTS_AROUND) : index < EVENTS_AT_FIRST;
  const list = el('ol.events');
  /** @type {Event[]} */
  let hidden = [];
  for (const [index, event] of events.entries()) {
    if (!isNear(index) && !related.has(event)) hidden.push(event);
    else {
      list.append(...foldedEvents(hidden, cited), eventView(event, cited));
      hidden = [];
    }
  }
  list.append(...foldedEvents(hidden, cited));
  return el(
    'div.timeline',
    stripView(
      events.filter(({ missing }) => !missing),
      cited,
    ),
    list,
  );
}

/**
 * What a cited frame cannot be understood without: the other half of its exchange, and any cancel in between.
 * @param {Event[]} events
 * @param {Set<number>} cited
 */
function relatedEvents(events, cited) {
  const cancels = events.filter(({ title }) => title === 'session/cancel');
  return new Set(
    events.flatMap((answer) => {
      const { request } = answer;
      if (!request || !(cited.has(answer.line) || cited.has(request.line))) return [];
      return [request, answer, ...cancels.filter(({ line }) => line > request.line && line < answer.line)];
    }),
  );
}

/**
 * @param {Event[]} events
 * @param {Set<number>} cited
 */
function foldedEvents(events, cited) {
  if (events.length <= 2) return events.map((event) => eventView(event, cited));
  const item = el(
    'li.more',
    button('button', `Show ${counted(events.length, 'more event')}`, () => {
      const items = events.map((event) => eventView(event, cited));
      item.replaceWith(...items);
      items
        .map((each) => each.querySelector('summary'))
        .find(Boolean)
        ?.focus({ preventScroll: true });
    }),
  );
  return [item];
}

/**
 * @param {Event} event
 * @param {Set<number>} cited
 */
function eventView(event, cited) {
  const { line, ms, channel, lane, texts, title, gist, tone, request, missing } = event;
  if (missing)
    return el('li.more', `${counted(missing, 'entry', 'entries')} left out of this page. The file has them.`);
  const remarks = [texts.length > 1 && `× ${texts.length}`, request && `after ${duration(ms - request.ms)}`];
  const brief = gist.length > GIST_LENGTH ? `${gist.slice(0, GIST_LENGTH)}…` : gist;
  const summary = [
    el('time', `${(ms / 1000).toFixed(3)} s`),
    el('span.who', { client: 'Client →', agent: '← Agent', model: 'Model', other: channel }[lane]),
    el(
      'span.what',
      title && el(tone ? `b.${tone}` : 'b', title),
      remarks.map((remark) => remark && el('small', remark)),
      el('span', title ? brief : prose(brief)),
    ),
    cited.has(line) && el('mark', 'evidence'),
  ];
  const content = () => [
    el('p.note', `Line ${line}, ${channel}`),
    texts.map((text) => (channel === 'screen' ? screenView(text) : textView(text))),
  ];
  return el(`li.${lane}${cited.has(line) ? '.cited' : ''}`, fold('details', el('span.event', summary), content));
}

/**
 * @param {Event[]} events
 * @param {Set<number>} cited
 */
function stripView(events, cited) {
  const end = Math.max(events.at(-1)?.ms ?? 0, 1);
  const lanes = Object.entries(LANES).map(([lane, name]) => {
    /** @type {Map<number, boolean>} */
    const steps = new Map();
    for (const { ms, line } of events.filter((event) => event.lane === lane)) {
      const step = Math.round(Math.min(ms / end, 1) * STRIP_STEPS);
      steps.set(step, steps.get(step) || cited.has(line));
    }
    const ticks = [...steps].map(([step, isCited]) => {
      const tick = el(isCited ? 'i.cited' : 'i');
      tick.style.left = `${(100 * step) / STRIP_STEPS}%`;
      return tick;
    });
    return ticks.length > 0 && [el('span', name), el(`div.${lane}`, ticks)];
  });
  const strip = el('div.strip', lanes, el('span'), el('p', el('span', '0'), el('span', duration(end))));
  strip.ariaHidden = 'true';
  return strip;
}
