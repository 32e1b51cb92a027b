import { buildReport } from '../../reports/build-report.ts';
import { emptyRun } from '../../reports/run.ts';

const STATES = { pass: 'passed', warn: 'passed', fail: 'failed' };

export const KNOWN = { result: 'fail', known: [{ source: 'adapter', reason: 'An upstream bug.', version: '1.2.3' }] };
export const blockedBy = (id) => ({ result: 'not-verified', reason: `It depends on ${id}.`, blockedBy: id });

export const layer = (id, checks, grounds) => ({
  id,
  title: `The ${id} layer`,
  file: `/${id}.test.ts`,
  checks: Object.fromEntries(checks.map((check) => [check, `The rule of ${check}.`])),
  grounds,
});

export const target = (name, more = {}) => ({
  name,
  selfTest: false,
  commandLine: `${name} --acp`,
  model: 'scripted',
  faults: [],
  knownFailures: [],
  env: {},
  credentials: { env: [], files: [] },
  ...more,
});

export const plan = (...targets) => ({ id: 'run-1', reproduce: 'npx vitest run --project acp', targets });

/** A test as the engine would leave it. `given` is a result, or part of a record with any of Vitest's own fields. */
export function seen(id, given, where = {}) {
  const { state, flaky, message, ...fields } = typeof given === 'string' ? { result: given } : given;
  const meta = { target: 'agent', layer: 'acp', id, ...where };
  const record = fields.result && { id, layer: meta.layer, reason: `Saw ${id}.`, evidence: [], ...fields };
  const usual = fields.result === 'fail' && fields.known ? 'skipped' : (STATES[fields.result] ?? 'skipped');
  return { ...meta, record, state: state ?? usual, flaky, message };
}

export const suite = (where = {}, record = {}) => ({
  target: 'agent',
  layer: 'acp',
  ...where,
  record: {
    basis: ['scripted model'],
    changes: [],
    facts: {},
    refusedHosts: [],
    sections: [],
    transcripts: [],
    ...record,
  },
});

/** The report of `vitest --project acp` on one target with these checks, by id. `more` changes the run. */
export function reportOf(checks, more = {}) {
  return buildReport({
    ...emptyRun([layer('acp', Object.keys(checks))], 'finished'),
    plan: plan(target('agent')),
    named: ['acp'],
    scheduled: ['acp'],
    tests: Object.entries(checks).map(([id, given]) => seen(id, given)),
    suites: [suite()],
    ...more,
  });
}
