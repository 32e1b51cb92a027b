// The engine merges a command's streams into one, and holds back its exit while a child keeps them open. So a command
// gets three named pipes on the pod's volume, which behave exactly like those of a local process, and a fourth for its
// exit code.
import { execFileSync } from 'node:child_process';
import { chownSync, closeSync, constants, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';

const { O_RDONLY, O_WRONLY, O_RDWR, O_NONBLOCK } = constants;
const OUTPUTS = ['stdout', 'stderr', 'status'];

/** @typedef {{ command: readonly string[], env: Record<string, string>, cwd: string, terminal: boolean, hasEnv: boolean }} Plan */

/** @param {string} word @returns {string} */
const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * A busy engine reports an exit many seconds late, which a check would blame on the target. So a parent shell waits
 * for the command, outside its session. A command on a terminal has to stay in the session that owns it.
 * @param {string} folder @returns {string}
 */
function parentScript(folder) {
  return `if [ $# = 0 ]; then
    exec 6>${folder}/status 7>&2 2>/dev/null
    (exec $(command -v setsid) /bin/sh "$0" child 2>&7 6>&- 7>&-)
    code=$?; echo $code >&6; exit $code
  fi`;
}

/** @param {Plan} plan @returns {string} */
function execByEnv({ command, env }) {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  // `env` would take a program with = in its name for one more variable.
  const words = command[0]?.includes('=') ? ['/bin/sh', '-c', 'exec "$@"', 'sh', ...command] : command;
  return `exec env -i ${[...variables, ...words].map(quote).join(' ')}`;
}

/** Second best, since a shell cannot set every name, and some add variables of their own. @param {Plan} plan @returns {string} */
function execByShell({ command, env }) {
  const odd = Object.keys(env).find((name) => !/^[A-Za-z_]\w*$/.test(name));
  if (odd !== undefined)
    throw new Error(`the image has no \`env\` program, and its shell cannot set the variable ${odd}`);
  return [
    'set -f',
    // Words from within values come by too. With `command`, one that is no name does not end the shell.
    `for word in $(export -p); do command unset -v -- "\${word%%=*}" 2>/dev/null; done`,
    ...Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}`),
    `exec ${command.map(quote).join(' ')}`,
  ].join('\n');
}

/**
 * It gives its pid and waits for a line, so that it is known before it can start anything. The variables are in a
 * file because the engine shows an exec's arguments to whoever inspects it or watches its events.
 * @param {string} folder @param {Plan} plan @returns {string}
 */
function script(folder, plan) {
  const { cwd, terminal } = plan;
  return [
    terminal ? '' : parentScript(folder),
    `exec 3<${folder}/stdin 4>${folder}/stdout 5>${folder}/stderr`,
    'echo $$ >&4',
    'read -r go <&3 || exit 125',
    `exec ${terminal ? '' : '<&3 >&4 2>&5'} 3<&- 4>&- 5>&-`,
    `cd ${quote(cwd)} || exit 126`,
    plan.hasEnv ? execByEnv(plan) : execByShell(plan),
  ].join('\n');
}

/** One command, from before its shell starts. */
export class Launch {
  /** For the target's /bin/sh to run. */
  script;
  #folder;
  /** Keeps the shell's `open` from waiting for a writer. @type {number | undefined} */
  #placeholder;
  /** @type {Socket[]} */
  #pipes;

  /** @param {string} folder @param {Plan} plan @param {import('./image-home.mjs').Owner} owner */
  constructor(folder, plan, { uid, gid }) {
    this.#folder = folder;
    this.script = `${folder}/script`;
    const pipes = ['stdin', ...OUTPUTS].map((name) => `${folder}/${name}`);
    const text = script(folder, plan);
    mkdirSync(folder, { recursive: true });
    execFileSync('mkfifo', ['-m', '600', ...pipes]);
    writeFileSync(this.script, text, { mode: 0o400 });
    for (const path of [this.script, ...pipes]) chownSync(path, uid, gid);
    this.#placeholder = openSync(`${folder}/stdin`, O_RDWR);
    this.#pipes = OUTPUTS.map((name) => this.#openPipe(name, O_RDONLY));
  }

  /**
   * Waits for the shell, tells `adopt` its pid, and lets it run the command.
   * @param {(pid: number) => void} adopt @returns {Promise<Socket[]>} Its stdin, stdout, stderr and status.
   */
  async release(adopt) {
    const stdout = /** @type {Socket} */ (this.#pipes[0]);
    const line = await new Promise((resolve, reject) => {
      stdout.once('data', (bytes) => {
        stdout.pause();
        resolve(String(bytes));
      });
      stdout.once('close', () => reject(new Error('its shell did not start')));
    });
    adopt(Number(line));
    const stdin = this.#openPipe('stdin', O_WRONLY);
    this.#pipes.unshift(stdin);
    this.#removeFiles();
    stdin.write('\n');
    return this.#pipes;
  }

  discard() {
    this.#removeFiles();
    for (const pipe of this.#pipes) pipe.destroy();
  }

  #removeFiles() {
    if (this.#placeholder !== undefined) closeSync(this.#placeholder);
    this.#placeholder = undefined;
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /** @param {string} name @param {number} access @returns {Socket} */
  #openPipe(name, access) {
    const fd = openSync(`${this.#folder}/${name}`, access | O_NONBLOCK);
    const reads = access === O_RDONLY;
    const pipe = new Socket({ fd, readable: reads, writable: !reads }).on('error', () => {});
    // Only closing a pipe tells its reader that the input has ended.
    return reads ? pipe : pipe.once('finish', () => pipe.destroy());
  }
}
