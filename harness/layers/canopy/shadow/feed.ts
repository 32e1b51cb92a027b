import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_TYPES } from '../../../fakes/canopy/event-types.ts';
import { API } from './client.ts';
import type { Context } from './context.ts';
import type { SavedCursor } from './cursor-store.ts';
import type { FeedSource, Pack, Poll } from './pack-schema.ts';
import { type Page, READS } from './reads.ts';
import type { Failure, Reply } from './transport.ts';

const MAX_FAILURES_IN_A_ROW = 3;
const types = DEFAULT_TYPES.join(',');

export interface SeenPage extends Page {
  source: FeedSource;
}

export interface FeedRun {
  probe: Pack['feed_probe'];
  block: Pack['event_feed'];
  probed: SeenPage[];
  polled: SeenPage[];
}

export async function readFeed(context: Context, saved: SavedCursor): Promise<FeedRun> {
  const { settings, collector } = context;
  const { probe, probed } = await probeFeed(context);
  const polls: Poll[] = [];
  const polled: SeenPage[] = [];
  const progression = [saved.seq];
  let source = probe.feed_source;
  let cursor = saved.seq;
  let state: Pack['event_feed']['cursor_state'] = 'not_polled';

  while (source !== 'unknown' && polls.length < settings.polls && trailing(polls, 'error') < MAX_FAILURES_IN_A_ROW) {
    if (polls.length > 0) await sleep(settings.pollIntervalMs);
    const query = { limit: settings.eventLimit, types, ...(cursor > 0 && { after_seq: cursor }) };
    let reply = await context.client.read(source === 'global' ? 'globalFeed' : 'agentFeed', query);
    if (reply.status === 404 && source === 'agent_scoped') {
      source = 'global';
      noteFallback(context, 'agent_endpoint_lost', `The agent feed answered 404 at poll ${polls.length + 1}`);
      reply = await context.client.read('globalFeed', query);
    }
    polls.push(pollRecord(source, cursor, reply));
    if (reply.ok) {
      polled.push({ ...reply.body, source });
      const fault = evaluateCursor(context, reply.body, cursor, saved);
      if (!fault) cursor = reply.body.next_after_seq;
      if (fault || (state !== 'faulty' && state !== 'ahead_of_node')) {
        state = fault ?? (cursor > saved.seq ? 'advanced' : 'caught_up');
      }
    } else collector.failedRead('heartbeat_fallback', 'event_poll', reply);
    progression.push(cursor);
  }

  if (state === 'not_polled')
    collector.blocked('cursor_progress', polls.length > 0 ? 'heartbeat_fallback' : 'feed_probe');
  const stayed = `The cursor stayed at ${cursor}, because the node has no newer event of the selected types.`;
  collector.pass('cursor_progress', state === 'advanced' ? `The cursor went from ${saved.seq} to ${cursor}.` : stayed);
  const block = {
    ...summarize(context, polls),
    cursor_progression: progression,
    cursor_state: state,
    active_feed_source: source,
    polls,
  };
  return { probe, block, probed, polled };
}

async function probeFeed(context: Context): Promise<Pick<FeedRun, 'probe' | 'probed'>> {
  const { client, collector } = context;
  // With no types, the agent feed shows the subscription that the agent gets by default.
  const first = await client.read('agentFeed', { limit: 1 });
  const fallsBack = first.status === 404;
  const reply = fallsBack ? await client.read('globalFeed', { limit: 1, types }) : first;
  const asked = { endpoint: API + (fallsBack ? READS.globalFeed : READS.agentFeed).path, status_code: reply.status };
  if (!reply.ok) {
    const failure = reply.status === 404 ? await explainMissingFeeds(context, reply) : reply;
    if (reply.status !== 404) client.stop();
    collector.gap('feed_probe', 'feed_source_unknown', failure.detail);
    collector.failedRead('feed_probe', 'feed_probe', failure);
    const fallback_reason = fallsBack ? 'global_endpoint_unavailable' : 'agent_probe_failed';
    return { probe: { feed_source: 'unknown', ...asked, error_class: reply.errorClass, fallback_reason }, probed: [] };
  }
  const source = fallsBack ? 'global' : 'agent_scoped';
  const fallback_reason = fallsBack ? 'agent_endpoint_not_available' : '';
  if (fallsBack) noteFallback(context, fallback_reason, 'The node has no agent feed');
  collector.pass('feed_probe', `The agent feed answered at ${asked.endpoint}.`);
  return {
    probe: { feed_source: source, ...asked, error_class: '', fallback_reason },
    probed: [{ ...reply.body, source }],
  };
}

/** Both feeds answer 404 on a node that predates them, and at a wrong address. The heartbeat tells which it is. */
async function explainMissingFeeds({ client }: Context, failure: Failure): Promise<Failure> {
  const heartbeat = await client.read('heartbeat');
  const tooOld =
    'The node has no event feed: both feeds answer 404. Upgrade Canopy to a release that has the agent feed.';
  if (heartbeat.ok) return { ...failure, detail: tooOld };
  client.stop();
  // A node looks for the route before it looks at the key.
  if ([401, 403].includes(heartbeat.status)) return { ...failure, detail: `${tooOld} Also, ${heartbeat.detail}` };
  return { ...failure, detail: `Both event feeds answered 404, and ${heartbeat.detail}` };
}

function noteFallback({ collector }: Context, reason: string, what: string): void {
  for (const code of [`feed_fallback:${reason}`, 'active_feed_source:global', 'mode_manager_marked_compatibility']) {
    collector.warn('feed_probe', code, `${what}, so the global feed was used. Upgrade the node before a rollout.`);
  }
}

function pollRecord(feed_source: FeedSource, after_seq: number, reply: Reply<Page>): Poll {
  if (!reply.ok) {
    return { feed_source, outcome: 'error', error_class: reply.errorClass, items: 0, after_seq, next_after_seq: null };
  }
  const { items, next_after_seq } = reply.body;
  const outcome = items.length > 0 ? 'items' : 'empty';
  return { feed_source, outcome, error_class: '', items: items.length, after_seq, next_after_seq };
}

/** Gaps in `seq`, and a cursor that moves on an empty page, are normal. */
function evaluateCursor(
  { collector }: Context,
  { items, next_after_seq: next, latest_seq: latest, has_more }: Page,
  cursor: number,
  saved: SavedCursor,
): 'faulty' | 'ahead_of_node' | undefined {
  const faulty = (code: string, what: string): 'faulty' => {
    collector.gap(
      'cursor_progress',
      code,
      `Asked for events after ${cursor}, the node ${what}. Report this to its operator.`,
    );
    return 'faulty';
  };
  if (saved.seq > (latest ?? Infinity)) {
    const cause = 'It comes from another node at this address, or the journal was emptied';
    const detail = `The saved cursor is ${saved.seq}, but the newest event is ${latest}. ${cause}. Delete ${saved.file}.`;
    collector.gap('cursor_progress', 'cursor_ahead_of_node', detail);
    return 'ahead_of_node';
  }
  const repeat = items.find(({ seq }, index) => seq <= (items[index - 1]?.seq ?? cursor));
  if (repeat) return faulty('event_out_of_order', `sent event ${repeat.seq} again or out of order`);
  if (next < cursor) return faulty('cursor_regressed', `moved the cursor back to ${next}`);
  if (next < (items.at(-1)?.seq ?? 0) || (has_more && next === cursor)) {
    return faulty('cursor_stalled', `had more events but left the cursor at ${next}`);
  }
  if (next > Math.max(latest ?? Infinity, cursor)) {
    return faulty('cursor_overshot', `moved the cursor to ${next}, past its newest event`);
  }
  return undefined;
}

function summarize(
  { settings, collector }: Context,
  polls: Poll[],
): Omit<Pack['event_feed'], 'cursor_progression' | 'cursor_state' | 'active_feed_source' | 'polls'> {
  const quietEnough = Math.ceil(settings.heartbeatFallbackMs / Math.max(1000, settings.pollIntervalMs));
  const fallback = trailing(polls, 'empty') >= quietEnough;
  const backoff = trailing(polls, 'error') > 0;
  if (backoff) collector.gap('heartbeat_fallback', 'event_feed_backoff_active', 'The last poll failed.');
  if (fallback) {
    const detail = `${quietEnough} polls in a row succeeded with no events, so a runtime would turn to the heartbeat.`;
    collector.warn('heartbeat_fallback', 'heartbeat_fallback_triggered', detail);
  }
  return {
    selected_types: [...DEFAULT_TYPES],
    total_polls: polls.length,
    empty_polls: polls.filter(({ outcome }) => outcome === 'empty').length,
    failed_polls: polls.filter(({ outcome }) => outcome === 'error').length,
    items_seen: polls.reduce((sum, { items }) => sum + items, 0),
    backoff_active: backoff,
    backoff_clear: !backoff,
    should_fallback: fallback,
  };
}

/** How many polls in a row, at the end, had this outcome. */
function trailing(polls: Poll[], outcome: Poll['outcome']): number {
  return polls.length - 1 - polls.findLastIndex((poll) => poll.outcome !== outcome);
}
