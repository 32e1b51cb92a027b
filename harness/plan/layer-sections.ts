import * as z from 'zod/mini';
import { messageOf, UsageError } from '../base/errors.ts';
import { suggest } from '../base/suggest.ts';
import { validate } from '../base/validate.ts';
import type { TargetConfig } from '../config/schema.ts';
import type { Target } from '../config/target.ts';
import type { Layer, SettingsShape } from '../engine/layer.ts';
import { secretsIn } from '../evidence/named-secrets.ts';
import { Redactor } from '../evidence/redactor.ts';
import type { LoadedConfig } from './load-config.ts';

type Sections = TargetConfig['layers'];

/** The `layers` keys of the config, held to the schemas that the layers declare. */
export class LayerSections {
  readonly #config: LoadedConfig;
  readonly #shapes: Map<string, SettingsShape>;

  private constructor(config: LoadedConfig, shapes: Map<string, SettingsShape>) {
    this.#config = config;
    this.#shapes = shapes;
  }

  /** Checks every section, also those of the targets that this run leaves out. */
  static async load(config: LoadedConfig, layers: readonly Layer[]): Promise<LayerSections> {
    const shapes = new Map<string, SettingsShape>();
    for (const { id, settings } of layers) if (settings) shapes.set(id, settings((await import('zod')).z));
    const loaded = new LayerSections(config, shapes);
    loaded.#checkWritten([], config.layers);
    for (const [name, target] of Object.entries(config.targets ?? {})) {
      loaded.#checkWritten(['targets', name], target.layers);
    }
    return loaded;
  }

  /** Each key comes from the target's own section, or else the top-level one, or else the schema's default. */
  resolve(name: string, own: Sections): Target['layers'] {
    if (this.#shapes.size === 0) return undefined;
    const where = `${this.#config.file}, for the target ${name}`;
    const sections = [...this.#shapes].map(([id, shape]) => {
      const written = { ...given(this.#config.layers?.[id]), ...given(own?.[id]) };
      const section = validateAt(['layers', id], z.strictObject(shape), written, where);
      try {
        return [id, structuredClone(section)];
      } catch {
        throw new UsageError(`${where}: layers.${id} cannot be sent to the layer's worker. Give data, not a function.`);
      }
    });
    return Object.fromEntries(sections);
  }

  #checkWritten(parent: string[], sections: Sections = {}): void {
    const { file } = this.#config;
    for (const [id, section] of Object.entries(sections)) {
      const path = [...parent, 'layers', id];
      const shape = this.#shapes.get(id);
      if (!shape) {
        const ids = [...this.#shapes.keys()];
        const fix = ids.length > 0 ? suggest(id, ids) : 'Give the layer `settings`, and pass it to canary({ layers }).';
        throw new UsageError(`${file}: ${path.join('.')} names no layer that has settings. ${fix}`);
      }
      validateAt(path, z.partial(z.strictObject(shape)), section, file);
    }
  }
}

/** A key that is undefined, as from an unset variable, hides no other value. */
function given(section: object = {}): object {
  return Object.fromEntries(Object.entries(section).filter(([, value]) => value !== undefined));
}

/** Validates a section so that a mistake is named by its whole path, and shows none of the section's secrets. */
function validateAt(path: string[], schema: z.ZodMiniType, section: object, file: string): unknown {
  const whole = path.reduceRight((inner, key) => z.object({ [key]: inner }), schema);
  const value = path.reduceRight((inner, key) => ({ [key]: inner }), section);
  try {
    return path.reduce((outer, key) => Reflect.get(outer as object, key), validate(whole, value, file));
  } catch (error) {
    const redactor = new Redactor();
    for (const secret of secretsIn(section)) redactor.add(secret);
    throw new UsageError(redactor.text(messageOf(error)));
  }
}
