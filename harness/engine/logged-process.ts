import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import type { Evidence } from '../evidence/records.ts';
import { redactLines } from '../evidence/redact-output.ts';
import { observed } from '../evidence/verdict.ts';
import { describeExit, drained } from '../runtime/output.ts';
import type { Exit, TargetProcess } from '../runtime/runtime.ts';
import type { ScenarioContext } from './scenario.ts';

const MAX_LOGGED_LINES = 5000;
const SHOWN_LINES = 8;
/** More than are shown, to hold the start of a secret that ends among those. */
const KEPT_LINES = 100;

/** A process whose output goes to the transcript. `claim` takes the lines that are not output. */
export class LoggedProcess {
  /** Settles once the last output has been read. */
  readonly exited: Promise<Exit>;
  exit: Exit | undefined;
  readonly #name: string;
  readonly #context: ScenarioContext;
  #tail: string[] = [];
  #lines = 0;

  constructor(context: ScenarioContext, name: string, process: TargetProcess, claim?: (line: string) => boolean) {
    this.#name = name;
    this.#context = context;
    for (const stream of ['stdout', 'stderr'] as const) {
      createInterface({ input: process[stream], crlfDelay: Infinity }).on('line', (raw) => {
        if (!raw.trim() || claim?.(raw)) return;
        const line = stripVTControlCharacters(raw);
        this.#tail = [...this.#tail.slice(1 - KEPT_LINES), line];
        if (++this.#lines <= MAX_LOGGED_LINES) context.transcript.add(`${name} ${stream}`, line);
      });
    }
    this.exited = drained(process).then((exit) => {
      this.exit = exit;
      return exit;
    });
  }

  /** Such as "exited with code 78". */
  get ending(): string {
    return this.exit ? describeExit(this.exit) : 'is running';
  }

  lastLines(): Evidence {
    const lines = redactLines(this.#tail, this.#context.redactor).slice(-SHOWN_LINES);
    return observed(`last output of ${this.#name}`, lines.join('\n').slice(-1200) || 'None.');
  }
}
