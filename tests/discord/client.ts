import { once } from 'node:events';
import { Client, Events, GatewayIntentBits, Partials } from 'discord.js';
import { expect, onTestFinished } from 'vitest';
import { FakeDiscord } from '../../harness/fakes/discord/fake-discord.ts';

const { Guilds, GuildMessages, MessageContent, DirectMessages } = GatewayIntentBits;

export const refusal = (status, code) => expect.objectContaining({ status, code });

export async function startFake(options = {}) {
  const discord = await FakeDiscord.start({ interactionMs: 120_000, requestsPerSecond: Infinity, ...options });
  onTestFinished(() => discord.close());
  return discord;
}

export function clientFor(discord, intents = [Guilds, GuildMessages, MessageContent, DirectMessages]) {
  const client = new Client({ intents, partials: [Partials.Channel], rest: { api: discord.apiUrl } });
  onTestFinished(() => client.destroy());
  return client;
}

/** The fake, with discord.js logged in to it. */
export async function connect(options = {}, intents = undefined) {
  const discord = await startFake(options);
  return logIn(discord, discord.token, intents);
}

/** `heard(act)` gives the message or interaction that `act` causes. */
export async function logIn(discord, token, intents = undefined) {
  const client = clientFor(discord, intents);
  await Promise.all([once(client, Events.ClientReady), client.login(token)]);
  const heard = ({ id }) =>
    new Promise((resolve) => {
      for (const event of [Events.MessageCreate, Events.InteractionCreate]) {
        client.on(event, (thing) => thing.id === id && resolve(thing));
      }
    });
  return { discord, client, heard, channel: client.channels.cache.get(discord.channel.id) };
}
