// What goes into the package. It is named here, because a clone may also hold its user's suites and reports.
import { readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';

const FOLDERS = ['adapters', 'experimental', 'fixtures', 'harness', 'presets', 'reports', 'schemas', 'suites'];
const ENTRIES = ['acp', 'canopy', 'discord', 'index', 'layer', 'openclaw', 'test'].map((name) => `${name}.ts`);
/** Only this repository's own tests use these. */
const TEST_INPUTS = /^fixtures\/(agents|images|old-codex|openab-agents|openclaw)\//;

/**
 * Every file below a folder, relative to it and with forward slashes.
 * @param {string} folder
 */
export function filesBelow(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'));
}

/**
 * The entry files at the top, and all that is in the product's folders.
 * @param {string} root
 */
export function shippedFiles(root) {
  const below = FOLDERS.flatMap((name) => filesBelow(join(root, name)).map((file) => `${name}/${file}`));
  return [...ENTRIES, ...below.filter((file) => !TEST_INPUTS.test(file))];
}
