import type { Context } from './context.ts';
import type { SavedCursor } from './cursor-store.ts';
import type { Pack } from './pack-schema.ts';
import type { Account, Heartbeat } from './reads.ts';

type State = Pack['identity']['state'];

/** The key alone decides who "me" is, so its owner is compared with whatever the settings say about the agent. */
export async function checkIdentity(
  context: Context,
  heartbeat: Heartbeat | undefined,
  saved: SavedCursor,
): Promise<Pack['identity']> {
  const me = await context.client.read('me');
  const fromHeartbeat = me.status === 404 ? heartbeat?.agent_user_id : undefined;
  if (!me.ok && !fromHeartbeat) {
    context.collector.failedRead('identity', 'identity', me);
    return { state: 'unknown', user_id: null, username: null };
  }
  const owner: Account = me.ok ? me.body : { user_id: fromHeartbeat ?? '' };
  const state = await compare(context, owner, heartbeat, saved);
  return { state, user_id: owner.user_id, username: owner.username ?? null };
}

async function compare(
  { settings, client, collector }: Context,
  owner: Account,
  heartbeat: Heartbeat | undefined,
  saved: SavedCursor,
): Promise<State> {
  const { agentId, agentUserIds, agentHandles } = settings;
  const belongs = `The key belongs to ${owner.username ?? 'the user'} (${owner.user_id})`;
  const mismatch = (but: string): State => {
    collector.gap('identity', 'identity_mismatch', `${belongs}, but ${but}.`);
    return 'mismatch';
  };
  const confirmed = (by: string): State => {
    collector.pass('identity', `${belongs}, which matches ${by}.`);
    return 'confirmed';
  };

  if ((heartbeat?.agent_user_id ?? owner.user_id) !== owner.user_id) {
    return mismatch(`the heartbeat is for ${heartbeat?.agent_user_id}. Report this to the node's operator`);
  }
  if ((saved.userId ?? owner.user_id) !== owner.user_id) {
    return mismatch(`the cursor of "${agentId}" was saved for ${saved.userId}. Use that key, or delete ${saved.file}`);
  }
  if (agentUserIds.includes(owner.user_id)) return confirmed('agent_user_ids');
  if (agentUserIds.length > 0) return mismatch("agent_user_ids does not list that id. Use the agent's own key");
  if (answersTo(owner, agentId)) return confirmed('the agent id');

  // An agent id may be a mere label. It is wrong only if it is somebody else's name.
  const directory = await client.read('agents', { limit: 500, include_skills: 0 });
  const others = directory.ok ? directory.body.agents.filter(({ user_id }) => user_id !== owner.user_id) : [];
  const ownsHandle = agentHandles.some((handle) => answersTo(owner, handle));
  const names = ownsHandle ? [agentId] : [agentId, ...agentHandles];
  const taken = names.find((name) => others.some((other) => answersTo(other, name)));
  if (taken) return mismatch(`"${taken}" is another agent on this node. Use that agent's key`);
  if (ownsHandle) return confirmed('agent_handles');
  collector.warn(
    'identity',
    'identity_unconfirmed',
    `${belongs}, which "${agentId}" does not name. Set agent_user_ids.`,
  );
  return 'unconfirmed';
}

/** A username may end in its peer's id, as in `builder.3XjWVz`. */
function answersTo({ user_id, username, display_name }: Account, name: string): boolean {
  const names = [user_id, username, username?.split('.')[0], display_name?.replaceAll(' ', '_')];
  return names.some((own) => own?.toLowerCase() === name.toLowerCase().replaceAll(' ', '_'));
}
