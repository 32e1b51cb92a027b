import { randomBytes } from 'node:crypto';

/** A fresh token that nothing could have produced by chance or kept from an earlier run. */
export function marker(purpose: string): string {
  return `CANARY-${purpose.toUpperCase()}-${randomBytes(6).toString('hex')}`;
}

/** The text without the random part of its markers, so that one defect reads the same each time it occurs. */
export function withoutMarkers(text: string): string {
  return text.replace(/(CANARY-[A-Z]+)-[0-9a-f]{12}/g, '$1');
}
