import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';

/** Files by absolute path. They belong to root, and the default mode is 644. */
export type Files = Record<string, { content: string | Uint8Array; mode?: number }>;

export async function packFiles(files: Files): Promise<Buffer> {
  const archive = (await import('tar-stream')).pack();
  for (const [path, { content, mode = 0o644 }] of Object.entries(files)) {
    archive.entry({ name: path.replace(/^\/+/, ''), mode }, Buffer.from(content));
  }
  archive.finalize();
  return buffer(archive);
}

/** What the engine's archive of one path holds: a file's content, a link's target, or neither. */
export async function unpackFirst(archive: Readable): Promise<{ content?: Buffer; link?: string }> {
  const entries = (await import('tar-stream')).extract();
  archive.on('error', (error) => entries.destroy(error)).pipe(entries);
  try {
    for await (const entry of entries) {
      const { type, linkname } = entry.header;
      if (type === 'symlink' && linkname) return { link: linkname };
      return type === 'file' ? { content: await buffer(entry) } : {};
    }
    return {};
  } finally {
    archive.destroy();
  }
}
