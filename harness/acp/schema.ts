import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type OutputUnit, type Schema, validate } from '@cfworker/json-schema';
import { at, isObject, type JsonObject, stringAt } from '../base/json.ts';

export type Part = 'Request' | 'Response' | 'Notification';

export interface Mismatch {
  /** A JSON pointer, with `*` for each array index so that one defect reads the same wherever it occurs. */
  path: string;
  problem: string;
}

/** One of ACP's official JSON Schemas, by method. Its root accepts any extension, so it is never used. */
export class ProtocolSchema {
  /** By `$ref`. Every reference in these files has this one form, which saves the validator's slow search for them. */
  readonly #definitions: Record<string, Schema> = {};
  readonly #byMethod = new Map<string, Schema>();

  constructor(file: `v${1 | 2}/schema${'' | '.unstable'}.json`) {
    const path = createRequire(import.meta.url).resolve(`@agentclientprotocol/sdk/schema/${file}`);
    for (const [name, definition] of Object.entries<Schema>(JSON.parse(readFileSync(path, 'utf8')).$defs)) {
      this.#definitions[`#/$defs/${name}`] = definition;
      const part = /(Request|Response|Notification)$/.exec(name)?.[1];
      if (definition['x-method']) this.#byMethod.set(`${definition['x-method']} ${part}`, definition);
    }
  }

  defines(method: string, part: Part): boolean {
    return this.#byMethod.has(`${method} ${part}`);
  }

  /** The values of `key` that tell the variants of a union apart. */
  tags(union: string, key: string): string[] {
    const variants = this.#definitions[`#/$defs/${union}`]?.oneOf ?? [];
    return variants.flatMap((variant) => stringAt(variant, 'properties', key, 'const') ?? []);
  }

  /** The fields of the union's variant that `value` is. */
  fields(union: string, value: JsonObject): string[] {
    const shapes = this.#shapes(value, { $ref: `#/$defs/${union}` });
    return shapes.flatMap((shape) => Object.keys(shape.properties ?? {}));
  }

  mismatches(method: string, part: Part, value: unknown): Mismatch[] {
    const definition = this.#byMethod.get(`${method} ${part}`);
    if (!definition) return [];
    // The specification's own examples once answered null where a result has no required field.
    if (part === 'Response' && value === null && !definition.required?.length) return [];
    if (value === undefined) return [{ path: '', problem: 'It is missing.' }];
    if (this.#errors(value, definition).length === 0) return [];
    return this.#explain(value, definition, '');
  }

  /** The fields that the definition does not know. The schema itself allows them everywhere. */
  unknownFields(method: string, part: Part, value: unknown): string[] {
    const definition = this.#byMethod.get(`${method} ${part}`);
    return definition ? this.#unknownFields(value, [definition], '') : [];
  }

  #errors(value: unknown, schema: Schema): OutputUnit[] {
    return validate(value, schema, '2020-12', this.#definitions, true).errors;
  }

  /** Descends to the deepest value that is wrong, since "matches no variant" at the top helps nobody. */
  #explain(value: unknown, schema: Schema, path: string): Mismatch[] {
    const shapes = this.#shapes(value, schema);
    const children = Array.isArray(value)
      ? value.map((item) => ['*', item] as const)
      : Object.entries(isObject(value) ? value : {});
    const deeper = children.flatMap(([key, child]) => {
      const schemas = childSchemas(shapes, key);
      const [first] = schemas;
      if (!first || schemas.some((each) => this.#errors(child, each).length === 0)) return [];
      return this.#explain(child, first, `${path}/${key}`);
    });
    const missing = shapes.flatMap((shape) => shape.required ?? []).filter((key) => isObject(value) && !(key in value));
    const found = [...deeper, ...missing.map((key) => ({ path: `${path}/${key}`, problem: 'It is missing.' }))];
    if (found.length > 0) return found;
    const tag = isObject(value)
      ? shapes.map((shape) => stringAt(shape, 'discriminator', 'propertyName')).find(Boolean)
      : undefined;
    const wrong = JSON.stringify(tag ? at(value, tag) : value) ?? 'A missing value';
    return [{ path: tag ? `${path}/${tag}` : path, problem: `${wrong.slice(0, 80)} is not allowed there.` }];
  }

  #unknownFields(value: unknown, schemas: Schema[], path: string): string[] {
    const shapes = schemas.flatMap((schema) => this.#shapes(value, schema));
    if (Array.isArray(value))
      return value.flatMap((item) => this.#unknownFields(item, childSchemas(shapes, '*'), `${path}/*`));
    const closed = shapes.some((shape) => shape.properties) && !shapes.some((shape) => shape.additionalProperties);
    if (!isObject(value) || !closed) return [];
    return Object.entries(value).flatMap(([key, child]) => {
      if (key === '_meta') return [];
      const own = childSchemas(shapes, key);
      return own.length > 0 ? this.#unknownFields(child, own, `${path}/${key}`) : [`${path}/${key}`];
    });
  }

  /** The schema and all that it is composed of. Of a union, only the variants that this value could be. */
  #shapes(value: unknown, schema: Schema): Schema[] {
    const referred = schema.$ref ? [this.#definitions[schema.$ref] ?? {}] : [];
    const variants = (schema.oneOf ?? schema.anyOf ?? []).filter((variant) => couldBe(value, variant));
    const valid = variants.length > 1 ? variants.filter((variant) => this.#errors(value, variant).length === 0) : [];
    const chosen = valid.length > 0 ? valid : variants.slice(0, 1);
    return [schema, ...[...referred, ...(schema.allOf ?? []), ...chosen].flatMap((part) => this.#shapes(value, part))];
  }
}

function couldBe(value: unknown, variant: Schema): boolean {
  if (variant.type === 'null') return value === null;
  const tags = Object.entries((variant.properties ?? {}) as Record<string, JsonObject>).filter(
    ([, each]) => isObject(each) && 'const' in each,
  );
  return tags.every(([key, tag]) => at(value, key) === tag.const);
}

function childSchemas(shapes: Schema[], key: string): Schema[] {
  return shapes.flatMap((shape) => {
    const child = key === '*' ? shape.items : Object.hasOwn(shape.properties ?? {}, key) && shape.properties?.[key];
    return child ? [child as Schema] : [];
  });
}
