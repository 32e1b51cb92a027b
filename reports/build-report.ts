import type { Versions } from '../harness/base/versions.ts';
import type { TargetImage } from '../harness/config/target-image.ts';
import { pullRequestFacts } from '../harness/config/target-pull-request.ts';
import { redactValues } from '../harness/evidence/redact-records.ts';
import type { Redactor } from '../harness/evidence/redactor.ts';
import { withBaseline } from './baseline/of-run.ts';
import { conclude, type Findings } from './conclude.ts';
import { joinFacts } from './facts.ts';
import { type LayerResult, reconcile } from './reconcile.ts';
import { type RowSpec, rowSpecs, STANDARD_ROWS } from './rows.ts';
import { concerns, type Run } from './run.ts';
import { runRedactor } from './run-redactor.ts';
import type { Problem, Report, Row, TargetReport } from './schema.ts';
import { SCHEMA_VERSION } from './schema-version.ts';

const STATUS_PROBLEMS: Partial<Record<Run['status'], string>> = {
  unfinished: 'This run did not finish. It is still going, or it was stopped before it could write its results.',
  interrupted: 'This run was interrupted.',
};

export function buildReport(seen: Run): Report {
  const status = STATUS_PROBLEMS[seen.status];
  const run = { ...seen, problems: [...(status ? [{ message: status }] : []), ...seen.problems] };
  const redactor = runRedactor(run.plan);
  const names = new Set([
    ...(run.plan?.targets ?? []).map(({ name }) => name),
    ...[...run.suites, ...run.tests].map(({ target }) => target),
  ]);
  for (const { name, baselineOf } of run.plan?.targets ?? []) if (baselineOf) names.delete(name);
  const built = [...names].map((name) => buildTarget(run, name, redactor));
  const targets = built.map(({ target }) => target);
  const problems = [...run.problems, ...built.flatMap((each) => each.problems)];
  if (!targets.length && !problems.length) problems.push({ message: 'Nothing was verified: the run had no target.' });
  const ok = !problems.length && targets.every((target) => !target.blockers.length);
  return {
    schemaVersion: SCHEMA_VERSION,
    status: run.status,
    ok,
    ready: ok && targets.every((target) => target.ready),
    selfTest: targets.length > 0 && targets.every((target) => target.selfTest),
    runId: run.plan?.id,
    startedAt: run.startedAt.toISOString(),
    durationMs: Math.round(run.durationMs),
    reproduce: run.plan && redactor.text(run.plan.reproduce),
    shard: run.shard,
    problems,
    targets,
  };
}

function buildTarget(run: Run, name: string, redactor: Redactor): { target: TargetReport; problems: Problem[] } {
  const planned = run.plan?.targets.find((target) => target.name === name);
  const own = gather(run, name, redactor);
  const compared = withBaseline(run, own.findings, redactor, (baseline) => gather(run, baseline, redactor).findings);
  const problems = [...own.problems, ...compared.problems];

  // These are the canary's own troubles while it ran the baseline, such as a failed cleanup. They fail Vitest too.
  const withIt = planned?.baseline?.target?.name;
  const beside = run.problems
    .filter(({ target }) => withIt && target === withIt)
    .map(({ message }) => ({ message: `While the baseline ran: ${message}` }));
  const target = conclude(compared.findings, {
    changes: (planned?.changes ?? []).map((change) => ({ ...change, because: redactor.value(change.because) })),
    problems: [...run.problems.filter((each) => concerns(each, name)), ...beside, ...problems],
    isShard: Boolean(run.shard),
  });
  return { target, problems };
}

function gather(run: Run, name: string, redactor: Redactor): { findings: Findings; problems: Problem[] } {
  const planned = run.plan?.targets.find((target) => target.name === name);
  const tested = run.tests.filter((test) => test.target === name).map((test) => test.layer);
  const shown = ({ id, layer }: RowSpec): boolean =>
    STANDARD_ROWS.has(id) ||
    layer?.own ||
    tested.includes(id) ||
    run.named.includes(id) ||
    run.problems.some((problem) => problem.layer === id && concerns(problem, name));
  const layers = rowSpecs(run.layers, tested)
    .filter(shown)
    .map((spec) => ({ spec, ...reconcile(run, name, spec) }));

  const { reference, resolved, platform } = planned?.image ?? {};
  const attached = layers.map(({ record }) => record?.attachedImageId).find(Boolean);
  const pull = planned?.pullRequest;
  const versions: Versions = Object.assign({}, ...layers.map(({ record }) => record?.versions), planned?.versions);
  const findings: Findings = {
    name,
    selfTest: planned?.selfTest ?? false,
    command: planned && redactor.text(planned.commandLine),
    image: redactor.value(reference),
    digest: resolved?.digest ?? resolved?.id ?? attached,
    platform: resolved?.platform ?? platform,
    versions: Object.keys(versions).length > 0 ? versions : undefined,
    blockOn: planned?.blockOn,
    model: planned?.model,
    discord: planned?.gateway?.live && 'live',
    faults: [...new Set([...(planned?.faults ?? []), ...(planned?.gateway?.faults ?? [])])],
    pullRequests: pull && [{ name: redactor.text(pull.name), head: pull.head }],
    facts: {
      ...redactValues(pullRequestFacts(planned), redactor),
      // A layer that starts a pod says more.
      ...(resolved && { 'Platform and runtime': platformAndEngine(resolved) }),
      ...joinFacts(layers.map(({ record }) => record?.facts)),
    },
    unready: redactor.value(planned?.changesUnknown),
    unreadyKind: planned?.changesUnknown ? 'changes-unknown' : undefined,
    rows: layers.map((layer) => buildRow(layer.spec, layer, run.named.includes(layer.spec.id))),
    checks: layers.flatMap((layer) => layer.checks),
  };
  return { findings, problems: layers.flatMap((layer) => layer.problems) };
}

function platformAndEngine({ platform, engine }: NonNullable<TargetImage['resolved']>): string {
  return `${platform} (${engine.name}${platform.startsWith(engine.platform) ? '' : `, on ${engine.platform}`})`;
}

/** `conclude` gives a row that ran its result. */
function buildRow({ id, title, layer }: RowSpec, { record, notRun, unfit }: LayerResult, named: boolean): Row {
  return {
    id,
    title,
    result: unfit ? 'not-applicable' : 'not-verified',
    side: layer?.side,
    reason: notRun ?? '',
    ran: !notRun,
    named,
    known: false,
    basis: record?.basis ?? [],
    interim: record?.interim,
    changes: record?.changes ?? [],
    refusedHosts: record?.refusedHosts ?? [],
    sections: record?.sections ?? [],
    traits: record?.traits,
    transcripts: record?.transcripts ?? [],
  };
}
