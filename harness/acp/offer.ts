// What an agent advertises, read without trusting its shape.

import { at, isObject, listAt, stringAt } from '../base/json.ts';
import type { Capability } from '../config/target.ts';

export interface ConfigOption {
  id: string;
  category: string | undefined;
  type: string | undefined;
  current: unknown;
  /** Flat, also when the agent groups them. */
  values: string[];
}

/** A choice of model or mode, whichever way the agent offers it. */
export interface Choice {
  current: string | undefined;
  values: string[];
  /** Set when it is a config option. */
  optionId?: string;
}

export function configOptionsOf(result: unknown): ConfigOption[] {
  return listAt(result, 'configOptions').map((option) => ({
    // Version 2 of the protocol calls it `configId`.
    id: stringAt(option, 'id') ?? stringAt(option, 'configId') ?? '',
    category: stringAt(option, 'category'),
    type: stringAt(option, 'type'),
    current: at(option, 'currentValue'),
    values: listAt(option, 'options')
      .flatMap((entry) => (at(entry, 'options') === undefined ? [entry] : listAt(entry, 'options')))
      .flatMap((entry) => stringAt(entry, 'value') ?? []),
  }));
}

/** The category is optional, so the user may name the option, and the usual id is tried last. */
export function optionChoice(result: unknown, category: 'model' | 'mode', optionId?: string): Choice | undefined {
  const options = configOptionsOf(result).filter(({ type }) => type !== 'boolean');
  const option = optionId
    ? options.find(({ id }) => id === optionId)
    : (options.find((each) => each.category === category) ?? options.find(({ id }) => id === category));
  return option && { optionId: option.id, values: option.values, current: stringAt(option, 'current') };
}

/** The `modes` field. */
export function listedModes(result: unknown): Choice | undefined {
  if (!isObject(at(result, 'modes'))) return undefined;
  const values = listAt(result, 'modes', 'availableModes').flatMap((mode) => stringAt(mode, 'id') ?? []);
  return { values, current: stringAt(result, 'modes', 'currentModeId') };
}

export function modesOf(result: unknown, optionId?: string): Choice | undefined {
  return listedModes(result) ?? optionChoice(result, 'mode', optionId);
}

/** The model option, or else the older `models` field. */
export function modelsOf(result: unknown, optionId?: string): Choice | undefined {
  const option = optionChoice(result, 'model', optionId);
  if (option || !isObject(at(result, 'models'))) return option;
  const values = listAt(result, 'models', 'availableModels').flatMap((model) => stringAt(model, 'modelId') ?? []);
  return { values, current: stringAt(result, 'models', 'currentModelId') };
}

/** `initialized` and `created` are the results of `initialize` and `session/new`. */
export function advertises(capability: Capability, initialized: unknown, created?: unknown): boolean {
  const offered = at(initialized, 'agentCapabilities');
  switch (capability) {
    case 'loadSession':
      return at(offered, capability) === true;
    case 'image':
    case 'audio':
    case 'embeddedContext':
      return at(offered, 'promptCapabilities', capability) === true;
    case 'modes':
      return listedModes(created) !== undefined;
    case 'configOptions':
      return configOptionsOf(created).length > 0;
    default:
      return isObject(at(offered, 'sessionCapabilities', capability));
  }
}
