import { pollUntil } from '../../base/wait.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { notVerified, VerdictError } from '../../evidence/verdict.ts';
import type { Cli } from './cli.ts';
import { CliDriver } from './cli-driver.ts';
import type { Choice, Reply, Request } from './driver.ts';
import { NEXT, type OperatorConsole } from './terminal/operator-console.ts';
import type { Terminal } from './terminal/terminal.ts';

const CHOICES: Record<string, Choice[]> = { a: ['allow'], d: ['deny'], n: [] };
const WHEN_OVER = `When the turn is over, press ${NEXT.name}.`;

/** A person reads the screen and chooses. They say what they chose; whether it worked is judged by its effects. */
export class PersonDriver extends CliDriver {
  readonly asks: boolean;
  readonly #operator: OperatorConsole;

  constructor(context: ScenarioContext, cli: Cli, operator: OperatorConsole, asks: boolean) {
    super(context, cli);
    this.#operator = operator;
    this.asks = asks;
  }

  async send(request: Request): Promise<Reply> {
    const operator = this.#operator;
    if (!this.terminal) {
      this.terminal = await this.cli.open(operator.size);
      operator.show(this.terminal);
    }
    const { terminal } = this;
    await operator.next(
      'Wait until the CLI takes a request, and answer any first-run question.',
      `Then press ${NEXT.name} to have the request typed for you.`,
    );
    this.#requireOpen(terminal, 'before it took a request');
    const script = this.prepared.model?.script(request.trigger, request.steps);
    terminal.type(request.prompt);

    const shows = (text: string): boolean => terminal.shows(text);
    const { answer, cancelWhen, expected } = request;
    const send = `Press Enter to send it.${answer ? ` If it asks for permission, ${answer.toUpperCase()} it.` : ''}`;
    const running = cancelWhen
      ? await this.#awaitCancel(send, () => cancelWhen(script))
      : await operator.next(send, WHEN_OVER);
    while (!cancelWhen && answer !== 'deny' && !shows(expected) && !terminal.exit) {
      const key = await operator.ask(
        ['w', 'o'],
        'Its reply has not appeared.',
        '[w] wait longer   [o] the turn is over all the same',
      );
      if (key === 'o') break;
      await operator.next(send, WHEN_OVER);
    }
    if (!(terminal.exit?.code === 0 && shows(expected))) this.#requireOpen(terminal, 'during the turn');

    const chosen =
      answer &&
      (await operator.ask(
        ['a', 'd', 'n'],
        'What did you answer when it asked?',
        '[a] allowed   [d] denied   [n] it did not ask',
      ));
    const cancelled = running && (await operator.ask(['y', 'n'], 'Did you cancel it?', '[y] yes   [n] no'));
    operator.say('Checking what happened.');
    return { script, shows, choices: CHOICES[chosen ?? 'n'] ?? [], cancelled: cancelled === 'y' };
  }

  /** Whether the task was seen running before the person went on. */
  async #awaitCancel(send: string, isRunning: () => Promise<boolean>): Promise<boolean> {
    let over = false;
    const waiting = this.#operator.next(send, `If nothing starts, press ${NEXT.name}.`).finally(() => {
      over = true;
    });
    const watching = pollUntil(async () => over || (await isRunning()), Infinity).then(() => {
      if (!over)
        this.#operator.say('It is running. CANCEL it now, in most CLIs with Escape.', `Then press ${NEXT.name}.`);
      return !over;
    });
    return (await Promise.all([watching, waiting]))[0];
  }

  /** Ctrl+C and Ctrl+D end most CLIs, and that is not the agent's failure. */
  #requireOpen(terminal: Terminal, when: string): void {
    const { code, signal } = terminal.exit ?? {};
    if (code === 0 || code === 130 || signal === 'SIGINT') {
      throw new VerdictError(notVerified(`The CLI was closed ${when}.`, 'Repeat the step.'));
    }
    this.requireRunning(terminal, when);
  }
}
