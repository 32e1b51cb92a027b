import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { show } from '../base/json.ts';
import { pick } from '../base/suggest.ts';
import { isFile } from '../base/user-paths.ts';
import type { Layer } from '../engine/layer.ts';
import { findProjectRoot } from '../plan/project-root.ts';
import { startupError } from './quiet-errors.ts';

/** A suite of your own, which is one Vitest project and one row of the report. */
export interface OwnSuite {
  /** The name for `--project`, and the row's id. */
  id: string;
  /** The row's heading. The default is the id. */
  title?: string;
  /** Its one test file, which may import others. A path is taken from the current folder, or else from the project's. */
  file: string | URL;
}

export function ownLayers(suites: readonly OwnSuite[], builtIn: readonly Layer[]): Layer[] {
  if (!Array.isArray(suites)) throw startupError('canary(): `suites` must be a list of { id, file }.');
  const ids = builtIn.map(({ id }) => id);
  return suites.map((suite: OwnSuite | undefined, index) => {
    const where = `canary(): suites[${index}]`;
    if (typeof suite?.id !== 'string' || !/^[a-z\d][\w-]*$/i.test(suite.id)) {
      throw startupError(`${where}.id is ${show(suite?.id)}. Give a name of letters, digits, "_" and "-".`);
    }
    const { id, title = id } = suite;
    if (pick(id, ids)) throw startupError(`${where}.id is "${id}", which another row has. Choose another.`);
    ids.push(id);
    if (!suite.file) throw startupError(`${where}.file is missing. Give the path of the suite's test file.`);
    const file = typeof suite.file === 'string' ? locate(suite.file) : fileURLToPath(suite.file);
    if (!isFile(file))
      throw startupError(`${where}.file is ${file}, which is not a file. Name one file, not a pattern.`);
    // Each fixture knows which protocol it needs.
    return { id, title, file, speaks: 'any', checks: {}, own: true };
  });
}

function locate(file: string): string {
  return isFile(file) ? resolve(file) : resolve(findProjectRoot(process.cwd()), file);
}
