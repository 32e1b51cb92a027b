import type { RequestHandler } from 'msw';
import { type Draft, draftOf, FORMS, readForm, validate } from './forms.ts';
import { type Channel, EPHEMERAL, type Guild, type Message } from './guild.ts';
import { Refusal } from './refusals.ts';
import type { Route } from './route.ts';

type Params = Record<string, string>;

/** Channels, threads, messages and reactions. */
export function channelRoutes(route: Route, guild: Guild): RequestHandler[] {
  const channel = (params: Params, need: 'read' | 'write'): Channel => {
    const found = guild.channel(params.channel ?? '');
    const access = guild.accessTo(found.id);
    if (access === 'none') throw new Refusal('missingAccess');
    if (need === 'write' && access === 'read') throw new Refusal('missingPermissions');
    return found;
  };
  const message = (params: Params, need: 'read' | 'write'): Message =>
    guild.message(channel(params, need).id, params.message ?? '');
  const startThread = async (params: Params, request: Request): Promise<Channel> => {
    const source = params.message ? message(params, 'write') : undefined;
    const { body } = await readForm(request, FORMS.newThread);
    return guild.startThread(channel(params, 'write'), source, body.name, body.auto_archive_duration ?? 4320);
  };
  const ONE = '/channels/:channel/messages/:message';

  return [
    route('get', '/channels/:channel', (params) => channel(params, 'read')),
    route('patch', '/channels/:channel', async (params, request) => {
      const found = channel(params, 'write');
      if (found.owner_id !== guild.bot.id) throw new Refusal('missingPermissions');
      return guild.editChannel(found, (await readForm(request, FORMS.editChannel)).body);
    }),
    route('post', '/channels/:channel/typing', (params) => void channel(params, 'write')),
    route('post', '/channels/:channel/threads', startThread),
    route('put', '/channels/:channel/thread-members/:me', (params) => void channel(params, 'read')),
    route('get', '/channels/:channel/messages', (params, request) => {
      const { limit, before, after } = validate(FORMS.history, Object.fromEntries(new URL(request.url).searchParams));
      const found = guild
        .history(channel(params, 'read').id)
        .filter(({ id }) => (!before || BigInt(id) < BigInt(before)) && (!after || BigInt(id) > BigInt(after)));
      return (after ? found.slice(0, limit) : found.slice(-limit)).reverse();
    }),
    route('post', '/channels/:channel/messages', async (params, request) =>
      guild.post(channel(params, 'write').id, guild.bot, await publicDraft(request)),
    ),
    route('get', ONE, (params) => message(params, 'read')),
    route('patch', ONE, async (params, request) => {
      const found = message(params, 'read');
      if (found.author !== guild.bot) throw new Refusal('notTheAuthor');
      return guild.edit(found, await publicDraft(request));
    }),
    route('delete', ONE, (params) => {
      const found = message(params, 'read');
      if (found.author !== guild.bot) throw new Refusal('missingPermissions');
      guild.remove(found);
    }),
    route('post', `${ONE}/threads`, startThread),
    ...(['put', 'delete'] as const).map((method) =>
      route(method, `${ONE}/reactions/:emoji/:user`, (params) => {
        if (params.user !== '@me') throw new Refusal('missingPermissions');
        guild.react(message(params, 'write'), params.emoji ?? '', method === 'put');
      }),
    ),
  ];
}

/** Only the answer to an interaction can be ephemeral. */
async function publicDraft(request: Request): Promise<Draft> {
  const { body, files } = await readForm(request, FORMS.message);
  return { ...draftOf(body, files), flags: (body.flags ?? 0) & ~EPHEMERAL };
}
