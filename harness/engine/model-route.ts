import type { RunContext } from './scenario.ts';

const MAX_NAMED = 5;
/** By the notes of a layer's run on a target, which all its scenarios share. */
const interceptedAt = new WeakMap<object, string[]>();

/** Tells the report how a scenario's requests reached the scripted model: at these hosts, or with none by its URL. */
export function noteModelRoute({ notes, adapter }: RunContext, hosts: string[]): void {
  const all = [...new Set([...(interceptedAt.get(notes) ?? []), ...hosts])].sort();
  interceptedAt.set(notes, all);
  const byUrl = adapter.generic && !adapter.untried ? 'By the base URL variables' : "By the adapter's settings";
  notes.facts['Model reached'] = all.length > 0 ? `By interception, at ${all.slice(0, MAX_NAMED).join(', ')}` : byUrl;
}
