// The program that a target starts in place of a fake, and the worker's handle on it. The first letter of each line
// between them says what the rest is.
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { HarnessError } from '../../base/errors.ts';
import { joinWords } from '../../base/shell-words.ts';

/** POSIX sh and its built-in commands alone. It begins with what it was started with, in fields that end in NUL. */
export function standInScript(connectScript: string, variables: readonly string[]): string {
  const values = variables.map((name) => `"\${${name}+=}\${${name}-}"`).join(' ');
  return `. ${joinWords([connectScript])}
printf '%s\\000' "$$" "$PWD" "$#" "$@" ${values} >&3
exec 5<&0 </dev/null
{ while IFS= read -r line; do printf 'i%s\\n' "$line"; done; echo z; } <&5 >&3 2>/dev/null 4<&- &
reader=$!
exec 5<&-
trap 'kill -KILL $reader 2>/dev/null' EXIT
while IFS= read -r line <&4; do
  case $line in
    o*) printf '%s\\n' "\${line#?}" ;;
    e*) printf '%s\\n' "\${line#?}" >&2 ;;
    x*) eval "\${line#?}" 3>&- 4<&- ;;
  esac
done
`;
}

/** One start of a served program. Whatever is asked of it happens in order, and nothing does once it has ended. */
export class StandIn {
  /** Valid where the target runs. */
  readonly pid: number;
  readonly cwd: string;
  readonly args: string[];
  /** Those of the chosen variables that are set. */
  readonly env: Record<string, string>;
  /** The lines of its stdin. They end when the target closes that, or the program ends. */
  readonly lines: AsyncIterable<string>;
  readonly ended: Promise<void>;
  readonly #socket: Socket;

  static accept(socket: Socket, variables: readonly string[], onStart: (program: StandIn) => void): void {
    const decoder = new StringDecoder();
    const lines = new PassThrough({ objectMode: true });
    let pending = '';
    let isStarted = false;
    socket.once('close', () => lines.end());
    socket.on('data', (bytes: Buffer) => {
      const text = decoder.write(bytes);
      pending += text;
      if (!isStarted) {
        const fields = pending.split('\0');
        const count = 3 + Number(fields[2]) + variables.length;
        if (fields.length <= 3 || fields.length <= count) return;
        isStarted = true;
        pending = fields.slice(count).join('\0');
        onStart(new StandIn(socket, lines, fields.slice(0, count), variables));
      } else if (!text.includes('\n')) return;
      const whole = pending.split('\n');
      pending = whole.pop() ?? '';
      for (const line of whole) {
        if (line === 'z') {
          // The id of the reader, which has ended, may soon be another process's.
          if (socket.writable) socket.write('xreader=\n');
          lines.end();
        } else lines.write(line.slice(1));
      }
    });
  }

  private constructor(socket: Socket, lines: AsyncIterable<string>, fields: string[], variables: readonly string[]) {
    const [pid, cwd = '', count, ...rest] = fields;
    this.pid = Number(pid);
    this.cwd = cwd;
    this.args = rest.splice(0, Number(count));
    this.env = Object.fromEntries(variables.flatMap((name, at) => (rest[at] ? [[name, rest[at].slice(1)]] : [])));
    this.lines = lines;
    this.ended = new Promise((resolve) => socket.once('close', () => resolve()));
    this.#socket = socket;
  }

  /** Prints the text and a newline on its stdout. */
  write(text: string): void {
    this.#send('o', text);
  }

  /** Prints the text and a newline on its stderr. */
  log(text: string): void {
    this.#send('e', text);
  }

  /** Runs one line of shell in the program's own process. It waits for that, so end a long one with `&`. */
  run(script: string): void {
    if (script.includes('\n')) throw new HarnessError('A stand-in runs one line of shell. Join the commands with ";".');
    this.#send('x', script);
  }

  exit(code = 0): void {
    this.run(`exit ${code}`);
  }

  /** It dies of SIGKILL. */
  kill(): void {
    this.run('kill -KILL $reader $$');
  }

  #send(kind: string, text: string): void {
    if (this.#socket.writable) this.#socket.write(`${kind}${text.replaceAll('\n', `\n${kind}`)}\n`);
  }
}
