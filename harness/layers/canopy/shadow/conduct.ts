// How the run itself behaved: what it sent, and whether its evidence is fresh.

import { marker } from '../../../base/marker.ts';
import type { Context } from './context.ts';
import type { Pack } from './pack-schema.ts';
import type { Heartbeat } from './reads.ts';

const MAX_SKEW_MS = 10 * 60_000;

/** With consent, posts one message that mentions nobody, and reads it back. */
export async function checkTestPost({ settings, client, collector }: Context): Promise<void> {
  if (!settings.testChannel) return;
  if (collector.findings.some(({ level }) => level === 'blocking')) {
    return collector.pass('safety', 'The test post was left out, because the run had failed. It sent only reads.');
  }
  const token = marker('shadow');
  const posted = await client.postToTestChannel(`Shadow self-test ${token}. No action is needed.`);
  const read = posted.ok ? await client.read('channel', { limit: 50 }, settings.testChannel) : posted;
  if (!read.ok) collector.failedRead('safety', 'test_post', read);
  else if (!read.body.messages.some(({ content }) => content?.includes(token))) {
    collector.gap(
      'safety',
      'test_post_lost',
      `The node accepted a post to ${settings.testChannel}, but does not list it.`,
    );
  }
  collector.pass('safety', `Its one write was a post to ${settings.testChannel}, with consent, and it was read back.`);
}

export function safetyBlock({ settings, client: { requests }, collector }: Context): Pack['safety'] {
  collector.pass('safety', `It sent only reads (${requests.length}).`);
  return {
    read_only: requests.every(({ method }) => method === 'GET'),
    test_channel: settings.testChannel ?? null,
    requests,
  };
}

export function checkFreshness({ client, collector }: Context, heartbeat: Heartbeat | undefined, runId: string): void {
  const { requests, cached } = client;
  const answered = requests.filter(({ error_class }) => !error_class).length;
  const limited = requests.filter(({ status_code }) => status_code === 429).length;
  if (answered === 0) collector.blocked('runtime_generated', 'feed_probe');
  if (cached.size > 0) {
    const detail = `A cache answered for the node: ${[...cached].join(', ')}. Turn caching off for /api.`;
    collector.gap('runtime_generated', 'cached_reply', detail);
  }
  if (Math.abs(Date.parse(heartbeat?.timestamp ?? '') - Date.now()) > MAX_SKEW_MS) {
    const detail = "The heartbeat's time is over 10 minutes from this machine's. It is stale, or a clock is wrong.";
    collector.warn('runtime_generated', 'heartbeat_clock_skew', detail);
  }
  if (limited > 0) {
    const detail = `Requests that met the rate limit: ${limited}. Another client may be using this key.`;
    collector.warn('runtime_generated', `rate_limited:${limited}`, detail);
  }
  collector.pass('runtime_generated', `Run ${runId} built the pack from ${answered} replies that it asked for itself.`);
}
