import type { TestCase, TestModule, TestSuite } from 'vitest/node';
import type { Layer } from '../harness/engine/layer.ts';
import type { LayerMeta, RepeatMeta } from '../harness/evidence/records.ts';
import type { Redactor } from '../harness/evidence/redactor.ts';
import type { Run, SeenTest } from './run.ts';
import { errorText } from './run-redactor.ts';
import type { Problem } from './schema.ts';

type Collected = Pick<Run, 'tests' | 'suites' | 'problems' | 'othersFailed'>;

/** Reads the records, and the errors from all four places where Vitest keeps them. */
export function collect(
  modules: readonly TestModule[],
  unhandled: readonly unknown[],
  layers: Layer[],
  redactor: Redactor,
): Collected {
  const collected: Collected = { tests: [], suites: [], problems: [] };
  const layerByFile = new Map<unknown, string>();
  const otherFiles = new Set<unknown>();
  const report = (what: string, error: unknown, scope: Omit<Problem, 'message'>): void => {
    collected.problems.push({ message: `${what}: ${errorText(error, redactor)}`, ...scope });
  };

  for (const module of modules) {
    const suites = [...module.children.allSuites()];
    const metas = suites.flatMap((suite) => suite.meta().canaryLayer ?? []);
    const layer = layers.find(({ id }) => id === module.project.name)?.id ?? metas[0]?.layer;
    // The user's other projects may run beside ours.
    if (layer === undefined) {
      otherFiles.add(module.moduleId);
      collected.othersFailed ||= module.state() === 'failed';
      continue;
    }
    layerByFile.set(module.moduleId, layer);
    const { canaryLayers = [], canaryRepeats = [] } = module.meta();
    collected.suites.push(...[...metas, ...canaryLayers].map((meta) => withRepeatTranscripts(meta, canaryRepeats)));

    const what = module.children.size ? `A hook of the ${layer} layer failed` : `The ${layer} layer did not load`;
    for (const error of module.errors()) report(what, error, { layer });
    for (const suite of suites) {
      for (const error of suite.errors()) report(what, error, { layer, target: enclosing(suite)?.target });
    }
    for (const test of module.children.allTests()) {
      const seen = seenTest(test, redactor);
      const { state, errors } = test.result();
      if (seen) collected.tests.push(withRepeatRecord(seen, canaryRepeats));
      else if (state === 'failed') {
        const scope = { layer, target: enclosing(test.parent)?.target };
        report(`The test "${redactor.text(test.name)}", which is not a check, failed`, errors[0], scope);
      }
    }
  }
  for (const error of unhandled) {
    const file = (error as { VITEST_TEST_PATH?: string } | null)?.VITEST_TEST_PATH;
    if (otherFiles.has(file) && !layerByFile.has(file)) collected.othersFailed = true;
    else report('An error was not handled', error, { layer: layerByFile.get(file) });
  }
  return collected;
}

function seenTest(test: TestCase, redactor: Redactor): SeenTest | undefined {
  const meta = test.meta().canaryCheck;
  if (!meta) return undefined;
  const result = test.result();
  const message = result.state === 'skipped' ? result.note : result.errors?.[0];
  return {
    ...meta,
    state: result.state,
    filteredOut: isFilteredOut(test),
    flaky: test.diagnostic()?.flaky,
    message: message ? errorText(message, redactor) : undefined,
  };
}

/** Vitest marks such a test exactly as it does one with `.skip`, so the pattern is tried again here. */
function isFilteredOut(test: TestCase): boolean {
  const pattern = test.project.vitest.config.testNamePattern;
  if (!pattern || test.result().state !== 'skipped') return false;
  const names = [test.name];
  for (let { parent } = test; parent.type === 'suite'; parent = parent.parent) names.unshift(parent.name);
  return names.join(' ').search(pattern) < 0;
}

function withRepeatRecord(test: SeenTest, repeats: RepeatMeta[]): SeenTest {
  const records = repeats.find(({ target }) => target === test.target)?.records;
  return { ...test, record: records?.find(({ id }) => id === test.id) ?? test.record };
}

function withRepeatTranscripts(meta: LayerMeta, repeats: RepeatMeta[]): LayerMeta {
  const { record } = meta;
  const more = repeats.find(({ target }) => target === meta.target)?.transcripts ?? [];
  return { ...meta, record: record && { ...record, transcripts: [...record.transcripts, ...more] } };
}

function enclosing(suite: TestSuite | TestModule): LayerMeta | undefined {
  return suite.type === 'module' ? undefined : (suite.meta().canaryLayer ?? enclosing(suite.parent));
}
