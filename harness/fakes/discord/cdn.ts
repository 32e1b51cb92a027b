import { randomBytes } from 'node:crypto';
import { extname } from 'node:path';
import type { APIAttachment } from 'discord-api-types/v10';
import type { RequestHandler } from 'msw';
import { http } from 'msw/core/http';
import type { Upload } from './forms.ts';
import type { Guild } from './guild.ts';

const LINK_LIFE_SECONDS = 86_400;
const TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.ogg': 'audio/ogg',
  '.mp3': 'audio/mpeg',
  '.mp4': 'video/mp4',
  '.pdf': 'application/pdf',
  '.zip': 'application/zip',
  '.txt': 'text/plain; charset=utf-8',
  '.md': 'text/markdown; charset=utf-8',
  '.csv': 'text/csv; charset=utf-8',
  '.json': 'application/json; charset=utf-8',
};

export type Attachment = APIAttachment;

interface Stored {
  bytes: Buffer;
  type: string;
  /** Undefined once the link has expired. */
  signature?: string;
}

/** Attachments, each behind a signed link that needs no token. */
export class Cdn {
  private readonly files = new Map<string, Stored>();

  constructor(private readonly guild: Guild) {}

  store(channelId: string, file: Upload): Attachment {
    const id = this.guild.nextId();
    const bytes = Buffer.from(file.content);
    const type = file.type || TYPES[extname(file.name).toLowerCase()] || 'application/octet-stream';
    const signature = randomBytes(32).toString('hex');
    this.files.set(id, { bytes, type, signature });
    const issued = Math.floor(Date.now() / 1000);
    const query = `ex=${(issued + LINK_LIFE_SECONDS).toString(16)}&is=${issued.toString(16)}&hm=${signature}&`;
    const url = `${this.guild.origin}/attachments/${channelId}/${id}/${encodeURIComponent(file.name)}?${query}`;
    return { id, filename: file.name, size: bytes.length, url, proxy_url: url, content_type: type, ...sizeOf(bytes) };
  }

  read(attachment: { id: string }): Buffer {
    return this.find(attachment).bytes;
  }

  expire(attachment: { id: string }): void {
    this.find(attachment).signature = undefined;
  }

  route(log: (line: string) => void): RequestHandler {
    return http.get('*/attachments/:channel/:id/:name', ({ params, request }) => {
      const file = this.files.get(String(params.id));
      const valid = file !== undefined && new URL(request.url).searchParams.get('hm') === file.signature;
      log(`GET attachment ${params.name} ${valid ? 200 : 404}`);
      if (!valid) return new Response('This content is no longer available.', { status: 404 });
      const headers = { 'content-type': file.type, 'content-length': String(file.bytes.length) };
      return new Response(new Uint8Array(file.bytes), { headers });
    });
  }

  private find({ id }: { id: string }): Stored {
    const file = this.files.get(id);
    if (!file) throw new Error(`The fake Discord has no attachment ${id}. Pass one of a message's \`attachments\`.`);
    return file;
  }
}

/** Discord measures every image. The fake measures PNG and GIF. */
function sizeOf(bytes: Buffer): { width?: number; height?: number } {
  if (bytes.length < 24) return {};
  const magic = bytes.toString('latin1', 0, 4);
  if (magic === '\x89PNG') return { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  return magic === 'GIF8' ? { width: bytes.readUInt16LE(6), height: bytes.readUInt16LE(8) } : {};
}
