import { createRequire } from 'node:module';
import type * as Xterm from '@xterm/headless';
import { runningTime } from '../../../base/running-time.mjs';
import { Changes } from '../../../base/wait.ts';
import { drained } from '../../../runtime/output.ts';
import type { Exit, SpawnOptions, TargetEnvironment, TerminalProcess, TerminalSize } from '../../../runtime/runtime.ts';

/** Lines that have left the top of the screen and are still kept. */
const SCROLLBACK_LINES = 2000;

// Its ES module entry names a file that the package lacks, and Node finds no named exports in the other.
const xterm: typeof Xterm = createRequire(import.meta.url)('@xterm/headless');

export type Wait = 'seen' | 'exited' | 'timeout';

/** A command on a real terminal, and its screen as a person would see it. */
export class Terminal {
  readonly process: TerminalProcess;
  /** It also answers the command's questions, such as where the cursor is. */
  readonly emulator: Xterm.Terminal;
  /** Set once the command has exited and all its output is on the screen. */
  exit: Exit | undefined;
  /** Notified after each change of the screen, and at the exit. */
  readonly changes = new Changes();

  private constructor(process: TerminalProcess, { columns, rows }: TerminalSize) {
    this.process = process;
    const options = { cols: columns, rows, scrollback: SCROLLBACK_LINES, allowProposedApi: true };
    this.emulator = new xterm.Terminal({ ...options, logLevel: 'off' });
    this.emulator.onData((answer) => this.press(answer));
    process.stderr.resume();
    let running = true;
    void process.exited.then(() => {
      running = false;
      process.stdout.resume();
    });
    process.stdout.on('data', (bytes: Buffer) => {
      // The emulator throws once too much waits to be drawn. After the exit little is left, and `drained` will not wait.
      if (running) process.stdout.pause();
      this.emulator.write(bytes, () => {
        process.stdout.resume();
        // The screen is half drawn until a synchronized update ends.
        if (!this.emulator.modes.synchronizedOutputMode) this.changes.notify();
      });
    });
    void drained(process).then((exit) =>
      this.emulator.write('', () => {
        this.exit = exit;
        this.changes.notify();
      }),
    );
  }

  static async open(
    environment: TargetEnvironment,
    command: readonly string[],
    options: SpawnOptions & TerminalSize,
  ): Promise<Terminal> {
    return new Terminal(await environment.spawnTerminal(command, options), options);
  }

  /** What is visible now. */
  get screen(): string {
    return this.#textFrom(this.emulator.buffer.active.baseY);
  }

  /** The screen, and what has scrolled off it. */
  get text(): string {
    return this.#textFrom(0);
  }

  /** Whether the text is on the screen or has scrolled off it, however it was wrapped. */
  shows(text: string): boolean {
    const squeeze = (all: string): string => all.replace(/[|\s\u2500-\u259f]+/g, '');
    return squeeze(this.text).includes(squeeze(text));
  }

  press(keys: string): void {
    this.process.stdin.write(keys);
  }

  /** As one paste where the command takes them, so that it reads no character as a shortcut. */
  type(text: string): void {
    this.press(this.emulator.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text);
  }

  async resize(size: TerminalSize): Promise<void> {
    this.emulator.resize(size.columns, size.rows);
    await this.process.resize(size);
  }

  /** Waits until the condition holds, and has done so for `steadyMs` without a break. */
  async until(condition: (screen: string) => boolean, limitMs: number, steadyMs = 0): Promise<Wait> {
    const end = runningTime() + limitMs;
    const holds = (): boolean => condition(this.screen);
    const look = (): Wait | undefined =>
      this.exit && (steadyMs > 0 || !holds()) ? 'exited' : holds() ? 'seen' : undefined;
    for (;;) {
      const how = (await this.changes.until(look, end - runningTime())) || 'timeout';
      if (how !== 'seen' || steadyMs === 0) return how;
      const broke = await this.changes.until(() => look() !== 'seen', Math.min(steadyMs, end - runningTime()));
      if (!broke) return 'seen';
    }
  }

  /** A line that the terminal wrapped is one line again. */
  #textFrom(first: number): string {
    const buffer = this.emulator.buffer.active;
    let text = '';
    for (let row = first; row < buffer.length; row++) {
      const goesOn = buffer.getLine(row + 1)?.isWrapped ?? false;
      const line = buffer.getLine(row)?.translateToString(true) ?? '';
      text += goesOn ? line : `${line.trimEnd()}\n`;
    }
    return text.trimEnd();
  }
}
