import type { Context } from './context.ts';
import type { Pack } from './pack-schema.ts';
import type { ChannelMessage } from './reads.ts';

const MESSAGES_PER_CHANNEL = 5;
const MAX_SAMPLES = 5;
const PREVIEW = 160;
/** Unlike CanopyKit's, it leaves out the full stop in `@bot.` and does not match in `me@bot`. */
const HANDLE = /(?<![\w.-])@([\w.-]*\w)/g;
const FIELD = /^[ \t]*(owner|to|next|assignee|reviewer|members)[ \t]*:(.*)$/gim;

export interface Rules {
  channels: string[];
  handles: string[];
  ownIds: string[];
  requireDirectAddress: boolean;
}

export interface Routing {
  block: Pack['channel_routing'];
  /** Watched channels that the node served, and those that it refused to this key. */
  readable: string[];
  refused: string[];
}

export function route(message: ChannelMessage, rules: Rules): { reason: string; routing_reasons: string[] } {
  const ignored = (reason: string): ReturnType<typeof route> => ({ reason, routing_reasons: [] });
  const handles = rules.handles.map((handle) => handle.toLowerCase());
  const addresses = (text: string): boolean =>
    [...text.matchAll(HANDLE)].some(([, handle = '']) => handles.includes(handle.toLowerCase()));
  const content = message.content ?? '';

  if (!rules.channels.includes(message.channel_id ?? '')) return ignored('channel_not_watched');
  if (rules.ownIds.includes(message.user_id ?? '')) return ignored('self_authored');
  if (addresses(content)) {
    const lines = [...content.matchAll(FIELD)].filter(([, , value = '']) => addresses(value));
    const fields = new Set(lines.map(([, field = '']) => `structured:${field.toLowerCase()}`));
    return { reason: 'actionable', routing_reasons: ['direct_mention', ...fields] };
  }
  if (rules.requireDirectAddress) return ignored('not_addressed');
  return { reason: 'actionable', routing_reasons: ['watch_channel_broadcast'] };
}

export async function checkRouting(context: Context, ownerId: string | null): Promise<Routing> {
  const { settings, client, collector, redactor } = context;
  const { watchedChannelIds: channels, agentHandles: handles, requireDirectAddress } = settings;
  const found: Routing = { block: undefined, readable: [], refused: [] };
  if (channels.length === 0) {
    collector.notApplicable('channel_routing', 'No watched_channel_ids are configured.');
    return found;
  }
  if (handles.length === 0) {
    const detail = 'Routing was not checked, because watched_channel_ids is set and agent_handles is not. Set both.';
    collector.warn('channel_routing', 'channel_routing_skipped:no_agent_handles', detail);
    return found;
  }

  const ownIds = [...settings.agentUserIds, ...(ownerId ? [ownerId] : [])];
  const rules = { channels, handles, ownIds, requireDirectAddress };
  const routed: NonNullable<Routing['block']>['samples'] = [];
  for (const channel_id of channels) {
    const reply = await client.read('channel', { limit: MESSAGES_PER_CHANNEL }, channel_id);
    if (!reply.ok) {
      collector.failedRead('channel_routing', `channel:${channel_id}:read`, reply);
      if (reply.status === 403 || reply.status === 404) found.refused.push(channel_id);
      continue;
    }
    found.readable.push(channel_id);
    for (const message of reply.body.messages) {
      const outcome = route({ ...message, channel_id: message.channel_id ?? channel_id }, rules);
      // Redacted before it is cut, or the start of a key would be left.
      const content_preview = redactor
        .text(message.content ?? '')
        .slice(0, PREVIEW)
        .toWellFormed();
      const actionable = outcome.reason === 'actionable';
      routed.push({ channel_id, message_id: message.id, actionable, ...outcome, content_preview });
    }
  }

  const counts: Record<string, number> = {};
  for (const { reason } of routed) counts[reason] = (counts[reason] ?? 0) + 1;
  if (routed.length === 0 && found.readable.length > 0) {
    const detail = 'The watched channels have no messages, so routing had nothing to judge.';
    collector.warn('channel_routing', 'channel_routing_enabled_but_no_messages_evaluated', detail);
  }
  const tally = Object.entries(counts).map(([reason, count]) => `${count} ${reason}`);
  collector.pass('channel_routing', `Recent messages were told apart: ${tally.join(', ')}.`);
  found.block = {
    enabled: true,
    watched_channel_ids: channels,
    agent_handles: handles,
    require_direct_address: requireDirectAddress,
    evaluated_messages: routed.length,
    actionable_count: counts.actionable ?? 0,
    non_actionable_count: routed.length - (counts.actionable ?? 0),
    reason_counts: counts,
    samples: routed.slice(0, MAX_SAMPLES),
  };
  return found;
}
