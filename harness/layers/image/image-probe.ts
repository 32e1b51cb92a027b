import { versionIn } from '../../base/versions.ts';
import { within } from '../../base/wait.ts';
import type { Entry, Transcript } from '../../evidence/transcript.ts';
import type { ShellContainer } from '../../runtime/docker/shell-container.ts';
import { describeExit } from '../../runtime/output.ts';

/** Of each command's output, this much is judged and kept. */
const MAX_OUTPUT = 64 * 1024;

// `command -v` answers for a builtin with its bare name, and in some shells for any path that exists.
const LOOK_UP = 'p=$(command -v "$1") && case $p in */*) [ -f "$p" ] && [ -x "$p" ] ;; esac && printf %s "$p"';
// It names the deepest folder that exists, which is the one at fault.
const TRY_WRITING = `if mkdir -p "$1" && touch "$1/.canary-probe"; then rm "$1/.canary-probe"; ls -ld "$1"
else d=$1; while [ ! -e "$d" ]; do d=\${d%/*}; d=\${d:-/}; done; ls -ld "$d"; exit 1; fi`;
const NEAREST_PACKAGE = `d=$(readlink -f "$(command -v "$1")")
while d=\${d%/*}; [ -n "$d" ]; do [ -f "$d/package.json" ] && exec cat "$d/package.json"; done; exit 1`;

export interface Ran {
  /** Undefined when it was killed by a signal, or had not ended at the limit. */
  code: number | undefined;
  /** Stdout, then stderr. */
  output: string;
  stdout: string;
  /** How it ended, for a sentence. */
  ending: string;
  entry: Entry;
}

/** Asks questions of an image as its own user, with its own ENV, and notes each in the transcript. */
export class ImageProbe {
  readonly #shell: ShellContainer;
  readonly #transcript: Transcript;
  readonly #limitMs: number;

  constructor(shell: ShellContainer, transcript: Transcript, limitMs: number) {
    this.#shell = shell;
    this.#transcript = transcript;
    this.#limitMs = limitMs;
  }

  get home(): string | undefined {
    return this.#shell.home?.path;
  }

  /** `label` stands for the command in the transcript. Stdin is closed. */
  async run(label: string, script: string, ...args: string[]): Promise<Ran> {
    const running = this.#shell.container.exec(['/bin/sh', '-c', script, 'sh', ...args]);
    const result = await within(this.#limitMs, running, () => undefined);
    const ending = result ? describeExit(result) : `did not end within ${this.#limitMs / 1000} s`;
    const { stdout = '', stderr = '' } = result ?? {};
    const output = (stdout + stderr).slice(0, MAX_OUTPUT).trim();
    const entry = this.#transcript.add('image', `${label}: ${output}${result?.code === 0 ? '' : ` (${ending})`}`);
    return { code: result?.code ?? undefined, output, stdout, ending, entry };
  }

  /** Its `output` is the program's path, or a builtin's name. */
  lookUp(program: string): Promise<Ran> {
    return this.run(`command -v ${program}`, LOOK_UP, program);
  }

  /** Makes the folder if it is missing, as an agent would. */
  tryWriting(folder: string): Promise<Ran> {
    return this.run(`write in ${folder}`, TRY_WRITING, folder);
  }

  /** Many ACP adapters have no `--version`, and then their npm package says it. */
  async versionOf(program: string): Promise<{ version: string | undefined; ran: Ran }> {
    const ran = await this.run(`${program} --version`, 'exec "$1" --version', program);
    // Stdout first: a runtime's warning on stderr has a version of its own.
    const version = ran.code === 0 ? (versionIn(ran.stdout) ?? versionIn(ran.output)) : undefined;
    if (version || ran.code === 126 || ran.code === 127) return { version, ran };
    const { stdout } = await this.#shell.container.exec(['/bin/sh', '-c', NEAREST_PACKAGE, 'sh', program]);
    const packaged = versionIn(/"version"\s*:\s*"([^"]+)"/.exec(stdout)?.[1] ?? '');
    if (!packaged) return { version, ran };
    return {
      version: packaged,
      ran: { ...ran, entry: this.#transcript.add('image', `package.json of ${program}: ${packaged}`) },
    };
  }

  /** As root. Undefined for anything but a file. Its content stays out of the transcript. */
  async read(path: string): Promise<string | undefined> {
    return (await this.#shell.container.read(path))?.toString();
  }
}
