// A run's wall time, against the machine's CPU time divided by its cores. At 1, no core was ever idle.
// Usage: [scripts/testbed] npx tsx bench/idle-cores.ts [LAYER]       CANARY_* choose the target.
import { cpus } from 'node:os';
import { canaryRun, holdTo } from './measure.ts';

/** Of the whole machine, so that the engine and its containers count. */
function busySecondsPerCore(): number {
  const busy = cpus().map(({ times: { user, nice, sys, irq } }) => user + nice + sys + irq);
  return busy.reduce((sum, ms) => sum + ms, 0) / busy.length / 1000;
}

const [busyBefore, start] = [busySecondsPerCore(), performance.now()];
// A target's defects make the exit code non-zero, and the run is whole all the same.
await canaryRun(process.argv[2])().catch((error: Error) => console.log(error.message.slice(-2000)));
const wall = (performance.now() - start) / 1000;
const busy = busySecondsPerCore() - busyBefore;
console.log(`Wall time ${wall.toFixed(1)} s, CPU time for each core ${busy.toFixed(1)} s`);
holdTo('The run takes', wall / busy, 1.25);
