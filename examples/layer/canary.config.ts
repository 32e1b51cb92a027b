import { defineCanary, type LayerSettings } from 'agent-canary';
import type { deploy } from './deploy/layer.js';

export default defineCanary({
  targets: { control: { adapter: 'control' } },
  layers: {
    // For a machine or an image that has Node and no curl.
    deploy: { client: `node -e 'fetch(process.argv[1], { method: "POST" })'` } satisfies LayerSettings<typeof deploy>,
  },
});
