// The outside process. Its stdin closes when the process that started it dies, however that happens.
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { removeFolder } from '../process/remove-folder.mjs';
import { killWorkers, sweep } from './sweep.mjs';

/** @type {import('./sweep.mjs').Run} */
const run = JSON.parse(process.argv[2] ?? '');

// A cancelled CI job signals every process that it finds, and that is when this one is needed.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});

await finished(process.stdin.resume()).catch(() => {});
await killWorkers(run);
await Promise.all(run.ownersFolders.map(removeFolder));
await sweep(run);
// A child that a worker was starting when it died becomes recognisable only after its exec.
await delay(200);
await sweep(run);
process.exit();
