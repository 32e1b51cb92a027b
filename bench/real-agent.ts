// The acp layer on a real agent: against one check, against one start, and against another checkout of this project.
// Usage: scripts/offline CANARY_AGENT=NAME [BENCH_CHECKOUT=FOLDER] npx tsx bench/real-agent.ts
import { type Contender, canaryRun, holdTo, medians } from './measure.ts';

const root = process.env.BENCH_CHECKOUT;
const only = (id: string): { args: string[] } => ({ args: ['-t', ` ${id}$`] });
const seconds = await medians({
  'the layer': canaryRun('acp'),
  'one start and three turns': canaryRun('acp', {}, only('turn.reply')),
  'auth.terminal-gated': canaryRun('acp', {}, only('auth.terminal-gated')),
  'tool.settled': canaryRun('acp', {}, only('tool.settled')),
  ...((root ? { 'the other checkout': canaryRun('acp', {}, { root }) } : {}) as Record<
    'the other checkout',
    Contender
  >),
});
const layer = seconds['the layer'];
console.log(`The layer takes ${(layer / seconds['one start and three turns']).toFixed(1)} times one start`);
holdTo('A check on the first frame takes', seconds['auth.terminal-gated'] / layer, 0.25);
holdTo('A check on tool calls takes', seconds['tool.settled'] / layer, 0.25);
if (root) holdTo('Against the other checkout, the layer takes', layer / seconds['the other checkout'], 0.7);
