// Lines that quote a target, an image or a server. None can move the cursor, or pass for a second line.
import { asOneLine } from '../engine/announce.ts';

export function print(...lines: string[]): void {
  console.log(lines.map(asOneLine).join('\n'));
}

/** On stderr, so that stdout can be parsed. */
export function notify(...lines: string[]): void {
  console.error(lines.map(asOneLine).join('\n'));
}
