import { existsSync } from 'node:fs';
import { messageOf } from '../../base/errors.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { DoctorEnvironment } from './environment.ts';

/** Ends the environment's processes and removes its files, then looks again. Gives what is left, in words. */
export async function cleanUp(
  environment: TargetEnvironment,
  { local, redactor }: DoctorEnvironment,
  skip = false,
): Promise<string[]> {
  const left: string[] = [];
  try {
    if (!skip) await environment.close();
    if (local) left.push(...(await leftovers(environment)));
  } catch (error) {
    left.push(messageOf(error));
  }
  return redactor.value(left);
}

async function leftovers(environment: TargetEnvironment): Promise<string[]> {
  const folders = Object.values(environment.paths).filter((folder) => existsSync(folder));
  // Windows lists no processes here. There, `close` has looked for them and would have thrown.
  const processes = process.platform === 'win32' ? [] : await environment.processes();
  return [...processes.map(({ pid }) => `process ${pid}`), ...folders.map((folder) => `folder ${folder}`)];
}
