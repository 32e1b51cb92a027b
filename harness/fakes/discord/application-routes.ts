import type { RequestHandler } from 'msw';
import type { CommandScope } from './commands.ts';
import { type Draft, draftOf, FORMS, readForm } from './forms.ts';
import type { Guild, Message, User } from './guild.ts';
import type { Interaction, Interactions } from './interactions.ts';
import { gatewayUrl, guildPayload, memberOf } from './payloads.ts';
import { Refusal } from './refusals.ts';
import type { OpenResolve, Route } from './route.ts';

type Params = Record<string, string>;

/** The flag of a small application that has the Message Content intent turned on. */
const MESSAGE_CONTENT_LIMITED = 1 << 19;

/** Where to connect, who the bot is and what it may do, its commands, and its answers to interactions. */
export function applicationRoutes(
  route: Route,
  guild: Guild,
  interactions: Interactions,
  messageContent: boolean,
): RequestHandler[] {
  const { commands } = guild;
  const scope = (params: Params, bot: User): CommandScope => {
    if (params.application !== bot.id) throw new Refusal('missingAccess');
    if (params.guild && params.guild !== guild.id) throw new Refusal('unknownGuild');
    return params.guild ? 'guild' : 'global';
  };
  const followedUp = (interaction: Interaction, id: string | undefined): Message => {
    const message = id === '@original' ? (interaction.message ?? interaction.source) : guild.messages.find(id ?? '');
    if (message?.author !== interaction.bot) throw new Refusal('unknownMessage');
    return message;
  };
  /** The user only ever sees that the application did not respond, so the reason is kept on the interaction. */
  const noting =
    (resolve: OpenResolve): OpenResolve =>
    async (params, request) => {
      try {
        return await resolve(params, request);
      } catch (error) {
        if (error instanceof Refusal) interactions.find(params.token ?? '')?.refusals.push(error.message);
        throw error;
      }
    };
  const webhook = (params: Params): Interaction => interactions.webhook(params.token ?? '');
  const WEBHOOK = '/webhooks/:application/:token';

  return [
    route('get', '/gateway', () => ({ url: gatewayUrl(guild) })),
    route('get', '/gateway/bot', () => ({
      url: gatewayUrl(guild),
      shards: 1,
      session_start_limit: { total: 1000, remaining: 1000, reset_after: 86_400_000, max_concurrency: 1 },
    })),
    route('get', '/users/:user', ({ user = '' }, _request, bot) => {
      const found = user === '@me' ? bot : guild.users.get(user);
      if (!found) throw new Refusal('unknownUser');
      return found;
    }),
    route('get', '/guilds/:guild', (params, _request, bot) => {
      if (params.guild !== guild.id) throw new Refusal('unknownGuild');
      return guildPayload(guild, bot);
    }),
    route('get', '/guilds/:guild/members/:user', (params) => {
      if (params.guild !== guild.id) throw new Refusal('unknownGuild');
      const found = guild.users.get(params.user ?? '');
      if (!found) throw new Refusal('unknownUser');
      return memberOf(guild, found);
    }),
    ...['/applications/:me', '/oauth2/applications/:me'].map((path) =>
      route('get', path, (_params, _request, bot) => {
        const { id, username: name } = bot;
        const flags = messageContent ? MESSAGE_CONTENT_LIMITED : 0;
        const settings = { bot_public: false, bot_require_code_grant: false, verify_key: '0'.repeat(64), flags };
        return { id, name, icon: null, description: '', team: null, owner: [...guild.users.values()][1], ...settings };
      }),
    ),
    ...['/applications/:application/commands', '/applications/:application/guilds/:guild/commands'].flatMap((path) => [
      route('get', path, (params, _request, bot) => commands.of(bot, scope(params, bot))),
      route('put', path, async (params, request, bot) =>
        commands.replace(bot, scope(params, bot), (await readForm(request, FORMS.commands)).body),
      ),
      route('post', path, async (params, request, bot) => {
        const { body } = await readForm(request, FORMS.command);
        const others = commands.of(bot, scope(params, bot)).filter(({ name }) => name !== body.name);
        return commands.replace(bot, scope(params, bot), [...others, body]).at(-1);
      }),
      route('delete', `${path}/:command`, (params, _request, bot) => {
        const before = commands.of(bot, scope(params, bot));
        const others = before.filter(({ id }) => id !== params.command);
        if (others.length === before.length) throw new Refusal('unknownCommand');
        commands.replace(bot, scope(params, bot), others);
      }),
    ]),
    route(
      'post',
      '/interactions/:id/:token/callback',
      noting(async ({ id, token = '' }, request) => {
        const interaction = interactions.find(token);
        if (!interaction || interaction.id !== id) throw new Refusal('unknownInteraction');
        const { body, files } = await readForm(request, FORMS.callback);
        interactions.answer(interaction, body.type, draftOf(body.data ?? {}, files));
        if (!/^(true|1)$/i.test(new URL(request.url).searchParams.get('with_response') ?? '')) return undefined;
        const { message, source } = interaction;
        return {
          interaction: { id, type: source ? 3 : 2, response_message_id: message?.id },
          resource: { type: body.type, message },
        };
      }),
    ),
    route(
      'post',
      WEBHOOK,
      noting(async (params, request) => interactions.followUp(webhook(params), await readDraft(request))),
    ),
    route('get', `${WEBHOOK}/messages/:message`, (params) => followedUp(webhook(params), params.message)),
    route(
      'patch',
      `${WEBHOOK}/messages/:message`,
      noting(async (params, request) =>
        params.message === '@original'
          ? interactions.editOriginal(webhook(params), await readDraft(request))
          : interactions.edit(followedUp(webhook(params), params.message), await readDraft(request)),
      ),
    ),
    route('delete', `${WEBHOOK}/messages/:message`, (params) =>
      guild.messages.remove(followedUp(webhook(params), params.message)),
    ),
  ];
}

async function readDraft(request: Request): Promise<Draft> {
  const { body, files } = await readForm(request, FORMS.message);
  return draftOf(body, files);
}
