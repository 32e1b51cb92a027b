// Plain JavaScript, because the reaper loads it.

import { setTimeout as delay } from 'node:timers/promises';
import { runningTime } from '../../base/running-time.mjs';
import { dockerAt, reasonOf } from './connection.mjs';

/**
 * @typedef {object} Item
 * @property {'container' | 'volume' | 'network'} kind
 * @property {string} name
 * @property {Record<string, string>} labels
 * @property {boolean} running
 * @property {() => Promise<unknown>} remove
 */

const LIMIT_MS = 45_000;
/** An engine finishes making a container whose client has died, so that one can appear after the first look. */
const STRAGGLER_MS = 1500;

/** @param {string} engine @param {string} label `name` or `name=value`. @returns {Promise<Item[]>} Containers come first. */
export async function findLabelled(engine, label) {
  const docker = await dockerAt(engine);
  const filters = { label: [label] };
  const [containers, { Volumes }, networks] = await Promise.all([
    docker.listContainers({ all: true, filters }),
    docker.listVolumes({ filters }),
    docker.listNetworks({ filters }),
  ]);
  /** @type {(kind: Item['kind'], name: string, labels: Item['labels'] | undefined, remove: Item['remove']) => Item} */
  const item = (kind, name, labels, remove) => ({ kind, name, labels: labels ?? {}, running: false, remove });
  return [
    ...containers.map(({ Id, Names, Labels, State }) => ({
      // `v` takes the nameless volumes that an image declares.
      ...item('container', Names?.[0]?.slice(1) ?? Id, Labels, () =>
        docker.getContainer(Id).remove({ force: true, v: true }),
      ),
      running: State === 'running',
    })),
    ...(Volumes ?? []).map(({ Name, Labels }) => item('volume', Name, Labels, () => docker.getVolume(Name).remove())),
    ...networks.map(({ Id, Name, Labels }) => item('network', Name, Labels, () => docker.getNetwork(Id).remove())),
  ];
}

/**
 * Removes all that has a label, until the engine lists none of it.
 * @param {{ engine: string, label: string, ownerDied?: boolean }} what @returns {Promise<string[]>} What is left.
 */
export default async function removeLabelled({ engine, label, ownerDied = false }) {
  const started = runningTime();
  /** @type {Map<string, string>} */
  const refusals = new Map();
  for (let round = 0; ; round++) {
    const items = await findLabelled(engine, label).catch(reasonOf);
    if (typeof items === 'string') return [`what the run made in the engine, which does not answer (${items})`];
    const elapsed = runningTime() - started;
    if (items.length === 0 && (!ownerDied || elapsed > STRAGGLER_MS)) return [];
    if (elapsed > LIMIT_MS) return items.map(({ kind, name }) => `${kind} ${name} (${refusals.get(name) ?? 'new'})`);
    // No event tells when a removal that someone else began is done.
    if (round > 0) await delay(100);
    const containers = items.filter(({ kind }) => kind === 'container');
    for (const group of [containers, items.slice(containers.length)]) {
      await Promise.all(
        group.map(({ name, remove }) => remove().catch((error) => refusals.set(name, reasonOf(error)))),
      );
    }
  }
}
