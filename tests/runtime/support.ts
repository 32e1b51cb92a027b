import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { openRuntime } from '../../harness/runtime/open-runtime.ts';
import { startReaper } from '../../harness/runtime/reaper/reaper.ts';
import { needs } from '../support/needs.ts';

export const needsLinux = (context) => needs(context, process.platform === 'linux', 'Linux, for setsid and /proc');

/** A run with one environment, cleaned up after the test. */
export async function openEnvironment(model = 'scripted') {
  const reaper = await startReaper('test');
  const runtime = await openRuntime({ scratch: reaper.scratch }, { model }, 'test');
  onTestFinished(() => runtime.close().finally(reaper.finish));
  return { reaper, runtime, environment: await runtime.open('place') };
}

/** Asks the system, not the code under test. A zombie counts as gone. */
export function stateOf(pid) {
  try {
    const state = readFileSync(`/proc/${pid}/status`, 'utf8').match(/^State:\s+(\S)/m)[1];
    return 'ZX'.includes(state) ? 'gone' : state === 'T' ? 'stopped' : 'alive';
  } catch {
    return 'gone';
  }
}

/** A process that the test starts by itself, as a user might. */
export async function bystander(options) {
  const child = spawn('sleep', ['300'], { stdio: 'ignore', ...options });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child, 'spawn');
  return child.pid;
}

/** The command lines of the processes whose arguments or environment hold this text. */
export function processesNaming(text) {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const [command, environment] = ['cmdline', 'environ'].map((name) =>
          readFileSync(`/proc/${pid}/${name}`, 'utf8'),
        );
        return (command + environment).includes(text) ? [command.replaceAll('\0', ' ')] : [];
      } catch {
        return [];
      }
    });
}
