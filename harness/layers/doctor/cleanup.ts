import { existsSync } from 'node:fs';
import { messageOf } from '../../base/errors.ts';
import type { Place } from '../../runtime/runtime.ts';
import type { Site } from './site.ts';

/** Ends the place's processes and removes its files, then looks again. Gives what is left, in words. */
export async function cleanUp(place: Place, { local, redactor }: Site, skip = false): Promise<string[]> {
  const left: string[] = [];
  try {
    if (!skip) await place.close();
    if (local) left.push(...(await leftovers(place)));
  } catch (error) {
    left.push(messageOf(error));
  }
  return redactor.value(left);
}

async function leftovers(place: Place): Promise<string[]> {
  const folders = Object.values(place.paths).filter((folder) => existsSync(folder));
  // Windows lists no processes here. There, `close` has looked for them and would have thrown.
  const processes = process.platform === 'win32' ? [] : await place.processes();
  return [...processes.map(({ pid }) => `process ${pid}`), ...folders.map((folder) => `folder ${folder}`)];
}
