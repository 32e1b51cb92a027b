import type { RequestHandler } from 'msw';
import { type Draft, draftOf, FORMS, readForm, validate } from './forms.ts';
import type { Channel, Guild, Message, User } from './guild.ts';
import { FLAG } from './messages.ts';
import { Refusal } from './refusals.ts';
import type { Route } from './route.ts';

type Params = Record<string, string>;

/** Channels, threads, messages and reactions. */
export function channelRoutes(route: Route, guild: Guild): RequestHandler[] {
  const { messages } = guild;
  const channel = (params: Params, bot: User, need: 'read' | 'write'): Channel => {
    const found = guild.channel(params.channel ?? '');
    if (!guild.canSee(bot, found.id)) throw new Refusal('missingAccess');
    if (need === 'write' && guild.accessTo(found.id) === 'read') throw new Refusal('missingPermissions');
    return found;
  };
  const message = (params: Params, bot: User, need: 'read' | 'write'): Message =>
    messages.get(channel(params, bot, need).id, params.message ?? '');
  const startThread = async (params: Params, request: Request, bot: User): Promise<Channel> => {
    const source = params.message ? message(params, bot, 'write') : undefined;
    const { name, auto_archive_duration: minutes } = (await readForm(request, FORMS.newThread)).body;
    if (source) return messages.startThread(source, bot, name, minutes);
    return guild.addThread(channel(params, bot, 'write'), { owner: bot, name, minutes });
  };
  const ONE = '/channels/:channel/messages/:message';

  return [
    route('post', '/users/:me/channels', async (_params, request, bot) => {
      const user = guild.users.get((await readForm(request, FORMS.directChannel)).body.recipient_id);
      if (!user) throw new Refusal('unknownUser');
      if (user.bot) throw new Refusal('cannotMessageUser');
      return guild.directChannel(user, bot);
    }),
    route('get', '/channels/:channel', (params, _request, bot) => channel(params, bot, 'read')),
    route('patch', '/channels/:channel', async (params, request, bot) => {
      const found = channel(params, bot, 'write');
      if (found.owner_id !== bot.id) throw new Refusal('missingPermissions');
      return guild.editChannel(found, (await readForm(request, FORMS.editChannel)).body);
    }),
    route('post', '/channels/:channel/typing', (params, _request, bot) => void channel(params, bot, 'write')),
    route('post', '/channels/:channel/threads', startThread),
    route('put', '/channels/:channel/thread-members/:me', (params, _request, bot) => void channel(params, bot, 'read')),
    route('get', '/channels/:channel/messages', (params, request, bot) => {
      const { limit, before, after } = validate(FORMS.history, Object.fromEntries(new URL(request.url).searchParams));
      const found = messages
        .history(channel(params, bot, 'read').id)
        .filter(({ id }) => (!before || BigInt(id) < BigInt(before)) && (!after || BigInt(id) > BigInt(after)));
      return (after ? found.slice(0, limit) : found.slice(-limit)).reverse().map((one) => messages.seenBy(bot, one));
    }),
    route('post', '/channels/:channel/messages', async (params, request, bot) =>
      messages.post(channel(params, bot, 'write').id, bot, await publicDraft(request)),
    ),
    route('get', ONE, (params, _request, bot) => messages.seenBy(bot, message(params, bot, 'read'))),
    route('patch', ONE, async (params, request, bot) => {
      const found = message(params, bot, 'read');
      if (found.author !== bot) throw new Refusal('notTheAuthor');
      return messages.seenBy(bot, messages.edit(found, await publicDraft(request)));
    }),
    route('delete', ONE, (params, _request, bot) => {
      const found = message(params, bot, 'read');
      if (found.author !== bot) throw new Refusal('missingPermissions');
      messages.remove(found);
    }),
    route('post', `${ONE}/threads`, startThread),
    ...(['put', 'delete'] as const).map((method) =>
      route(method, `${ONE}/reactions/:emoji/:user`, (params, _request, bot) => {
        if (params.user !== '@me') throw new Refusal('missingPermissions');
        messages.react(message(params, bot, 'write'), bot, params.emoji ?? '', method === 'put');
      }),
    ),
  ];
}

/** Only the answer to an interaction can be ephemeral. */
async function publicDraft(request: Request): Promise<Draft> {
  const { body, files } = await readForm(request, FORMS.message);
  return { ...draftOf(body, files), flags: (body.flags ?? 0) & ~FLAG.ephemeral };
}
