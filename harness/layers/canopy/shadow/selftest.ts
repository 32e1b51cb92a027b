import { isDeepStrictEqual } from 'node:util';
import type { Redactor } from '../../../evidence/redactor.ts';
import { isWrite } from '../../../fakes/canopy/breaches.ts';
import type { Pack } from './pack-schema.ts';
import { runShadow } from './run.ts';
import type { Settings } from './settings.ts';

export interface Selftest {
  pack: Pack;
  /** The fake's own account of the run. A live node gives none. */
  witness?: { writes: string[]; unchanged: boolean };
}

/** The one implementation behind the subcommand and the Vitest project. */
export async function shadowSelftest(settings: Settings, redactor: Redactor): Promise<Selftest> {
  if (settings.kind === 'live') return { pack: await runShadow(settings, redactor) };

  const { sampleNode } = await import('../../../fakes/canopy/sample-node.ts');
  const { node, agent, key, channel } = sampleNode(settings.agentId.replace(/\W/g, '_'), settings.faults);
  const before = node.snapshot();
  const served = await node.listen();
  try {
    const sample = { watchedChannelIds: [channel.id], agentHandles: [agent.username], agentUserIds: [agent.id] };
    const pack = await runShadow({ ...settings, ...sample, baseUrl: served.url, key, secrets: [key] }, redactor);
    const writes = node.exchanges.filter(isWrite).map(({ method, path }) => `${method} ${path}`);
    return { pack, witness: { writes, unchanged: isDeepStrictEqual(node.snapshot(), before) } };
  } finally {
    await served.close();
  }
}
