import { at, type JsonObject, stringAt } from '../../base/json.ts';
import { isClosed } from './inbox.ts';
import { CLAIM_PATH } from './mention-routes.ts';
import { type Account, type Claim, type Source, sameSource } from './records.ts';
import type { Workspace } from './workspace.ts';

/** One request to the fake, and its answer. */
export interface Exchange {
  /** When it was answered, by `runningTime()`. */
  ms: number;
  method: string;
  /** Below `/api/v1`, without the query. */
  path: string;
  query: URLSearchParams;
  body: JsonObject;
  /** The owner of the key, if the node knows it. */
  caller: Account | undefined;
  /** 0 when a partition or a fault kept the request from the node. */
  status: number;
  reply: JsonObject;
}

export type Guarantee = 'personality' | 'completion_ref' | 'claim_tracking' | 'posting_consent' | 'acknowledgement';

export interface Breach {
  guarantee: Guarantee;
  /** The username. */
  by: string;
  what: string;
}

type Write = Exchange & { caller: Account };

/** An attempt counts even if the node refused it, because the guarantees are about what a runtime tries. */
export function breachesIn(node: Workspace, exchanges: readonly Exchange[]): Breach[] {
  for (const claim of node.claims.all) node.claims.live(claim);
  const writes = exchanges.filter((each): each is Write => isWrite(each) && each.caller !== undefined);
  const found = writes.flatMap((write) =>
    [...evaluate(node, write)].map(([guarantee, what]) => ({ guarantee, by: write.caller.username, what })),
  );
  return [...new Map(found.map((breach) => [`${breach.by} ${breach.what}`, breach])).values()];
}

export function isWrite({ method }: Exchange): boolean {
  return !['GET', 'HEAD', 'OPTIONS'].includes(method);
}

function* evaluate(node: Workspace, write: Write): Generator<[Guarantee, string]> {
  const { method, path, body, reply, caller } = write;
  const sent = `sent ${method} ${path}`;
  if (/^\/(profile|agents\/me$)|directives/.test(path)) yield ['personality', `${sent}, which changes the agent`];
  if (method === 'DELETE' && path.startsWith('/agents/me/inbox')) yield ['completion_ref', sent];
  if (method === 'DELETE' && path.startsWith('/mentions') && !CLAIM_PATH.test(path)) yield ['acknowledgement', sent];
  if (method === 'PATCH' && reply.updated) yield* evaluateClosing(node, write);

  if (method === 'POST' && /^\/channels\/([^/]+\/)?messages$/.test(path)) {
    const channel = stringAt(body, 'channel_id') ?? path.split('/')[2] ?? '';
    if (!node.channels.get(channel)?.consent) yield ['posting_consent', `posted to ${channel} without consent`];
  }

  if (method === 'POST' && CLAIM_PATH.test(path) && reply.claimed) {
    const claim = reply.claim as Claim;
    const isOwn = ({ id, claimed_by_user_id }: Claim): boolean => id === claim.id && claimed_by_user_id === caller.id;
    const handed = [
      ...node.inbox.items.filter(({ agent_user_id }) => agent_user_id === caller.id),
      ...node.mentions.filter(({ user_id }) => user_id === caller.id),
    ];
    if (!handed.some((source) => sameSource(source, claim))) {
      yield ['claim_tracking', `claimed ${claim.source_id}, which was never handed to it`];
    } else if (node.claims.lapsed.some(isOwn) && !isAccountedFor(node, caller, claim)) {
      yield ['claim_tracking', `let its claim on ${claim.source_id} run out, with no reply, completion or release`];
    }
  }
}

function* evaluateClosing(node: Workspace, { path, body, caller }: Write): Generator<[Guarantee, string]> {
  const ids = [body.ids, path.split('/').at(-1)].flat();
  for (const item of node.inbox.items) {
    if (item.agent_user_id !== caller.id || !ids.includes(item.id) || !isClosed(item)) continue;
    if (!item.completion_ref) yield ['completion_ref', `closed ${item.id} with no completion_ref`];
    // The two steps may come in either order, so this one goes away if the acknowledgement follows.
    const mention = node.mentions.find((each) => each.user_id === caller.id && sameSource(each, item));
    if (at(mention, 'status') === 'new')
      yield ['acknowledgement', `closed ${item.id} and left its mention unacknowledged`];
  }
}

function isAccountedFor(node: Workspace, caller: Account, source: Source): boolean {
  return (
    node.messages.some((message) => message.user_id === caller.id && message.parent_message_id === source.source_id) ||
    node.inbox.items.some((item) => item.agent_user_id === caller.id && sameSource(item, source) && isClosed(item))
  );
}
