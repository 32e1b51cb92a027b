import type { GatewayAdapter } from '../../config/gateway-adapter.ts';
import { type FeatureName, featuresAt, type GatewayFeatures } from '../../config/gateway-features.ts';
import type { Target } from '../../config/target.ts';
import { notOffered, VerdictError } from '../../evidence/verdict.ts';

/** The features that this release of the target's gateway has. */
export class Features {
  readonly present: Partial<GatewayFeatures>;
  readonly #adapter: GatewayAdapter;
  readonly #version: string | undefined;

  constructor(adapter: GatewayAdapter, { versions }: Target) {
    this.#adapter = adapter;
    this.#version = versions?.gateway;
    this.present = featuresAt(adapter.features, this.#version);
  }

  /** Ends the scenario as Not applicable if the gateway lacks it. */
  require<Name extends FeatureName>(name: Name): GatewayFeatures[Name] {
    const feature = this.present[name];
    if (feature) return feature as GatewayFeatures[Name];
    const range = this.#adapter.features?.[name]?.versions;
    const reason = range
      ? `The gateway has the feature \`${name}\` in ${range}, and this is ${this.#version}.`
      : `The gateway's adapter does not declare the feature \`${name}\`.`;
    throw new VerdictError(notOffered(reason));
  }
}
