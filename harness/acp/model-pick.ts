import type { RunContext } from '../engine/scenario.ts';
import type { Session } from './session.ts';
import type { Turn } from './turn.ts';

export interface ModelPick {
  select: string;
  onWire?: string | RegExp;
}

/** Such a value leaves the choice to the agent, so no name in the model request would be wrong. */
const AUTOMATIC = /(^|\/)(auto|default)\b/i;

/** The user's choice, else the adapter's, else another model than the default. A live run spends only on the first. */
export function pickModel({ target, adapter }: RunContext, session: Session): ModelPick | undefined {
  if (target.selectModel) return target.selectModel;
  const { values = [], current } = session.models ?? {};
  if (session.live) return current === undefined ? undefined : { select: current };
  if (adapter.model && values.includes(adapter.model.select)) return adapter.model;
  const select = values.find((value) => value !== current && !AUTOMATIC.test(value)) ?? current;
  return select === undefined ? undefined : { select };
}

/** The model that answered the turn. */
export function modelOnWire({ script }: Turn): string | undefined {
  return script?.requests.at(-1)?.model;
}

/** Agents add and drop provider prefixes, dates and effort levels, so without a stated name, containing is enough. */
export function sameModel({ select, onWire }: ModelPick, wire: string): boolean {
  if (onWire !== undefined) return typeof onWire === 'string' ? wire === onWire : wire.search(onWire) >= 0;
  const core = (name: string): string =>
    name
      .toLowerCase()
      .replace(/^.*\//, '')
      .replace(/\[.*\]$/, '');
  return core(wire).includes(core(select));
}
