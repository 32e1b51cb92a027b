import { setTimeout as sleep } from 'node:timers/promises';
import { QUIET_MS } from '../../base/wait.ts';
import type { InteractiveCli } from '../../config/interactive-cli.ts';
import { selectedAnswer } from './screen-words.ts';
import type { Terminal } from './terminal/terminal.ts';

const LOOK_MS = QUIET_MS / 2;
/** Longer than a second, so that a counter of seconds moves within it. */
export const STILL_MS = 6 * QUIET_MS;
/** A dialog may hold the busy text, and a busy CLI may show its prompt. */
const HINTS = ['dialog', 'busy', 'ready'] as const;

/** One look at a CLI's screen. The times add up looks, so a pause of our own process does not count as stillness. */
export interface View {
  screen: string;
  /** The first of the adapter's patterns that matches. */
  hint: (typeof HINTS)[number] | undefined;
  /** How long `hint` has been the same. */
  hintMs: number;
  /** How long the screen has been the same. */
  stillMs: number;
  /** The same for its letters and digits, which a spinner or a blinking dot leaves alone. */
  wordsStillMs: number;
  /** How long a menu has had the same answer selected, whatever else moves. */
  selectedMs: number;
}

/** Follows a screen from now on, so that nothing from before a key press counts. */
export class ScreenWatch {
  readonly #terminal: Terminal;
  readonly #hints: InteractiveCli;
  #last: View | undefined;

  constructor(terminal: Terminal, hints: InteractiveCli) {
    this.#terminal = terminal;
    this.#hints = hints;
  }

  async next(): Promise<View> {
    await sleep(LOOK_MS);
    const { screen } = this.#terminal;
    // `search` ignores `lastIndex`, which a pattern with the g flag would carry from one screen to the next.
    const hint = HINTS.find((name) => this.#hints[name] && screen.search(this.#hints[name]) >= 0);
    const last = this.#last;
    const selected = selectedAnswer(screen);
    this.#last = {
      screen,
      hint,
      hintMs: last && last.hint === hint ? last.hintMs + LOOK_MS : 0,
      stillMs: last?.screen === screen ? last.stillMs + LOOK_MS : 0,
      wordsStillMs: last && wordsOf(last.screen) === wordsOf(screen) ? last.wordsStillMs + LOOK_MS : 0,
      selectedMs: last && selected && selectedAnswer(last.screen) === selected ? last.selectedMs + LOOK_MS : 0,
    };
    return this.#last;
  }
}

/** Nothing says that the CLI is working. Some screens never stop moving, and `patienceMs` is the wait for those. */
export function atRest({ hint, hintMs, stillMs }: View, patienceMs: number): boolean {
  if (hint) return hint === 'ready' && hintMs >= QUIET_MS;
  return stillMs >= STILL_MS || hintMs >= patienceMs;
}

export function wordsOf(screen: string): string {
  return screen.replace(/[^\p{L}\p{N}]+/gu, '');
}
