import { constants } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import { basename, extname, isAbsolute, relative, resolve, sep } from 'node:path';
import type { FileRules, Part } from '../a2a.ts';

const DEFAULT_MAX_BYTES = 20 * 1024 * 1024;
const MIME_TYPES: Record<string, string> = {
  '.txt': 'text/plain',
  '.md': 'text/markdown',
  '.csv': 'text/csv',
  '.json': 'application/json',
  '.pdf': 'application/pdf',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
};

export type FileRefusal = 'not-found' | 'outside-roots' | 'symlink' | 'not-file' | 'hardlink' | 'too-large';

/** The file as a part, or why the model may not have it. */
export async function readAllowed(path: string, rules: FileRules, name = basename(path)): Promise<Part | FileRefusal> {
  const { allowedRoots, maxBytes = DEFAULT_MAX_BYTES } = rules;
  const named = resolve(allowedRoots[0] ?? '', path);
  const real = await realpath(named).catch(() => undefined);
  if (!real) return 'not-found';
  const roots = await Promise.all(allowedRoots.map((root) => realpath(root).catch(() => undefined)));
  if (!roots.some((root) => root && isInside(root, real))) return 'outside-roots';

  // Without O_NONBLOCK, opening a FIFO waits for a writer.
  const file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    () => undefined,
  );
  if (!file) return 'not-found';
  try {
    const opened = await file.stat();
    // A folder on the way may have been swapped for a link since the path was resolved.
    const now = (await realpath(real).catch(() => '')) === real && (await stat(real).catch(() => undefined));
    if (!now || now.ino !== opened.ino || now.dev !== opened.dev) return 'symlink';
    if (!opened.isFile()) return 'not-file';
    if (opened.nlink > 1) return 'hardlink';
    if (opened.size > maxBytes) return 'too-large';
    const bytes = await file.readFile();
    if (bytes.length > maxBytes) return 'too-large';
    const mimeType = MIME_TYPES[extname(name).toLowerCase()] ?? 'application/octet-stream';
    return { kind: 'file', file: { name, mimeType, bytes: bytes.toString('base64') } };
  } finally {
    await file.close();
  }
}

function isInside(root: string, path: string): boolean {
  const route = relative(root, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}
