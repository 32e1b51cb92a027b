// Stands in for Vitest: a main process with the reaper, and a forked worker with a target that resists ending.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { openRuntime } from '../../harness/runtime/open-runtime.ts';
import { ReaperNote } from '../../harness/runtime/reaper/notes.mjs';
import { startReaper } from '../../harness/runtime/reaper/reaper.ts';

const [role, argument] = process.argv.slice(2);

if (role === 'main') {
  const { scratch } = await startReaper('doomed');
  if (argument) new ReaperNote(scratch).write({ kind: 'cleanup', ...JSON.parse(argument) });
  fork(fileURLToPath(import.meta.url), ['worker', JSON.stringify(scratch)]);
} else {
  const scratch = JSON.parse(argument);
  const runtime = await openRuntime({ scratch }, { model: 'scripted' }, 'doomed');
  const environment = await runtime.open('stubborn');
  // Once the shell has gone, only the worker's note ties the sleeper to the run.
  const cut = await environment.spawn(['sh', '-c', 'cd /; env -i setsid sleep 300 & echo $!; read line']);
  const [cutPid] = await once(cut.stdout, 'data');
  await environment.processes();
  cut.stdin.end();
  await cut.exited;
  const stubborn = await environment.spawn(['sh', '-c', 'trap "" TERM INT HUP; echo $$; exec sleep 300']);
  const [stubbornPid] = await once(stubborn.stdout, 'data');
  console.log(
    JSON.stringify({
      scratch,
      environment: environment.paths,
      pids: [process.pid, Number(cutPid), Number(stubbornPid)],
    }),
  );

  setInterval(() => {}, 1000);
  for (let count = 0; count < 100; count++) await (await runtime.open('more')).spawn(['sleep', '300']);
}
