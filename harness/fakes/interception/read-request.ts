import { promisify } from 'node:util';
import zlib from 'node:zlib';
import type { Incoming } from './any-host-server.ts';

export const MAX_BODY_BYTES = 32 * 1024 * 1024;
/** These describe one connection or one encoding, and say nothing about the request. */
const TRANSPORT_HEADER =
  /^(?::.*|connection|keep-alive|proxy-.*|te|transfer-encoding|upgrade|expect|content-length|content-encoding|sec-websocket-.*)$/;

type Decoder = (body: Buffer, options: zlib.ZlibOptions, done: (error: Error | null, result: Buffer) => void) => void;

const DECODERS = new Map<string, Decoder | undefined>([
  ['gzip', zlib.gunzip],
  ['deflate', zlib.inflate],
  ['br', zlib.brotliDecompress],
  ['zstd', (zlib as { zstdDecompress?: Decoder }).zstdDecompress],
]);

/** A request as the client meant it, whichever version of HTTP and whichever compression carried it. */
export interface PlainRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body: Buffer;
}

/** Throws if it names no valid host. */
export function headOf({ method = 'GET', url = '/', headers, socket }: Incoming): Omit<PlainRequest, 'body'> {
  const host = `${headers[':authority'] ?? headers.host ?? ''}`;
  const origin = new URL(`${'encrypted' in socket ? 'https' : 'http'}://${host}`).origin;
  const kept = Object.entries(headers).filter(([name]) => !TRANSPORT_HEADER.test(name));
  return {
    method,
    // Joined, not resolved: a path that starts with two slashes would otherwise name a host.
    url: new URL(url.startsWith('/') ? origin + url : url),
    headers: { ...Object.fromEntries(kept.map(([name, value]) => [name, `${value}`])), host },
  };
}

/** Throws, with the reason, if it is too large or cannot be decompressed. */
export async function bodyOf(incoming: Incoming): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new Error(`its body is over the limit of ${MAX_BODY_BYTES} bytes`);
  const encoding = incoming.headers['content-encoding']?.trim().toLowerCase() ?? 'identity';
  if (encoding === 'identity' || size === 0) return Buffer.concat(chunks);
  const decode = DECODERS.get(encoding);
  if (decode) return promisify(decode)(Buffer.concat(chunks), { maxOutputLength: MAX_BODY_BYTES });
  const need = encoding === 'zstd' ? 'the canary reads only on Node 22.15 or later' : 'the canary cannot read';
  throw new Error(`its body is compressed with ${encoding}, which ${need}`);
}
