import { afterAll, beforeAll, describe, inject, test } from 'vitest';
import { notApplicable } from '../evidence/verdict.ts';
import { announce } from './announce.ts';
import { type Check, evaluate } from './check.ts';
import type { Topic } from './define-layer.ts';
import { joinTopics } from './join-topics.ts';
import { isWanted, type Layer, skipReason } from './layer.ts';
import { LayerRun } from './layer-run.ts';
import { type FirstRun, repeatDifferences } from './repeat.ts';
import { type Slots, targetSlots } from './slots.ts';
import { adapterOf } from './target-adapter.ts';

/** The share of a layer's checks. A filter that chooses more may be one part of a split run, whose merge must be whole. */
const FEW_CHECKS = 0.25;

/** Nothing, if the topics have every check. Otherwise a type that no array has, which names the others in the error. */
type Complete<Missing> = [Missing] extends [never] ? unknown : { noTopicHasTheCheck: Missing };
type ChecksOf<Each> = Each extends { checks: infer Checks } ? keyof Checks : never;

/** Makes a Vitest suite for each target, with one test for each check in the layer's list. */
export function describeLayer<Id extends string, Topics extends Topic<never>[]>(
  layer: Layer<Id>,
  topics: Topics & Complete<Exclude<Id, ChecksOf<Topics[number]>>>,
): void {
  const plan = inject('canary');
  const { scenarios, checks } = joinTopics(layer, topics);

  const wanted = plan.targets.filter((target) => isWanted(layer, target, plan));

  const finished = new Map<string, FirstRun>();
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a hook's fixtures from this pattern.
  afterAll(async ({}, { file }) => {
    file.meta.canaryRepeats = [];
    for (const candidate of layer.comparable === false ? [] : finished.values()) {
      const { baseline, gateway } = candidate.target;
      const before = finished.get(baseline?.target?.name ?? '');
      // A live Discord needs a person for each message.
      if (!(before || baseline?.report) || gateway?.live) continue;
      file.meta.canaryRepeats.push(...(await repeatDifferences({ scenarios, checks }, candidate, before)));
    }
  });

  // A layer that no target wants is loaded only when a file filter picks it, which is a way of asking for it.
  const targets = wanted.length > 0 ? wanted : plan.targets.filter(({ baselineOf }) => !baselineOf);
  const concurrent = layer.overlapsTargets === true;
  let slots: Promise<Slots> | undefined;
  for (const target of targets) {
    const unfit = skipReason(layer, target);
    const where = { target: target.name, layer: layer.id };
    describe(target.name, { concurrent, meta: { canaryLayer: where } }, () => {
      let run: LayerRun;
      const records: FirstRun['records'] = new Map();
      // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a hook's fixtures from this pattern.
      beforeAll(async ({}, { tasks }) => {
        if (concurrent) slots ??= targetSlots(targets);
        await (await slots)?.take();
        const adapter = await adapterOf(target);
        run = new LayerRun(plan, target, adapter, layer.id);
        run.isNarrowed = tasks.filter(({ mode }) => mode === 'run').length <= tasks.length * FEW_CHECKS;
      });
      // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a hook's fixtures from this pattern.
      afterAll(async ({}, suite) => {
        try {
          if (!run) return;
          suite.meta.canaryLayer = { ...where, record: await run.close() };
          finished.set(target.name, { target, run, records });
        } finally {
          (await slots)?.release();
        }
      });

      for (const id of Object.keys(layer.checks)) {
        const check = checks[id] as Check;
        test(id, { concurrent: true, meta: { canaryCheck: { ...where, id } } }, async ({ task, skip, annotate }) => {
          const record = await evaluate(run, scenarios, id, unfit ? async () => notApplicable(unfit) : check, checks);
          task.meta.canaryCheck = { ...where, id, record };
          records.set(id, record);
          const demand = { rule: layer.checks[id as Id], ground: layer.grounds?.[id as Id] };
          await announce(record, target, demand, { skip, annotate });
        });
      }
    });
  }
}
