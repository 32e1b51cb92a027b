import { messageOf, UsageError } from '../harness/base/errors.ts';
import { readText } from '../harness/base/read-text.ts';
import { findCauses } from './causes.ts';
import { type Report, type Row, reportSchema, type StoredTarget, type TargetReport } from './schema.ts';
import { SCHEMA_VERSION } from './schema-version.ts';

const FIX = 'Run the canary to write a new one.';

/** The first release's layers whose failures are not the agent's. Its rows do not say so. */
const SIDES: ReadonlyMap<string, Row['side']> = new Map([
  ['image', 'image'],
  ['rollback', 'image'],
  ['discord', 'gateway'],
  ['openclaw', 'gateway'],
]);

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
  if (parsed.success) return { ...parsed.data, targets: parsed.data.targets.map(withTypedFields).map(withCauses) };
  const [issue] = parsed.error.issues;
  throw new UsageError(`${file} is not a canary report: ${issue?.path.join('.') || 'top'}: ${issue?.message}. ${FIX}`);
}

/** The first release wrote these only as display text. Its wording is spelled out here, so that today's may change. */
function withTypedFields(target: StoredTarget): StoredTarget {
  const { Image, Digest = '', PR, 'PR head': heads = '' } = target.facts;
  const commits = heads.split('; ').filter((head) => /^[\da-f]+$/.test(head));
  const named = PR?.split('; ').flatMap((name) =>
    commits.length > 0 ? commits.map((head) => ({ name, head })) : { name },
  );
  const kind =
    target.unready === 'No check could be compared with the baseline.' ? 'nothing-compared' : 'changes-unknown';
  return {
    ...target,
    image: target.image ?? Image,
    digest: target.digest ?? /^sha256:[\da-f]{64}/.exec(Digest)?.[0],
    pullRequests: target.pullRequests ?? named,
    baseline: target.baseline && {
      ...target.baseline,
      changes: target.baseline.changes.map((change) =>
        change.what === 'Start-up time' ? { ...change, timing: true } : change,
      ),
    },
    unreadyKind: target.unreadyKind ?? (target.unready ? kind : undefined),
  };
}

function withCauses({ causes, ...target }: StoredTarget): TargetReport {
  if (causes) return { ...target, causes };
  const rows = target.rows.map((row) => ({ ...row, side: SIDES.get(row.id) }));
  return { ...target, rows, ...findCauses(rows, target.checks) };
}
