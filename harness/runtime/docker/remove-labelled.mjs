// Plain JavaScript, because the reaper loads it.

import { pollUntil, runningTime } from '../../base/running-time.mjs';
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

/** With the nameless volumes that its image declares. @param {import('dockerode').Container} container @returns {Promise<unknown>} */
export async function removeContainer(container) {
  // Even with `force`, Podman first gives it ten seconds to stop.
  await container.kill().catch(() => {});
  return container.remove({ force: true, v: true });
}

/** @param {string} engine @param {string} label `name` or `name=value`. @returns {Promise<Item[]>} In an order in which they can be removed. */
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
  // Podman removes no container that another has joined.
  const isJoined = (/** @type {string[] | undefined} */ names) => Number(names?.[0]?.endsWith('-target'));
  containers.sort((a, b) => isJoined(a.Names) - isJoined(b.Names));
  return [
    ...containers.map(({ Id, Names, Labels, State }) => ({
      ...item('container', Names?.[0]?.slice(1) ?? Id, Labels, () => removeContainer(docker.getContainer(Id))),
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
  const stragglersUntil = runningTime() + (ownerDied ? STRAGGLER_MS : 0);
  /** @type {Map<string, string>} */
  const refusals = new Map();
  let items = /** @type {Item[]} */ ([]);
  const noneLeft = async () => {
    items = await findLabelled(engine, label);
    const containers = items.filter(({ kind }) => kind === 'container');
    for (const group of [containers, items.slice(containers.length)]) {
      await Promise.all(
        group.map(({ name, remove }) => remove().catch((error) => refusals.set(name, reasonOf(error)))),
      );
    }
    return items.length === 0 && runningTime() >= stragglersUntil;
  };
  try {
    // No event tells when a removal that someone else began is done. A removal that outlasts the limit gets one more look.
    if (!(await pollUntil(noneLeft, LIMIT_MS, { firstMs: 1, intervalMs: 100 })))
      items = await findLabelled(engine, label);
  } catch (error) {
    return [`what the run made in the engine, which does not answer (${reasonOf(error)})`];
  }
  return items.map(({ kind, name }) => `${kind} ${name} (${refusals.get(name) ?? 'new'})`);
}
