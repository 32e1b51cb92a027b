// The discord layer on the control image, against the same layer in another checkout of this project.
// Usage: scripts/testbed npx tsx bench/discord.ts FOLDER
import { canaryRun, holdTo, medians } from './measure.ts';

const root = process.argv[2];
if (!root) throw new Error('Name the folder of another checkout, in which `npm ci` has run.');
const image = { CANARY_IMAGE: 'agent-canary-test/control' };
const seconds = await medians({
  'the layer': canaryRun('discord', image),
  'the other checkout': canaryRun('discord', image, { root }),
});
holdTo('Against the other checkout, the layer takes', seconds['the layer'] / seconds['the other checkout'], 2);
