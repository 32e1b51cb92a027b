import { stripVTControlCharacters } from 'node:util';
import { messageOf, UsageError } from '../base/errors.ts';

/** Imports a module by its absolute path. It must understand TypeScript, which Node 20 does not. */
export type ImportModule = (path: string) => Promise<{ default?: unknown }>;

/** The default export of a file that the user wrote. `define` is the helper that such a file calls. */
export async function importDefault(
  importModule: ImportModule,
  { path, label, define }: { path: string; label: string; define: string },
): Promise<unknown> {
  let exported: unknown;
  try {
    exported = await (await importModule(path)).default;
  } catch (error) {
    throw new UsageError(`${label} could not be loaded. Fix this error in it: ${withoutCodeFrame(messageOf(error))}`);
  }
  if (exported !== undefined) return exported;
  throw new UsageError(`${label} has no default export. Write: export default ${define}({ ... })`);
}

/** A parser draws the place of an error in a box, which does not survive in a report's one line. */
function withoutCodeFrame(message: string): string {
  return stripVTControlCharacters(message)
    .replace(/^Transform failed.*/, '')
    .replace(/\s*╭─\[ ?(.*?) ?\][^╯]*╯/g, ' ($1)')
    .trim();
}
