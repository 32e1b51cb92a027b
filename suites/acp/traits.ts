// What an agent offers, in the form that is compared with a baseline.

import type { Session } from '../../acp.ts';
import { configOptionsOf } from '../../experimental/acp.ts';
import { at, isObject, listAt, stringAt, type Traits } from '../../experimental/layer.ts';

const DEEPEST = 4;

/** `result` is that of `initialize`. */
export function agentTraits(result: unknown): Traits {
  return {
    Capabilities: switchedOn(at(result, 'agentCapabilities'), []),
    'Login methods': listAt(result, 'authMethods').flatMap((method) => stringAt(method, 'id') ?? []),
  };
}

export function sessionTraits({ models, modes, opened }: Session): Traits {
  return {
    Models: models?.values ?? [],
    'Default model': models?.current ?? 'none',
    Modes: modes?.values ?? [],
    'Default mode': modes?.current ?? 'none',
    'Config options': configOptionsOf(opened.result).map(({ id }) => id),
  };
}

/** A capability is `true` or an object. Some objects, such as `sessionCapabilities`, only hold others. */
function switchedOn(value: unknown, path: string[]): string[] {
  if (!isObject(value)) return value === true ? [path.join('.')] : [];
  if (path.length === DEEPEST) return [path.join('.')];
  const inner = Object.entries(value).flatMap(([key, each]) =>
    key === '_meta' ? [] : switchedOn(each, [...path, key]),
  );
  return /^(|auth|\w+Capabilities)$/.test(path.join('.')) ? inner : [path.join('.'), ...inner];
}
