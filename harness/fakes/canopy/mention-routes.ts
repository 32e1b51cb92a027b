import { type JsonObject, stringAt } from '../../base/json.ts';
import type { Source } from './records.ts';
import { type Answer, type Call, integer, isOn, limitOf, ok, type Route, refuse } from './route.ts';

export const CLAIM_PATH = /^(?:\/mentions)?\/claim$/;

/** It is rounded down to a second, so the mention whose time was given comes again. An unreadable one is no filter. */
function sinceMs(query: URLSearchParams): number {
  const since = query.get('since') ?? '';
  return /^\d+$/.test(since) ? Number(since) * 1000 : Math.floor(Date.parse(since) / 1000) * 1000 || 0;
}

function list({ node, caller, query }: Call): Answer {
  const mentions = node.mentions
    .filter((mention) => mention.user_id === caller.id && Date.parse(mention.created_at) >= sinceMs(query))
    .filter(({ status }) => status === 'new' || isOn(query, 'include_acknowledged'))
    .reverse()
    .slice(0, limitOf(query, 200))
    .map((mention) => {
      const claim = node.claims.unreleased(mention);
      return { ...mention, claim: claim && { ...claim, claimed_by_me: claim.claimed_by_user_id === caller.id } };
    });
  return ok({ mentions, count: mentions.length });
}

function acknowledge({ node, caller, body }: Call): Answer {
  const ids = body.mention_ids ?? [];
  if (!Array.isArray(ids)) return refuse(400, 'mention_ids must be a list');
  const own = node.mentions.filter(({ id, user_id }) => user_id === caller.id && ids.includes(id));
  for (const mention of own) node.acknowledge(caller, mention);
  return ok({ acknowledged: own.length });
}

function isAdmin({ caller }: Call): boolean {
  return caller.permissions.includes('manage_keys');
}

/** The source that a request names: by a mention, by an inbox item, or directly. */
function locate(call: Call, input: JsonObject): Source | Answer {
  const { node, caller } = call;
  const field = (name: string): string => stringAt(input, name)?.trim() ?? '';
  let source: Source = { source_type: field('source_type'), source_id: field('source_id'), channel_id: null };
  if (field('mention_id')) {
    const mention = node.mentions.find(({ id }) => id === field('mention_id'));
    if (!mention) return refuse(404, 'Mention not found');
    if (mention.user_id !== caller.id) return refuse(403, 'Mention does not belong to this user');
    source = mention;
  }
  if (field('inbox_id')) {
    const item = node.inbox.items.find(({ id }) => id === field('inbox_id'));
    if (!item) return refuse(404, 'Inbox item not found');
    if (item.agent_user_id !== caller.id && !isAdmin(call)) {
      return refuse(403, 'Inbox item does not belong to this user');
    }
    const clash = (['source_type', 'source_id'] as const).find((key) => source[key] && source[key] !== item[key]);
    if (clash) return refuse(400, `${clash} does not match inbox item`);
    source = item;
  }
  return source.source_type && source.source_id ? source : refuse(400, 'source_type and source_id are required');
}

function claimRoute(method: string, act: (call: Call, source: Source) => Answer): Route {
  const answer = (call: Call): Answer => {
    const input = method === 'GET' ? Object.fromEntries(call.query) : call.body;
    const source = locate(call, input);
    if (!('source_id' in source)) return source;
    const done = act(call, source);
    const { source_type, source_id } = source;
    return { ...done, body: { inbox_id: input.inbox_id || null, source_type, source_id, ...done.body } };
  };
  return { method, path: CLAIM_PATH, answer };
}

function claim(call: Call, source: Source): Answer {
  const { node, caller, body } = call;
  const named = Object.entries(body).filter(([key, value]) => /^(mention|inbox)_id$/.test(key) && value);
  const result = node.claims.claim(source, caller, {
    ttlSeconds: integer(body.ttl_seconds),
    takeover: Boolean(body.takeover) && isAdmin(call),
    metadata: named.length > 0 ? Object.fromEntries(named) : null,
  });
  if (result.claimed) return ok(result);
  const seconds = Math.floor((Date.parse(result.claim.expires_at) - node.clock.now()) / 1000);
  return {
    status: 409,
    body: { ...result, action_hint: 'retry_after_ttl', retry_after_seconds: seconds },
    headers: { 'retry-after': String(seconds) },
  };
}

function release(call: Call, source: Source): Answer {
  const force = Boolean(call.body.force) && isAdmin(call);
  const result = call.node.claims.release(source, call.caller, 'released_by_api', force);
  return result.released ? ok(result) : { status: result.reason === 'not_owner' ? 409 : 404, body: result };
}

export const mentionRoutes: Route[] = [
  { method: 'GET', path: /^\/mentions$/, answer: list },
  { method: 'POST', path: /^(?:\/mentions)?\/ack(?:nowledge)?$/, demandsJson: true, answer: acknowledge },
  claimRoute('GET', ({ node }, source) => {
    const live = node.claims.live(source);
    return ok({ claim: live, claimed: live !== null });
  }),
  claimRoute('POST', claim),
  claimRoute('DELETE', release),
];
