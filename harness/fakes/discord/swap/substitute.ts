import { createHash } from 'node:crypto';
import { HarnessError } from '../../../base/errors.ts';
import { SWAPS, type Swap } from '../../../config/target-gateway.ts';

const HOST = 'discord.com';
const API_URL = `https://${HOST}/api/v10`;

export interface SubstituteOptions {
  /** The fake Discord's port on this machine. */
  port: number;
  /** Gives the origin at which the program reaches a port of this machine. */
  expose(server: { port: number }): Promise<string>;
  /** What to try, in order. The default is both. */
  swaps?: readonly Swap[];
  onRefusedHost?(host: string): void;
}

export interface Substitution {
  swap: Swap;
  /** The changed copy. It has the original's length. */
  program: Buffer;
  /** Variables that the copy has to be started with. */
  env: Record<string, string>;
  /** What was changed, in words. */
  description: string;
  sha256: { original: string; copy: string };
  close(): Promise<void>;
}

type Change = Omit<Substitution, 'swap' | 'sha256'>;

/**
 * Makes a copy of a compiled program that talks to the fake Discord. `original` is left as it is.
 * Throws a HarnessError with each reason when no swap applies.
 */
export async function substitute(original: Buffer, options: SubstituteOptions): Promise<Substitution> {
  const reasons: string[] = [];
  for (const swap of options.swaps ?? SWAPS) {
    const change = await (swap === 'url' ? swapUrl : swapAnchor)(original, options);
    if (typeof change === 'string') reasons.push(change);
    else return { ...change, swap, sha256: { original: sha256(original), copy: sha256(change.program) } };
  }
  throw new HarnessError(
    `The gateway's program cannot be pointed at the fake Discord: ${reasons.join(', and ')}. ` +
      'If it is a script or is packed, name the real program in `gateway.program`; otherwise use live mode.',
  );
}

async function swapAnchor(original: Buffer, options: SubstituteOptions): Promise<Change | string> {
  const { ANCHOR_NAME, createTestAuthority, realAnchor } = await import('./trust-anchor.ts');
  const places = placesOf(original, realAnchor());
  // Each library that uses the roots may bring its own copy of them, and 97 bytes do not match by chance.
  if (places.length === 0) return `it does not hold the public key of ${ANCHOR_NAME}`;
  const { serveTlsProxy } = await import('./tls-proxy.ts');
  const { point, cert, key } = await createTestAuthority(HOST);
  const proxy = await serveTlsProxy({ host: HOST, cert, key, port: options.port, onRefused: options.onRefusedHost });
  try {
    const origin = await options.expose(proxy);
    return {
      program: overwritten(original, places, point),
      env: { HTTPS_PROXY: origin, https_proxy: origin },
      description: `the public key of the trusted root ${ANCHOR_NAME} is that of a test authority (${count(places)}), and HTTPS_PROXY leads to the fake`,
      close: () => proxy.close(),
    };
  } catch (error) {
    await proxy.close();
    throw error;
  }
}

async function swapUrl(original: Buffer, options: SubstituteOptions): Promise<Change | string> {
  const places = placesOf(original, Buffer.from(API_URL));
  if (places.length === 0) return `it does not hold the text ${API_URL}`;
  const url = `${await options.expose(options)}/_`.padEnd(API_URL.length, '_');
  if (url.length > API_URL.length) return `the fake's address ${url} is longer than ${API_URL}`;
  return {
    program: overwritten(original, places, Buffer.from(url)),
    env: {},
    description: `${API_URL} is the fake's plain HTTP address (${count(places)})`,
    close: async () => {},
  };
}

function placesOf(program: Buffer, needle: Buffer): number[] {
  const places: number[] = [];
  for (let at = program.indexOf(needle); at >= 0; at = program.indexOf(needle, at + needle.length)) places.push(at);
  return places;
}

function count(places: readonly number[]): string {
  return places.length === 1 ? '1 place' : `${places.length} places`;
}

function overwritten(original: Buffer, places: readonly number[], replacement: Buffer): Buffer {
  const copy = Buffer.from(original);
  for (const at of places) replacement.copy(copy, at);
  return copy;
}

function sha256(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}
