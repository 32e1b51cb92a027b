// Gives a real CLI the live task in each broken world, and prints one line of JSON for each.
// Usage: scripts/offline node --import tsx tests/doctor/examine-broken.ts RUNTIME FAULT...
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ALL_RUNTIMES } from '../../adapters/doctor/runtimes.ts';
import { discover } from '../../harness/layers/doctor/discover.ts';
import { Machine } from '../../harness/layers/doctor/machine.ts';
import { runTask } from '../../harness/layers/doctor/task.ts';
import { breakWorld } from './broken-world.ts';

const [name, ...faults] = process.argv.slice(2);
const adapter = ALL_RUNTIMES.find((each) => each.name === name);
const clean = { ...process.env };
const { command } = await discover(adapter, { root: process.cwd(), env: clean });

for (const fault of faults) {
  const home = mkdtempSync(join(tmpdir(), 'canary-user-'));
  const world = await breakWorld(adapter, fault, home, command);
  process.env = { ...clean, ...world.env };
  const machine = new Machine({ root: home, env: process.env, notify: console.error });
  try {
    const doctorEnv = machine.doctorEnv(adapter);
    // The probe is left out, because it is the same in every world.
    const task = await runTask(doctorEnv, { cli: adapter.doctor, program: await doctorEnv.locate(), model: 'live' });
    console.log(JSON.stringify({ fault, ...task }));
  } finally {
    await machine.close();
    await world.close();
    rmSync(home, { recursive: true });
  }
}
