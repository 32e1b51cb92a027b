import { isObject, type JsonObject, objectAt, objectsIn, stringOf } from '../../base/json.ts';

const MAX_DEPTH = 6;

/** Lower case, because Gemini's own schema dialect writes `STRING`. */
export function typesOf(schema: unknown): string[] {
  if (!isObject(schema)) return [];
  return [schema, ...alternativesOf(schema)]
    .flatMap((option) => option.type)
    .map((type) => stringOf(type).toLowerCase())
    .filter(Boolean);
}

export function choicesOf(schema: unknown): unknown[] {
  if (!isObject(schema)) return [];
  return [schema, ...alternativesOf(schema)].flatMap((option) => {
    if ('const' in option) return [option.const];
    return Array.isArray(option.enum) ? option.enum : [];
  });
}

export function propertiesOf(schema: unknown): JsonObject {
  return objectAt(schema, 'properties') ?? {};
}

/** The schema of a list's items. Pydantic puts an optional list in `anyOf`, and a model in the `$defs` of `root`. */
export function itemsOf(schema: unknown, root: unknown): JsonObject | undefined {
  if (!isObject(schema)) return undefined;
  const items = [schema, ...alternativesOf(schema)].map((option) => objectAt(option, 'items')).find(Boolean);
  const reference = stringOf(items?.$ref);
  return reference ? objectAt(root, ...reference.split('/').slice(1)) : items;
}

/** The required properties of an object schema, each with a harmless value. */
export function requiredFields(schema: JsonObject, depth = 0): JsonObject {
  const names = Array.isArray(schema.required) ? schema.required.map(stringOf) : [];
  return Object.fromEntries(names.map((name) => [name, sample(name, propertiesOf(schema)[name], depth + 1)]));
}

function alternativesOf(schema: JsonObject): JsonObject[] {
  return objectsIn(schema.anyOf ?? schema.oneOf);
}

function sample(name: string, schema: unknown, depth: number): unknown {
  if (!isObject(schema) || depth > MAX_DEPTH) return sampleText(name);
  if (schema.default !== undefined) return schema.default;
  const types = typesOf(schema);
  // Strict schemas require every property, and mark the optional ones by allowing null.
  if (types.includes('null')) return null;
  const choices = choicesOf(schema);
  if (choices.length > 0)
    return choices.find((choice) => /^(low|sync|foreground)$/i.test(stringOf(choice))) ?? choices[0];
  switch (types[0]) {
    case 'boolean':
      return /wait|blocking|entire/i.test(name);
    case 'integer':
    case 'number':
      return sampleNumber(name, schema);
    case 'array':
      return schema.minItems ? [sample(name, schema.items, depth + 1)] : [];
    case 'object':
      return requiredFields(alternativesOf(schema)[0] ?? schema, depth);
    default:
      return sampleText(name);
  }
}

function sampleText(name: string): string {
  return /^(cwd|cd)$|dir/i.test(name) ? '.' : 'Canary check';
}

function sampleNumber(name: string, schema: JsonObject): number {
  let value = 1;
  if (/timeout|wait|yield/i.test(name)) {
    value = /(_m|M)s$/.test(name) || /millisecond|\bms\b/i.test(stringOf(schema.description)) ? 120_000 : 120;
  } else if (/limit|max|end|count|lines/i.test(name)) {
    value = 1000;
  }
  if (typeof schema.minimum === 'number') value = Math.max(value, schema.minimum);
  return typeof schema.maximum === 'number' ? Math.min(value, schema.maximum) : value;
}
