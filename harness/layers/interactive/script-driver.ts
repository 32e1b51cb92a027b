import { runningTime } from '../../base/running-time.mjs';
import { duration, QUIET_MS, quietPeriod } from '../../base/wait.ts';
import type { InteractiveCli } from '../../config/interactive-cli.ts';
import type { ScriptedTurn } from '../../config/model-script.ts';
import { fail, VerdictError } from '../../evidence/verdict.ts';
import { awaitPrompt, unrecognised } from './await-prompt.ts';
import { CliDriver } from './cli-driver.ts';
import type { Reply, Request } from './driver.ts';
import { echoOf } from './key-probes.ts';
import { choose } from './menu.ts';
import { modeOf } from './mode.ts';
import { atRest, ScreenWatch, STILL_MS, type View, wordsOf } from './screen-watch.ts';
import {
  asksForKeyAgain,
  asksForTrust,
  asksSomething,
  cancelKeysOn,
  offersChoice,
  selectedAnswer,
  takesLetter,
} from './screen-words.ts';
import type { Terminal } from './terminal/terminal.ts';

const SIZE = { columns: 120, rows: 50 };
const [ENTER, ESCAPE] = ['\r', '\x1b'];
const KEYS = { allow: ENTER, deny: ESCAPE, cancel: ESCAPE };
const LETTERS = { allow: 'y', deny: 'n' };
/** CLIs ignore keys that come right behind a dialog. */
const SETTLE_MS = 2 * QUIET_MS;

/** One request in flight. */
interface Progress extends Reply {
  request: Request;
  /** The tool call whose dialog was answered last. In live mode, where calls cannot be seen, the screen's words. */
  answered?: number | string;
}

/**
 * Works the CLI by what it does: it shows typed text, its screen settles, it calls the model, it holds a tool's result
 * back. The adapter's patterns make that quicker and surer.
 */
export class ScriptDriver extends CliDriver {
  readonly #hints: InteractiveCli = this.context.adapter.interactive ?? {};
  readonly asks = Boolean(modeOf(this.context).words && (this.#hints.dialog || this.#hints.keys?.deny));
  #guess: VerdictError | undefined;

  async send(request: Request): Promise<Reply> {
    const terminal = await this.#ready();
    const script = this.prepared.model?.script(request.trigger, request.steps);
    await this.#submit(terminal, request);
    const turn: Progress = { request, script, shows: (text) => terminal.shows(text), choices: [], cancelled: false };
    await this.#follow(terminal, turn);
    return turn;
  }

  takeDoubt(): VerdictError | undefined {
    const guess = this.#guess;
    this.#guess = undefined;
    return guess;
  }

  async #ready(): Promise<Terminal> {
    const { startup, turn, grace } = this.context.target.timeouts;
    const limitMs = this.terminal ? turn : startup;
    this.terminal ??= await this.cli.open(SIZE);
    await awaitPrompt(this.terminal, this.context.adapter.interactive, {
      limitMs,
      graceMs: grace,
      onTrust: (entry) => {
        this.context.transcript.add('keys', entry);
        this.context.notes.changes.push('The script agreed when the CLI asked whether to trust the workspace');
      },
    });
    this.requireRunning(this.terminal, 'before it took a request');
    return this.terminal;
  }

  async #submit(terminal: Terminal, { prompt, trigger }: Request): Promise<void> {
    this.context.transcript.add('keys', prompt);
    // Many CLIs fold a long paste into a note.
    const folded = (screen: string): number => screen.split(/\[pasted/i).length;
    const before = folded(terminal.screen);
    const taken = (screen: string): boolean => terminal.shows(trigger) || folded(screen) > before;
    terminal.type(prompt);
    // They take an Enter right behind a paste for part of it.
    const { control } = this.context.target.timeouts;
    let wait = await terminal.until((screen) => taken(screen) || asksForTrust(screen), control, QUIET_MS);
    if (asksForTrust(terminal.screen)) {
      // The question came up over a prompt that already took keys, and may have swallowed the request.
      await this.#ready();
      if (!taken(terminal.screen)) terminal.type(prompt);
      wait = await terminal.until(taken, control, QUIET_MS);
    }
    this.requireRunning(terminal, 'while a request was typed');
    if (wait !== 'seen') throw unrecognised('it did not show the request that was typed');
    terminal.press(ENTER);
  }

  /** Answers dialogs and cancels, until the turn is over. */
  async #follow(terminal: Terminal, turn: Progress): Promise<void> {
    const { turn: limit, grace } = this.context.target.timeouts;
    const { request, script } = turn;
    let watch = new ScreenWatch(terminal, this.#hints);
    let view: View | undefined;
    let calls = 0;

    for (const end = runningTime() + limit; runningTime() < end; ) {
      view = await watch.next();
      if (script && script.requests.length > calls) {
        // How long the screen stood still before the model's answer says nothing of what the CLI makes of it.
        calls = script.requests.length;
        watch = new ScreenWatch(terminal, this.#hints);
        view = await watch.next();
      }
      const replied = terminal.shows(request.expected);
      // A CLI may answer one request and leave.
      if (terminal.exit?.code === 0 && replied) return;
      const uncalled = script?.requests.length === 0;
      const asks = uncalled && asksSomething(sinceRequest(view, request));
      if (asks && (terminal.exit || (view.hint !== 'busy' && view.hintMs >= grace))) {
        if (this.context.adapter.generic) return;
        throw unrecognised('it asks something, and has not called the model');
      }
      this.requireRunning(terminal, 'during the turn');

      if (view.hint === 'dialog' ? view.hintMs >= SETTLE_MS : !replied && this.#seemsToAsk(view, turn)) {
        await this.#answer(terminal, view, turn);
        watch = new ScreenWatch(terminal, this.#hints);
      } else if (await request.cancelWhen?.(script)) {
        turn.cancelled = true;
        return this.#cancel(terminal);
      } else if (replied || turn.choices.includes('deny')) {
        // Many CLIs end a turn at a denial, without another word from the model.
        if (atRest(view, grace)) return;
      } else if (view.hint === 'busy') {
        // It says that it is working.
      } else if (uncalled && view.hintMs >= grace) {
        // A CLI that is still starting may draw its prompt and drop an Enter. No dialog can come before the model.
        terminal.press(ENTER);
        watch = new ScreenWatch(terminal, this.#hints);
      } else if (awaitsTool(script) && view.stillMs >= grace) {
        throw unrecognised("it stands still, and the tool's result has not reached the model");
      } else if (view.wordsStillMs >= grace && !request.cancelWhen && this.#modelIsDone(view, script)) {
        if (view.hint === 'ready' || (await echoOf(terminal)) !== 'none') return;
        throw unrecognised("it shows neither the model's reply nor what is typed");
      }
    }
    if (script?.requests.length === 0 && this.context.adapter.generic) return;
    const text = `did not end within ${duration(limit)}`;
    const working = view?.hint === 'busy' || (view?.hint === 'ready' && this.#modelIsDone(view, script));
    throw working ? new VerdictError(fail(`The turn ${text}.`, '')) : unrecognised(`the turn ${text}`);
  }

  /** A dialog that fits no pattern: a tool is held up, and the screen has settled on a choice. */
  #seemsToAsk(view: View, { request, script, answered }: Progress): boolean {
    if (view.hint === 'busy' || Math.max(view.wordsStillMs, view.selectedMs) < STILL_MS || !request.answer)
      return false;
    const isNew = script
      ? awaitsTool(script) && answered !== script.toolCalls.length
      : answered !== wordsOf(view.screen);
    return isNew && offersChoice(sinceRequest(view, request));
  }

  async #answer(terminal: Terminal, view: View, turn: Progress): Promise<void> {
    const { screen, hint } = view;
    const { dialog, keys } = this.#hints;
    const { answer = 'deny' } = turn.request;
    // A dialog that no longer fits its pattern may have other keys too.
    if (hint !== 'dialog' && (dialog || !keys?.[answer])) {
      this.#guess = unrecognised('the script answered a dialog that the adapter does not describe');
    }
    turn.answered = turn.script?.toolCalls.length ?? wordsOf(screen);
    turn.choices.push(answer);
    let entry: string | undefined;
    if (hint === 'dialog' || keys?.[answer]) await this.#press(terminal, answer);
    else if (selectedAnswer(screen)) entry = await this.#choose(terminal, answer);
    else if (takesLetter(sinceRequest(view, turn.request))) await this.#typeLetter(terminal, answer);
    else await this.#press(terminal, answer);
    const gone = (now: string): boolean => {
      if (entry) return selectedAnswer(now) !== entry;
      return dialog && hint === 'dialog' ? now.search(dialog) < 0 : wordsOf(now) !== wordsOf(screen);
    };
    await terminal.until(gone, this.context.target.timeouts.grace);
  }

  async #choose(terminal: Terminal, answer: 'allow' | 'deny'): Promise<string> {
    this.evidence();
    const entry = await choose(terminal, answer);
    if (!entry) throw unrecognised(`its menu has no entry to ${answer} this one action`);
    this.context.transcript.add('keys', `${answer}: ${entry}`);
    return entry;
  }

  /** A question that reads a whole line shows the letter, and waits for Enter. */
  async #typeLetter(terminal: Terminal, answer: 'allow' | 'deny'): Promise<void> {
    const before = wordsOf(terminal.screen);
    const letter = LETTERS[answer];
    await this.#press(terminal, answer, letter);
    await terminal.until((screen) => wordsOf(screen) !== before, STILL_MS, QUIET_MS);
    if (wordsOf(terminal.screen) === before + letter) terminal.press(ENTER);
  }

  /** The task is running, so a guessed answer was the right one. The key for cancelling may be a guess in turn. */
  async #cancel(terminal: Terminal): Promise<void> {
    const { busy, keys } = this.#hints;
    this.#guess = undefined;
    if (keys?.cancel || busy) return this.#press(terminal, 'cancel');
    await terminal.until((screen) => cancelKeysOn(screen) !== undefined, 2 * STILL_MS);
    const [key, second] = cancelKeysOn(terminal.screen) ?? [];
    if (!key) this.#guess = unrecognised('it names no key that cancels, so the script tried Escape');
    await this.#press(terminal, 'cancel', key);
    // Two Escapes in quick succession may read as one key, so the second waits until it is asked for.
    const isAsked = (await terminal.until(asksForKeyAgain, STILL_MS)) === 'seen';
    if (!isAsked && !second) return;
    await this.#press(terminal, 'cancel', key);
    if (!isAsked) this.#guess = unrecognised('it cancels at a second key, and did not show when to press that');
  }

  /** Nothing more is to come from the model, as far as can be told, so a still prompt means that the turn is over. */
  #modelIsDone({ hint }: View, script: ScriptedTurn | undefined): boolean {
    if (!script) return this.#hints.busy !== undefined && hint === 'ready';
    return script.requests.length > 0 && !awaitsTool(script);
  }

  async #press(terminal: Terminal, what: keyof typeof KEYS, keys = this.#hints.keys?.[what]): Promise<void> {
    this.evidence();
    this.context.transcript.add('keys', what);
    for (const key of [keys ?? KEYS[what]].flat()) {
      terminal.press(key);
      // An Escape with a key right behind it reads as that key with Alt.
      await quietPeriod();
    }
  }
}

function awaitsTool(script: ScriptedTurn | undefined): boolean {
  return script?.toolCalls.some(({ result }) => result === undefined) ?? false;
}

/** The screen below the request, whose last word holds the trigger. All of it, if the request is no longer there. */
function sinceRequest({ screen }: View, { trigger }: Request): string {
  // A line may be wrapped at any of its hyphens.
  return screen.split(trigger.slice(trigger.lastIndexOf('-') + 1)).at(-1) ?? '';
}
