import { inspect } from 'node:util';
import type * as z from 'zod/mini';
import { UsageError } from './errors.ts';
import { suggest } from './suggest.ts';

type Issue = z.core.$ZodIssue;
type Path = readonly PropertyKey[];

const KINDS: Record<string, string> = {
  array: 'an array',
  boolean: 'true or false',
  int: 'a whole number',
  object: 'an object',
  record: 'an object',
  string: 'a string',
};

/** Checks what a user wrote in `file`. One error lists every mistake, each with its key, the value found and the fix. */
export function validate<Schema extends z.ZodMiniType>(schema: Schema, value: unknown, file: string): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true, jitless: true, error: fixFor });
  if (result.success) return result.data;
  const mistakes = result.error.issues.flatMap((issue) => describe(issue, []));
  if (mistakes.length === 1) throw new UsageError(`${file}: ${mistakes[0]}`);
  throw new UsageError(`${file} has ${mistakes.length} mistakes:\n${mistakes.map((line) => `  - ${line}`).join('\n')}`);
}

/** Only here does zod show the schema that raised an issue, which knows the keys on offer. */
function fixFor(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `It must be ${KINDS[issue.expected] ?? `a ${issue.expected}`}.`;
    case 'invalid_value':
      return suggest(String(issue.input), issue.values.map(String));
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodMiniObject).shape);
      return issue.keys.map((key) => suggest(key, known)).join('\n');
    }
    default:
      return undefined;
  }
}

function describe(issue: Issue, parent: Path): string[] {
  const path = [...parent, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    const fixes = issue.message.split('\n');
    return issue.keys.map((key, index) => `${keyOf([...path, key])} is not a known key. ${fixes[index]}`);
  }
  if (issue.code === 'invalid_key') return [`${keyOf(path)} is not a valid name. ${issue.issues[0]?.message}`];
  if (issue.code === 'invalid_union') {
    // The form whose type fits is the one that the user meant, and its own mistakes say more.
    const meant = issue.errors.find((issues) => !issues.some(isWrongForm));
    if (meant) return meant.flatMap((inner) => describe(inner, path));
  }
  return [`${keyOf(path)} is ${show(issue.input, path)}. ${issue.message}`];
}

function isWrongForm({ code, path }: Issue): boolean {
  return path.length === 0 && (code === 'invalid_type' || code === 'invalid_value' || code === 'custom');
}

function keyOf(path: Path): string {
  const steps = path.map((step) =>
    typeof step === 'string' && /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.join('').replace(/^\./, '') || 'the default export';
}

/** The message reaches the report, so text that may be a secret is left out. */
function show(value: unknown, path: Path): string {
  if (value === undefined) return 'missing';
  const maySecret = path.includes('env') || path.includes('credentials');
  if (typeof value === 'string') return maySecret ? 'a string (not shown)' : JSON.stringify(value.slice(0, 200));
  if (value === null || typeof value !== 'object' || value instanceof RegExp) return inspect(value);
  if (Array.isArray(value)) return value.length === 0 ? '[]' : 'an array';
  return 'an object';
}
