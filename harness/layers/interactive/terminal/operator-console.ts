import type { ReadStream, WriteStream } from 'node:tty';
import { UsageError } from '../../../base/errors.ts';
import type { TerminalSize } from '../../../runtime/runtime.ts';
import { moveTo, paintRows } from './paint.ts';
import type { Terminal } from './terminal.ts';

/** The two keys that no agent gets. Each is picked because no CLI that we know uses it. */
export const NEXT = { key: '\x1d', name: 'Ctrl+]' };
export const QUIT = { key: '\x1c', name: 'Ctrl+\\' };
const SMALLEST: TerminalSize = { columns: 80, rows: 20 };

const BANNER_ROWS = 4;
const CTRL_C = '\x03';
const FRAME_MS = 16;
const ENTER_SCREEN = '\x1b[?1049h\x1b[?7l\x1b[2J';
const LEAVE_SCREEN = '\x1b[0m\x1b[?1l\x1b[?2004l\x1b[?7h\x1b[?1049l';

/** The person stopped before the last step. */
export class Quit extends Error {}

/** A person's own terminal: our instructions at the top, and below them a CLI that gets their keys. */
export class OperatorConsole {
  /** The first line of the banner. */
  heading = '';
  readonly #input: ReadStream;
  readonly #output: WriteStream;
  #lines: string[] = [];
  #painted: string[] = [];
  #frame: NodeJS.Timeout | undefined;
  #terminal: Terminal | undefined;
  #detach = (): void => {};
  #waiter: { keys: string[]; exclusive: boolean; settle(key: string | Quit): void } | undefined;
  #quit = false;
  #open = false;

  /** Throws a UsageError if these are no terminal that a person can work in. */
  constructor(input: ReadStream, output: WriteStream) {
    this.#input = input;
    this.#output = output;
    if (!input.isTTY || !output.isTTY) {
      throw new UsageError(
        'This needs a terminal. To have a script do the steps, run `npx vitest --project interactive`.',
      );
    }
    if (output.columns < SMALLEST.columns || output.rows < SMALLEST.rows) {
      const wanted = `${SMALLEST.columns} columns and ${SMALLEST.rows} rows`;
      throw new UsageError(`The terminal is ${output.columns} by ${output.rows}. Make it at least ${wanted}.`);
    }
  }

  /** The room that is left for the CLI. */
  get size(): TerminalSize {
    return { columns: Math.max(this.#output.columns, 2), rows: Math.max(this.#output.rows - BANNER_ROWS, 1) };
  }

  open(): void {
    this.#open = true;
    this.#input.setRawMode(true).setEncoding('utf8').on('data', this.#read).on('end', this.quit).on('error', this.quit);
    this.#output.on('resize', this.#resize).write(ENTER_SCREEN);
    process.on('exit', this.close);
  }

  readonly close = (): void => {
    if (!this.#open) return;
    this.#open = false;
    clearTimeout(this.#frame);
    this.#detach();
    process.off('exit', this.close);
    this.#input.off('data', this.#read).setRawMode(false).pause();
    this.#output.off('resize', this.#resize).write(LEAVE_SCREEN);
  };

  readonly quit = (): void => {
    this.#quit = true;
    this.#waiter?.settle(new Quit());
  };

  show(terminal: Terminal): void {
    this.#detach();
    this.#terminal = terminal;
    this.#detach = terminal.changes.listen(() => {
      if (terminal.exit && this.#waiter?.exclusive === false) this.#waiter.settle(NEXT.key);
      this.#repaint();
    });
    this.#resize();
  }

  /** Up to two lines, which fit the smallest terminal. */
  say(...lines: string[]): void {
    this.#lines = lines;
    this.#repaint();
  }

  /** Lets the person work in the CLI, until they go on or it exits. */
  async next(...lines: string[]): Promise<void> {
    if (!this.#terminal?.exit) await this.#wait(lines, [NEXT.key], false);
  }

  /** Gives the key that they answered with. The CLI gets none meanwhile. */
  ask<Key extends string>(keys: Key[], ...lines: string[]): Promise<Key> {
    return this.#wait(lines, keys, true) as Promise<Key>;
  }

  #wait(lines: string[], keys: string[], exclusive: boolean): Promise<string> {
    if (this.#quit) return Promise.reject(new Quit());
    this.say(...lines);
    return new Promise((resolve, reject) => {
      const settle = (key: string | Quit): void => {
        this.#waiter = undefined;
        this.say();
        if (key instanceof Quit) reject(key);
        else resolve(key);
      };
      this.#waiter = { keys, exclusive, settle };
    });
  }

  readonly #read = (typed: string): void => {
    const waiter = this.#waiter;
    if (typed.includes(QUIT.key) || (waiter?.exclusive !== false && typed === CTRL_C)) this.quit();
    else if (waiter?.exclusive) {
      // A whole read, so that the last letter of an arrow key's code is no answer.
      if (waiter.keys.includes(typed.toLowerCase())) waiter.settle(typed.toLowerCase());
    } else if (waiter) {
      this.#terminal?.press(typed.replaceAll(NEXT.key, ''));
      if (typed.includes(NEXT.key)) waiter.settle(NEXT.key);
    }
  };

  readonly #resize = (): void => {
    this.#painted = [];
    // A CLI that has just exited has no size to change.
    this.#terminal?.resize(this.size).catch(() => {});
    this.#repaint();
  };

  #repaint(): void {
    if (this.#open) this.#frame ??= setTimeout(() => this.#paint(), FRAME_MS);
  }

  #paint(): void {
    this.#frame = undefined;
    const { columns } = this.size;
    const [first = '', second = ''] = this.#lines;
    const banner = [this.heading, first, second, `${QUIT.name} stops, and keeps the steps that are done.`].map(
      (line, row) => `\x1b[0;7${row === 0 ? ';1' : ''}m${` ${line}`.slice(0, columns).padEnd(columns)}\x1b[0m`,
    );
    const emulator = this.#terminal?.emulator;
    const rows = [...banner, ...(emulator ? paintRows(emulator) : [])];
    let codes = rows.map((text, row) => (text === this.#painted[row] ? '' : moveTo(row) + text)).join('');
    this.#painted = rows;
    if (emulator) {
      // These two change what the person's keys send.
      const { applicationCursorKeysMode: arrows, bracketedPasteMode: pastes } = emulator.modes;
      const { cursorX, cursorY } = emulator.buffer.active;
      codes += `\x1b[?1${arrows ? 'h' : 'l'}\x1b[?2004${pastes ? 'h' : 'l'}${moveTo(BANNER_ROWS + cursorY, cursorX)}`;
    }
    this.#output.write(codes);
  }
}
