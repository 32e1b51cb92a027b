import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isObject, show } from '../base/json.ts';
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

export interface LayerChoice {
  /** The layers to run, in the report's order. To add one: `(builtIn) => [...builtIn, mine]`. */
  layers?: Layer[] | ((builtIn: Layer[]) => Layer[]);
  /** Your own suites. Their rows come after the layers'. */
  suites?: OwnSuite[];
}

/** The layers and suites that `canary()` was given, checked, and each with the absolute path of its file. */
export function chooseLayers(choice: LayerChoice, builtIn: readonly Layer[]): Layer[] {
  const layers = typeof choice.layers === 'function' ? choice.layers([...builtIn]) : (choice.layers ?? builtIn);
  const suites = choice.suites ?? [];
  if (!Array.isArray(layers)) {
    throw startupError('canary(): `layers` must be a list of layers, or a function that gives one.');
  }
  if (!Array.isArray(suites)) throw startupError('canary(): `suites` must be a list of { id, file }.');

  const ids: string[] = [];
  const toRow = (given: OwnSuite | undefined, where: string): Pick<Layer, 'id' | 'title' | 'file'> => {
    if (typeof given?.id !== 'string' || !/^[a-z\d][\w-]*$/i.test(given.id)) {
      throw startupError(`${where}.id is ${show(given?.id)}. Give a name of letters, digits, "_" and "-".`);
    }
    const { id, title = id } = given;
    if (pick(id, ids)) throw startupError(`${where}.id is "${id}", which another row has. Choose another.`);
    ids.push(id);
    return { id, title, file: locate(given.file, where) };
  };
  return [
    ...layers.map((layer: Layer, index) => {
      const where = `canary(): layers[${index}]`;
      const row = toRow(layer, where);
      if (isObject(layer.checks)) return { ...layer, ...row };
      throw startupError(`${where} has no \`checks\`. Make it with defineLayer, or list a suite under \`suites\`.`);
    }),
    ...suites.map((suite, index) => {
      const where = `canary(): suites[${index}]`;
      if (isObject(suite) && 'checks' in suite) {
        throw startupError(`${where} is a layer. Add it with \`layers: (builtIn) => [...builtIn, yours]\`.`);
      }
      // Each fixture knows which protocol it needs.
      return { ...toRow(suite, where), speaks: 'any', checks: {}, own: true };
    }),
  ];
}

function locate(given: string | URL | undefined, where: string): string {
  if (!given) throw startupError(`${where}.file is missing. Give the path of its test file.`);
  const path = typeof given === 'string' ? given : fileURLToPath(given);
  const file = isFile(path) ? resolve(path) : resolve(findProjectRoot(process.cwd()), path);
  if (isFile(file)) return file;
  throw startupError(`${where}.file is ${file}, which is not a file. Name one file, not a pattern.`);
}
