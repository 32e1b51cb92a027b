import type { InteractiveCli } from '../adapter/interactive-cli.ts';
import type { ScriptedTurn } from '../model/script.ts';
import { runningTime } from '../running-time.mjs';
import { fail, Halt, notVerified } from '../suite/verdict.ts';
import { becomes, duration, QUIET_MS, quietPeriod } from '../suite/wait.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { CliDriver } from './cli-driver.ts';
import type { Reply, Request } from './driver.ts';

const SIZE = { columns: 120, rows: 50 };
const [ENTER, ESCAPE] = ['\r', '\x1b'];
const KEYS = { allow: ENTER, deny: ESCAPE, cancel: ESCAPE };
/** CLIs ignore keys that come right behind a dialog, and take an Enter right behind a paste for part of it. */
const SETTLE_MS = 2 * QUIET_MS;
const UNFAMILIAR =
  "Compare the last screen with the adapter's `interactive` patterns, or do the steps yourself with `agent-canary interactive`.";

/** One request in flight. */
interface Progress extends Reply {
  request: Request;
  /** The task to cancel is running. */
  due: boolean;
}

/** Works the CLI as its adapter describes it. A screen that fits no pattern is Not verified, never the agent's failure. */
export class ScriptDriver extends CliDriver {
  readonly #looks: Partial<InteractiveCli> = this.lab.adapter.interactive ?? {};
  readonly asks = Boolean(this.#looks.dialog && this.#looks.mode);

  async send(request: Request): Promise<Reply> {
    const terminal = await this.#ready();
    const script = this.home.model?.script(request.trigger, request.steps);
    await this.#submit(terminal, request);
    const shows = (text: string): boolean => terminal.shows(text);
    const turn: Progress = { request, script, shows, choices: [], cancelled: false, due: false };
    let over = false;
    const watching = (async () => {
      const { cancelWhen } = request;
      if (!cancelWhen) return;
      turn.due =
        (await becomes(async () => over || (await cancelWhen(script)), this.lab.target.timeouts.turn)) && !over;
      terminal.wake();
    })();
    const following = this.#follow(terminal, turn).finally(() => {
      over = true;
    });
    await Promise.all([following, watching]);
    return turn;
  }

  #asking(screen: string): boolean {
    return matches(this.#looks.dialog, screen);
  }

  #idle(screen: string): boolean {
    const { ready = /\S/, busy } = this.#looks;
    return matches(ready, screen) && !matches(busy, screen) && !this.#asking(screen);
  }

  async #ready(): Promise<Terminal> {
    const { startup, turn } = this.lab.target.timeouts;
    const limit = this.terminal ? turn : startup;
    this.terminal ??= await this.cli.open(SIZE);
    const { terminal } = this;
    const wait = await terminal.until(
      (screen) => this.#idle(screen),
      limit,
      this.#looks.ready ? QUIET_MS : 5 * QUIET_MS,
    );
    this.requireRunning(terminal, 'before it took a request');
    if (wait === 'seen') return terminal;
    throw new Halt(
      notVerified(`The CLI showed no prompt that the adapter knows within ${duration(limit)}.`, UNFAMILIAR),
    );
  }

  async #submit(terminal: Terminal, { prompt, trigger }: Request): Promise<void> {
    this.lab.transcript.add('keys', prompt);
    // Many CLIs fold a long paste into a note.
    const folded = (screen: string): number => screen.split(/\[pasted/i).length;
    const before = folded(terminal.screen);
    const taken = (screen: string): boolean => terminal.shows(trigger) || folded(screen) > before;
    terminal.type(prompt);
    const wait = await terminal.until(taken, this.lab.target.timeouts.control, QUIET_MS);
    this.requireRunning(terminal, 'while a request was typed');
    if (wait !== 'seen') throw new Halt(notVerified('The CLI did not show the request that was typed.', UNFAMILIAR));
    terminal.press(ENTER);
  }

  /** Answers dialogs and cancels, until the turn is over. */
  async #follow(terminal: Terminal, turn: Progress): Promise<void> {
    const { turn: limit, grace } = this.lab.target.timeouts;
    const { answer = 'deny', expected, cancelWhen } = turn.request;
    // Many CLIs end a turn at a denial, without another word from the model.
    const ended = (screen: string): boolean =>
      this.#idle(screen) && (turn.choices.includes('deny') || terminal.shows(expected));

    for (const deadline = runningTime() + limit; runningTime() < deadline; ) {
      const before = terminal.screen;
      const wanted = (screen: string): boolean => turn.due || this.#asking(screen) || ended(screen);
      const wait = await terminal.until(wanted, grace, QUIET_MS);
      // A CLI may answer one request and leave.
      if (terminal.exit?.code === 0 && terminal.shows(expected)) return;
      this.requireRunning(terminal, 'during the turn');
      const { screen } = terminal;
      if (this.#asking(screen)) {
        await terminal.until((now) => this.#asking(now), grace, SETTLE_MS);
        turn.choices.push(answer);
        await this.#press(terminal, answer);
        await terminal.until((now) => !this.#asking(now), grace);
      } else if (turn.due) {
        turn.cancelled = true;
        return this.#press(terminal, 'cancel');
      } else if (wait === 'seen' && ended(screen)) {
        return;
      } else if (turn.script?.requests.length === 0 && !matches(this.#looks.busy, screen)) {
        // A CLI that is still starting may draw its prompt and drop an Enter. No dialog can come before the model.
        terminal.press(ENTER);
      } else if (screen === before && this.#idle(screen) && !cancelWhen && this.#modelIsDone(turn.script)) {
        return;
      }
    }
    if (turn.script?.requests.length === 0 && this.lab.adapter.generic) return;
    const text = `The turn did not end within ${duration(limit)}.`;
    const working = matches(this.#looks.busy, terminal.screen) || this.#modelIsDone(turn.script);
    throw new Halt(working ? fail(text, '') : notVerified(`${text} It may wait for an answer.`, UNFAMILIAR));
  }

  /** Nothing more is to come from the model, as far as can be told, so a still prompt means that the turn is over. */
  #modelIsDone(script: ScriptedTurn | undefined): boolean {
    if (!script)
      return this.#looks.busy !== undefined && this.terminal !== undefined && this.#idle(this.terminal.screen);
    return script.requests.length > 0 && script.toolCalls.every(({ result }) => result !== undefined);
  }

  async #press(terminal: Terminal, what: keyof typeof KEYS): Promise<void> {
    this.evidence();
    this.lab.transcript.add('keys', what);
    for (const key of [this.#looks.keys?.[what] ?? KEYS[what]].flat()) {
      terminal.press(key);
      // An Escape with a key right behind it reads as that key with Alt.
      await quietPeriod();
    }
  }
}

/** `search` ignores `lastIndex`, which a pattern with the g flag would carry from one screen to the next. */
function matches(pattern: RegExp | undefined, screen: string): boolean {
  return pattern !== undefined && screen.search(pattern) >= 0;
}
