// Two gateways on one token both answer every message, and Discord does not say who else is connected.

import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { HarnessError } from '../../../base/errors.ts';
import { MAX_SOCKET_PATH_BYTES, shortTemporaryFolder } from '../../../base/temporary-folder.ts';
import type { Message } from '../../../fakes/discord/fake-discord.ts';
import type { BotApi } from './bot-api.ts';

const NOTICE = 'agent-canary is using this bot.';
const RENEW_MS = 20_000;
/** A notice that has not been renewed for this long was left by a run that died. */
const STALE_MS = 60_000;

type Release = () => Promise<void>;

function taken(where: string): HarnessError {
  return new HarnessError(`Another canary is using this bot token (${where}). Wait for it to end, or use another bot.`);
}

/** Keeps out canaries on this machine. The claim is a listening socket, so it ends with its process. */
export async function claimHere(token: string, busy = (): Error => taken('on this machine')): Promise<Release> {
  const name = `agent-canary-${createHash('sha256').update(token).digest('hex').slice(0, 16)}.sock`;
  const path = join(shortTemporaryFolder(MAX_SOCKET_PATH_BYTES - `/${name}`.length), name);
  const probe = connect(path);
  const answered = await once(probe, 'connect').then(Boolean, () => false);
  probe.destroy();
  if (answered) throw busy();
  await rm(path, { force: true });
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(path), 'listening').catch(() => {
    throw busy();
  });
  return async () => void (await once(server.close(), 'close'));
}

/** Keeps out canaries on other machines that use the same channel, by a notice there. The oldest one wins. */
export async function claimChannel(api: BotApi, channel: string, botId: string): Promise<Release> {
  const messages = `/channels/${channel}/messages`;
  const content = (): object => ({ content: `${NOTICE} Last seen ${new Date().toISOString()}` });
  const ours = (await api.request<Message>('POST', messages, content())) as Message;
  const renewal = setInterval(
    () => api.request('PATCH', `${messages}/${ours.id}`, content()).catch(() => {}),
    RENEW_MS,
  );
  const release: Release = async () => {
    clearInterval(renewal);
    await api.request('DELETE', `${messages}/${ours.id}`);
  };
  try {
    const earlier = (await api.request<Message[]>('GET', `${messages}?limit=100&before=${ours.id}`)) ?? [];
    for (const other of earlier.filter(({ author, content }) => author.id === botId && content.startsWith(NOTICE))) {
      // Both times are Discord's, so no clock of ours matters.
      const age = Date.parse(ours.timestamp) - Date.parse(other.edited_timestamp ?? other.timestamp);
      if (age < STALE_MS) throw taken(`its notice in the channel lapses ${STALE_MS / 1000} s after it ends`);
      await api.request('DELETE', `${messages}/${other.id}`);
    }
  } catch (error) {
    await release().catch(() => {});
    throw error;
  }
  return release;
}
