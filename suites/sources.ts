// The grounds that the built-in checks give, and the documents that they cite. A section of ACP is a page and a heading on it.

import type { Ground } from '../index.ts';

/** Gives a function that cites the sections of one document. */
export function citing(
  kind: 'must' | 'should' | 'guide',
  document: string,
): (section: string, note?: string) => Ground {
  return (section, note) => ({ kind, document, section, note });
}

export function practice(harm: string): Ground {
  return { kind: 'practice', harm };
}

export function breaks(client: string, harm: string): Ground {
  return { kind: 'practice', client, harm };
}

export const must = citing('must', 'ACP v1');
export const should = citing('should', 'ACP v1');
export const v2Must = citing('must', 'ACP v2');
export const v2Should = citing('should', 'ACP v2');
export const jsonRpcMust = citing('must', 'JSON-RPC 2.0');

export const openabGuide = citing('guide', `OpenAB's guide "Canary Testing Pull Requests"`);
export const openclawGuide = citing('guide', `vicoop-bridge's guide "OpenClaw backend E2E"`);
export const canopyGuide = citing('guide', `CanopyKit's guide "CanopyKit Shadow Self-Test"`);
export const doctorGuide = citing('guide', `Runtime Canary's guide "Beyond --version for Coding Agents"`);
