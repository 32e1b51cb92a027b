import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { isWanted, type Layer, skipReason } from '../engine/layer.ts';

/**
 * Starts the longest layers first, so that none runs alone at the end, and keeps Vitest from loading a layer that has
 * no target to judge. Projects are fixed before the targets are known, and the sequencer is the only hook between the
 * global setup and the first worker.
 */
export function layerSequencer(layers: Layer[]): typeof BaseSequencer {
  return class extends BaseSequencer {
    override shard(files: TestSpecification[]): Promise<TestSpecification[]> {
      return super.shard(this.#busy(files));
    }

    override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
      const seconds = ({ project }: TestSpecification): number =>
        layers.find(({ id }) => id === project.name)?.typicalSeconds ?? 0;
      return (await super.sort(this.#busy(files))).sort((a, b) => seconds(b) - seconds(a));
    }

    #busy(files: TestSpecification[]): TestSpecification[] {
      const plan = this.ctx.getRootProject().getProvidedContext().canary;
      if (!plan) return files;
      const busy = files.filter(({ project }) => {
        const layer = layers.find(({ id }) => id === project.name);
        return !layer || plan.targets.some((target) => isWanted(layer, target, plan) && !skipReason(layer, target));
      });
      // With nothing to run, Vitest would report a broken setup. The layers themselves say why they do not apply.
      return busy.length > 0 ? busy : files;
    }
  };
}
