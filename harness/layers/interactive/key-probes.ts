// Keys that show what a screen is, and that choose nothing in a dialog.

import { STILL_MS } from './screen-watch.ts';
import type { Terminal } from './terminal/terminal.ts';

/** No dialog that we know takes this letter for an answer. */
const LETTER = 'z';
const TEXT = LETTER.repeat(3);
const [UP, DOWN, RIGHT, BACKSPACE] = ['\x1b[A', '\x1b[B', '\x1b[C', '\x7f'];
const RIGHT_AS_TEXT = '^[[C';

/**
 * Types a few letters, says who showed them, and erases them. The terminal shows them itself for a program that reads
 * whole lines, and for one that is still starting.
 */
export async function echoOf(terminal: Terminal): Promise<'cli' | 'terminal' | 'none'> {
  const count = (screen: string): number => screen.split(TEXT).length;
  const before = count(terminal.screen);
  // Only the terminal spells an arrow out. A program that has asked for pastes is known to read keys itself.
  const keys = terminal.emulator.modes.bracketedPasteMode ? TEXT : RIGHT + TEXT;
  terminal.type(keys);
  const shown = (await terminal.until((screen) => count(screen) > before, STILL_MS)) === 'seen';
  const byTerminal = terminal.screen.includes(RIGHT_AS_TEXT + TEXT);
  terminal.press(BACKSPACE.repeat(keys.length));
  if (!shown) return 'none';
  await terminal.until((screen) => count(screen) <= before, STILL_MS);
  return byTerminal ? 'terminal' : 'cli';
}

/**
 * Down moves a mark from one line to another, and Up brings it back. What a slow CLI shows instead is the next frame of
 * a spinner, or the letters of `echoOf`, late.
 */
export async function isMenu(terminal: Terminal): Promise<boolean> {
  const before = terminal.screen;
  const lines = before.split('\n');
  const hasMoved = (screen: string): boolean => screen.split('\n').filter((line, at) => line !== lines[at]).length > 1;
  terminal.press(DOWN);
  if ((await terminal.until(hasMoved, STILL_MS)) !== 'seen') return false;
  if (terminal.screen.split(LETTER).length > before.split(LETTER).length) return false;
  terminal.press(UP);
  return (await terminal.until((screen) => screen === before, 2 * STILL_MS, STILL_MS)) === 'seen';
}
