import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Redactor } from '../../../evidence/redactor.ts';
import { checkAuthorization } from './authorization.ts';
import { ShadowClient } from './client.ts';
import { checkFreshness, checkTestPost, safetyBlock } from './conduct.ts';
import { loadCursor, saveCursor } from './cursor-store.ts';
import { readFeed } from './feed.ts';
import { decideMode, healthReport } from './health.ts';
import { checkIdentity } from './identity.ts';
import type { Pack } from './pack-schema.ts';
import { ResultCollector } from './result-collector.ts';
import { checkRouting } from './routing.ts';
import type { Settings } from './settings.ts';
import { validate } from './validation.ts';
import { checkVisibility } from './visibility.ts';
import { checkCompletions, heartbeatBlock, readHeartbeat, readInbox } from './workload.ts';

/** Reads from the node at `settings.baseUrl`, and grades it. Whatever the node does, there is a pack, redacted. */
export async function runShadow(settings: Settings, redactor: Redactor): Promise<Pack> {
  for (const secret of settings.secrets) redactor.add(secret);
  const collector = new ResultCollector();
  const context = { settings, redactor, collector, client: new ShadowClient(settings, redactor) };
  const run = { id: randomUUID(), generator: generator(), started_at: new Date().toISOString() };

  const saved = await loadCursor(context);
  const feed = await readFeed(context, saved);
  const { total_polls, empty_polls, active_feed_source: source } = feed.block;
  const beat = await readHeartbeat(context);
  const heartbeat = heartbeatBlock(beat);
  if (total_polls === 0) collector.blocked('heartbeat_fallback', 'feed_probe');
  collector.pass(
    'heartbeat_fallback',
    `Every poll succeeded (${empty_polls} of ${total_polls} empty), as did the heartbeat.`,
  );
  const identity = await checkIdentity(context, beat, saved);
  const inbox = await readInbox(context, heartbeat.pending_inbox);
  const completions = await checkCompletions(context);
  const routing = await checkRouting(context, identity.user_id);

  const visibility = checkVisibility(context, feed, identity.user_id);
  const { blocks, denials } = checkAuthorization(context, feed, heartbeat, routing);
  const health = healthReport(context, { heartbeat, inbox }, denials);
  const mode = decideMode(context, { heartbeat, inbox }, health, source);
  await checkTestPost(context);
  checkFreshness(context, beat, run.id);
  // After a failure the cursor stays, or a second run would pass by starting beyond the events at fault.
  if (!collector.findings.some(({ level }) => level === 'blocking')) {
    await saveCursor(context, feed.block.cursor_progression.at(-1) ?? saved.seq, identity.user_id);
  }

  return redactor.value<Pack>({
    schema_version: 1,
    run: { ...run, finished_at: new Date().toISOString() },
    node: { kind: settings.kind, faults: settings.faults },
    agent_id: settings.agentId,
    base_url: settings.baseUrl,
    identity,
    feed_probe: feed.probe,
    event_feed: feed.block,
    heartbeat,
    inbox,
    completion_evidence: completions,
    health_report: health,
    mode_decision: mode,
    ...(routing.block && { channel_routing: routing.block }),
    ...blocks,
    feed_visibility: visibility,
    safety: safetyBlock(context),
    ...validate(context, source),
  });
}

function generator(): string {
  const { name, version } = JSON.parse(readFileSync(new URL('../../../../package.json', import.meta.url), 'utf8'));
  return `${name} ${version}`;
}
