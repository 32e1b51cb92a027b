import { within } from '../../base/wait.ts';
import { reasonOf, statusOf } from './connection.mjs';
import { ENGINE_LIMIT_MS, engineCall } from './deadline.ts';
import { LABELS, ownerIsAlive } from './labels.ts';
import { findLabelled, type Item } from './remove-labelled.mjs';

export interface CleanOptions {
  /** Only what has this in its name. */
  only?: string;
  keepLogins?: boolean;
  dryRun?: boolean;
}

/** Each entry names one thing, as in "volume x". */
export interface Cleaned {
  removed: string[];
  /** A running canary has these. */
  inUse: string[];
  /** With the reason. */
  failed: string[];
  /** What the removed logins were for. */
  logins: string[];
}

/** Of a run on another machine, only its age and its sidecar can be seen. */
const REMOTE_TRUST_MS = 60 * 60 * 1000;

const nameOf = ({ kind, name }: Item): string => `${kind} ${name}`;

/** A sidecar stops when its canary is gone, wherever that ran. */
export function isRunning(run: Item[], now = Date.now()): boolean {
  return run.some(({ labels, name, running }) => {
    const owner = labels[LABELS.owner] ?? '';
    const isRecent = now - Number(owner.split(' ')[3]) < REMOTE_TRUST_MS;
    return ownerIsAlive(owner) ?? (isRecent || (running && name.endsWith('-sidecar')));
  });
}

/** Removes what runs that are over have left, and saved logins. It goes by our labels alone. */
export async function clean(engine: string, { only = '', keepLogins, dryRun }: CleanOptions = {}): Promise<Cleaned> {
  const list = (label: string): Promise<Item[]> => engineCall('list what it holds', findLabelled(engine, label));
  const cleaned: Cleaned = { removed: [], inUse: [], failed: [], logins: [] };
  const needed = new Set<string>();

  // A container has the labels of its image too, and an image can be committed from one of ours. It has no such name.
  const ours = (await list(LABELS.run)).filter(({ name, labels }) => name.startsWith(labels[LABELS.group] ?? '\0'));
  for (const id of new Set(ours.map(({ labels }) => labels[LABELS.run]))) {
    const run = ours.filter(({ labels }) => labels[LABELS.run] === id);
    const running = isRunning(run);
    if (running)
      for (const name of run.flatMap(({ labels }) => labels[LABELS.uses]?.split(',') ?? [])) needed.add(name);
    const chosen = run.filter(({ name }) => name.includes(only));
    if (running) cleaned.inUse.push(...chosen.map(nameOf));
    else for (const item of chosen) await remove(item, cleaned, dryRun);
  }

  for (const item of keepLogins ? [] : await list(LABELS.login)) {
    if (item.kind !== 'volume' || !item.name.includes(only)) continue;
    if (needed.has(item.name)) cleaned.inUse.push(nameOf(item));
    else if (await remove(item, cleaned, dryRun)) cleaned.logins.push(item.labels[LABELS.login] || item.name);
  }
  return cleaned;
}

async function remove(item: Item, cleaned: Cleaned, dryRun = false): Promise<boolean> {
  try {
    if (!dryRun) await within(ENGINE_LIMIT_MS, item.remove());
  } catch (error) {
    const isMounted = item.kind === 'volume' && statusOf(error) === 409;
    if (isMounted) cleaned.inUse.push(nameOf(item));
    else if (statusOf(error) !== 404) cleaned.failed.push(`${nameOf(item)}: ${reasonOf(error)}`);
    return false;
  }
  cleaned.removed.push(nameOf(item));
  return true;
}
