import { join } from 'node:path';
import { build } from 'esbuild';
import { REPO } from '../support/run-canary.ts';

/** The entry is read and not run, since `agent-canary/test` loads only in a suite. */
export async function exportsOf(entry) {
  const options = { bundle: true, packages: 'external', platform: 'node', format: 'esm', metafile: true, write: false };
  const { metafile } = await build({ ...options, entryPoints: [join(REPO, entry)] });
  return Object.values(metafile.outputs).flatMap((output) => output.exports);
}
