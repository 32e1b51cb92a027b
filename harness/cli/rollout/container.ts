import { joinWords } from '../../base/shell-words.ts';
import type { LocalProcess } from '../../runtime/process/local-process.ts';
import type { Kubectl } from './kubectl.ts';

/** Takes its script from the first line of stdin. The shell reads that byte by byte, so the rest is the script's. */
const BOOT = 'IFS= read -r script && eval "$(echo "$script" | base64 -d)"';

/** A running container in the cluster. Scripts go in through stdin, because the API server logs an exec's arguments. */
export class Container {
  readonly kubectl: Kubectl;
  readonly pod: string;
  readonly #exec: string[];
  readonly #logs: string[];

  constructor(kubectl: Kubectl, pod: string, name: string) {
    this.kubectl = kubectl;
    this.pod = pod;
    this.#exec = ['exec', '--stdin', pod, `--container=${name}`, '--', 'sh', '-c', BOOT];
    this.#logs = ['logs', pod, `--container=${name}`];
  }

  /** Runs a shell script to its end. `what` completes "kubectl could not". */
  run(what: string, script: string): Promise<string> {
    return this.kubectl.run(`${what} in ${this.pod}`, this.#exec, encode(script));
  }

  start(script: string, killRemote?: () => Promise<void>): LocalProcess {
    const process = this.kubectl.open(this.#exec, killRemote);
    process.stdin.write(encode(script));
    return process;
  }

  logs(...options: string[]): LocalProcess {
    return this.kubectl.open([...this.#logs, ...options]);
  }
}

export function quote(...words: readonly string[]): string {
  return joinWords(words);
}

function encode(script: string): string {
  return `${Buffer.from(script).toString('base64')}\n`;
}
