import { messageOf, UsageError } from '../harness/base/errors.ts';
import { readText } from '../harness/base/read-text.ts';
import { type Report, reportSchema } from './schema.ts';
import { SCHEMA_VERSION } from './schema-version.ts';

const FIX = 'Run the canary to write a new one.';

/** Reads a `report.json`, and refuses one that is damaged or was written by a newer version. `text` is its content, if known. */
export async function readReport(file: string, text?: string): Promise<Report> {
  let json: { schemaVersion?: unknown } | null;
  try {
    json = JSON.parse(text ?? readText(file));
  } catch (cause) {
    throw new UsageError(`Cannot read the report ${file}: ${messageOf(cause)}. ${FIX}`, { cause });
  }
  const version = json?.schemaVersion;
  if (typeof version === 'number' && version > SCHEMA_VERSION) {
    throw new UsageError(
      `${file} has schema version ${version}, and this agent-canary reads up to ${SCHEMA_VERSION}. Upgrade agent-canary.`,
    );
  }
  const parsed = reportSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new UsageError(`${file} is not a canary report: ${issue?.path.join('.') || 'top'}: ${issue?.message}. ${FIX}`);
}
