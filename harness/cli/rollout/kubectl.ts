import { spawn } from 'node:child_process';
import { delimiter, resolve } from 'node:path';
import { execa } from 'execa';
import { HarnessError } from '../../base/errors.ts';
import { joinWords } from '../../base/shell-words.ts';
import { excerpt } from '../../evidence/excerpt.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import { LocalProcess } from '../../runtime/process/local-process.ts';
import { adviceOn } from './kubectl-advice.ts';

const CALL_LIMIT_MS = 60_000;

/** The user's kubectl, always with one named context and namespace, so that their current ones never matter. */
export class Kubectl {
  readonly #scope: string[];
  readonly #redactor: Redactor;

  constructor({ context, namespace }: { context: string; namespace: string }, redactor: Redactor) {
    this.#redactor = redactor;
    this.#scope = [`--context=${context}`, `--namespace=${namespace}`];
  }

  /** Gives its output, or throws its `failure`. */
  async run(what: string, args: string[], input = ''): Promise<string> {
    const result = await execa('kubectl', [...this.#scope, ...args], { input, reject: false, timeout: CALL_LIMIT_MS });
    if (!result.failed) return result.stdout;
    if (result.code === 'ENOENT') throw new HarnessError('kubectl is not on PATH. Install it, and run again.');
    if (result.timedOut) throw this.failure(what, `no answer in ${CALL_LIMIT_MS / 1000} s`);
    throw this.failure(what, result.stderr.trim() || `exit code ${result.exitCode}`);
  }

  /** In kubectl's own words, with the next step. `what` completes "kubectl could not". */
  failure(what: string, stderr: string): HarnessError {
    // The API server can quote a whole object that it refuses, with its variables.
    const lines = this.#redactor.text(stderr.trim() || 'no answer').split('\n');
    // Its own log comes first, and says the same at more length.
    const said = lines.filter((line) => !/^[EIW]\d{4} /.test(line)).join(' ') || lines.join(' ');
    return new HarnessError(
      `kubectl could not ${what}: ${excerpt(said, 1000).replace(/(?<![.?])$/, '.')} ${adviceOn(said)}`,
    );
  }

  async get<T>(what: string, args: string[]): Promise<T> {
    return JSON.parse(await this.run(what, ['get', ...args, '--output=json']));
  }

  /** A call that stays open, such as `exec` or `logs --follow`. `killRemote` ends what it started in the cluster. */
  open(args: string[], killRemote: () => Promise<void> = async () => {}): LocalProcess {
    return new LocalProcess(spawn('kubectl', [...this.#scope, ...args]), killRemote);
  }

  /** The call as a line that works in another shell and another folder. */
  commandLine(args: string[]): string {
    const files = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
    const config =
      files.length > 0 ? `KUBECONFIG=${joinWords([files.map((file) => resolve(file)).join(delimiter)])} ` : '';
    return config + joinWords(['kubectl', ...this.#scope, ...args]);
  }
}
