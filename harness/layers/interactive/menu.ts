// Picks an entry of a vertical menu by its words, as a person would.
import { QUIET_MS } from '../../base/wait.ts';
import { STILL_MS } from './screen-watch.ts';
import { type Answer, isAnswer, markedEntries } from './screen-words.ts';
import type { Terminal } from './terminal/terminal.ts';

const [UP, DOWN, ENTER, ESCAPE] = ['\x1b[A', '\x1b[B', '\r', '\x1b'];
const MAX_ENTRIES = 8;
/** A busy machine redraws late, and a second key on top of the first would pass the entry by. */
const REDRAW_MS = 3 * STILL_MS;

/** Moves the mark to an entry that gives this answer, and takes it. Gives the entry, if the menu has one. */
export async function choose(terminal: Terminal, answer: Answer): Promise<string | undefined> {
  const marked = (): string => markedEntries(terminal.screen).join('\n');
  for (const key of [DOWN, UP]) {
    for (let moves = 0; moves < MAX_ENTRIES; moves++) {
      const entry = markedEntries(terminal.screen).findLast((each) => isAnswer(each, answer));
      if (entry) {
        // On such an entry, Enter may open a field for the reason, which would swallow the next request.
        terminal.press(/\(esc\b/i.test(entry) ? ESCAPE : ENTER);
        return entry;
      }
      const before = marked();
      terminal.press(key);
      if ((await terminal.until(() => marked() !== before, REDRAW_MS, QUIET_MS)) !== 'seen') break;
    }
  }
  return undefined;
}
