import type { ViteUserConfig } from 'vitest/config';
import type { CanaryConfig } from './harness/config/schema.ts';
import type { Layer } from './harness/engine/layer.ts';
import type { LayerChoice, OwnSuite } from './harness/vitest/choose-layers.ts';

export { type Adapter, defineAdapter } from './harness/config/adapter.ts';
export { defineGateway, type GatewayAdapter } from './harness/config/gateway-adapter.ts';
export type { GatewayFeatures } from './harness/config/gateway-features.ts';
export { everyChange } from './harness/config/policy.ts';
export type { CanaryConfig, TargetConfig } from './harness/config/schema.ts';
export type { KnownFailure } from './harness/config/target.ts';
export { defineLayer, type LayerSettings } from './harness/engine/define-layer.ts';
export type { Ground } from './harness/evidence/ground.ts';
export type { Layer, OwnSuite };

/** Types the default export of `canary.config.ts`. It is checked when a run starts. */
export function defineCanary(config: CanaryConfig): CanaryConfig {
  return config;
}

export interface CanaryOptions extends LayerChoice {
  /** Your own Vitest config, to which the layers are added as more projects. */
  beside?: ViteUserConfig | Promise<ViteUserConfig>;
}

/** The default export of `vitest.config.ts`: one project per layer, the global setup and the reporter. */
export async function canary(options: CanaryOptions = {}): Promise<ViteUserConfig> {
  // Configs and adapters import this file too, also in workers. They should not pay for what only Vitest's config needs.
  const [{ vitestConfig }, { chooseLayers }, { CanaryReporter }, { notStartedPlugin }, { EarlierReports }, { LAYERS }] =
    await Promise.all([
      import('./harness/vitest/vitest-config.ts'),
      import('./harness/vitest/choose-layers.ts'),
      import('./reports/reporter.ts'),
      import('./reports/not-started.ts'),
      import('./reports/baseline/earlier-reports.ts'),
      import('./suites/layers.ts'),
    ]);
  const layers = chooseLayers(options, LAYERS);
  const earlier = new EarlierReports();
  return vitestConfig(
    {
      layers,
      createReporter: (out) => new CanaryReporter({ layers, out, earlier }),
      loadBaselines: (targets) => earlier.load(targets),
      createPlugins: (outputFolder) => [notStartedPlugin(layers, outputFolder)],
    },
    await options.beside,
  );
}
