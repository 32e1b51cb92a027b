import { readFileSync } from 'node:fs';

/** A file that a user may have saved, without its BOM. Windows PowerShell's `>` writes UTF-16. */
export function readText(path: string): string {
  const bytes = readFileSync(path);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding).decode(bytes);
}
