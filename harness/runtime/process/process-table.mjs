// Plain JavaScript, like every .mjs file here, because the reaper runs it with no loader.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/**
 * @typedef {object} Row
 * @property {number} pid
 * @property {number} start When it started, in the table's own unit. With the pid, this identifies a process.
 * @property {number} parent
 * @property {number} session The process group, where the system does not show sessions.
 * @property {boolean} terminal
 * @property {boolean} zombie
 *
 * @typedef {object} ProcessTable
 * @property {(since: number, matters?: (pid: number) => boolean) => Row[]} list The processes that started at `since`
 *   or later. With `matters`, the row of any other process may be a second old, while its parent lives.
 * @property {(pid: number) => Row | undefined} get
 * @property {(row: Row) => string} command
 * @property {(row: Row) => { environment: string[], cwd: string }} surroundings Empty where access is denied.
 * @property {number} sampleMs How often it is cheap to call `list`.
 */

/** A process may vanish or be another user's. Any other error must not pass for "nothing is running". */
const UNREADABLE = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM'];

/** @param {() => string} read @returns {string} */
function orEmpty(read) {
  try {
    return read();
  } catch (error) {
    if (UNREADABLE.includes(/** @type {NodeJS.ErrnoException} */ (error).code ?? '')) return '';
    throw error;
  }
}

/** @param {number} pid @param {string} name @returns {string} */
function procFile(pid, name) {
  return orEmpty(() => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
}

/** @param {number} pid @returns {Row | undefined} */
function procRow(pid) {
  const stat = procFile(pid, 'stat');
  if (!stat) return undefined;
  // The name before these fields may itself hold spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return {
    pid,
    start: Number(fields[19]),
    parent: Number(fields[1]),
    session: Number(fields[3]),
    terminal: fields[4] !== '0',
    // A process whose main thread has ended shows as a zombie while its other threads run.
    zombie: (fields[0] === 'Z' || fields[0] === 'X') && Number(fields[17]) <= 1,
  };
}

/** @returns {ProcessTable} */
export function procTable() {
  /** Reading every row in each scan is slow on a busy machine. Forgotten every second, since pids can be reused. */
  const known = /** @type {Map<number, Row>} */ (new Map());
  let forgetAt = 0;
  return {
    sampleMs: 100,
    get: procRow,
    list(since, matters = () => true) {
      if (performance.now() > forgetAt) {
        known.clear();
        forgetAt = performance.now() + 1000;
      }
      const rows = [];
      const visited = new Set();
      // A process that ended during a pass may have left a child that the listing missed.
      for (let pass = 0, again = true; again && pass < 4; pass++) {
        again = false;
        const pids = new Set(readdirSync('/proc').map(Number));
        for (const pid of pids) {
          if (!pid || visited.has(pid)) continue;
          visited.add(pid);
          let row = known.get(pid);
          if (!row || (row.start >= since && (matters(pid) || !pids.has(row.parent)))) {
            row = procRow(pid);
            if (!row || row.zombie) again = true;
            if (row) known.set(pid, row);
          }
          if (row && row.start >= since) rows.push(row);
        }
      }
      return rows;
    },
    command: ({ pid }) => procFile(pid, 'cmdline').replaceAll('\0', ' ').trim() || procFile(pid, 'comm').trim(),
    surroundings: ({ pid }) => ({
      environment: procFile(pid, 'environ').split('\0'),
      cwd: orEmpty(() => readlinkSync(`/proc/${pid}/cwd`)),
    }),
  };
}

/** @param {string} program @param {string[]} args @returns {import('node:child_process').SpawnSyncReturns<string>} */
function ask(program, args) {
  // Dates stay in English. In the C locale, letters outside ASCII would be escaped, and a path with one would not match.
  const LC_CTYPE = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  const env = { PATH: '/bin:/usr/bin:/usr/sbin', LC_CTYPE, TZ: 'UTC' };
  return spawnSync(program, args, { env, cwd: '/', encoding: 'utf8', maxBuffer: 64 << 20, timeout: 30_000 });
}

/** @param {string[]} selection @returns {Row[]} */
function psRows(selection) {
  const columns = ['pid', 'ppid', 'pgid', 'tty', 'state', 'lstart'].flatMap((name) => ['-o', `${name}=`]);
  const { stdout, stderr, signal, error } = ask('ps', [...selection, ...columns]);
  if (error) throw error;
  // It also exits 1 when there is no such process, but then says nothing.
  if (signal || (!stdout && stderr)) throw new Error(`ps failed: ${signal ?? stderr.trim()}`);
  return stdout
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => {
      const [pid, parent, group, tty = '?', state = '', ...started] = line.trim().split(/\s+/);
      return {
        pid: Number(pid),
        start: Date.parse(`${started.join(' ')} UTC`),
        parent: Number(parent),
        session: Number(group),
        terminal: !tty.startsWith('?'),
        zombie: state.startsWith('Z'),
      };
    });
}

/** A younger process may still be between its fork and its exec, or about to change its folder. */
const SETTLED_MS = 3000;

/** For systems with no /proc. @returns {ProcessTable} */
export function psTable() {
  /** Each look costs two programs, and on macOS every application looks like an orphan. */
  const seen = /** @type {Map<string, { environment: string[], cwd: string }>} */ (new Map());
  /** @type {(pid: number, flags: string[]) => string} */
  const commandOf = (pid, flags) => ask('ps', [...flags, '-ww', '-o', 'command=', '-p', `${pid}`]).stdout?.trim() ?? '';
  return {
    sampleMs: 1000,
    get: (pid) => psRows(['-p', `${pid}`])[0],
    list: (since) => psRows(['-A']).filter((row) => row.start >= since),
    command: ({ pid }) => commandOf(pid, []),
    surroundings({ pid, start }) {
      const key = `${pid}@${start}`;
      const found = seen.get(key) ?? {
        environment: commandOf(pid, [process.platform === 'darwin' ? '-E' : 'e'])
          .slice(commandOf(pid, []).length)
          .split(/ (?=\w+=)/),
        cwd: ask('lsof', ['-a', '-d', 'cwd', '-Fn', '-p', `${pid}`]).stdout?.match(/^n(.*)$/m)?.[1] ?? '',
      };
      if (Date.now() - start > SETTLED_MS) seen.set(key, found);
      return found;
    },
  };
}

/** Windows shows nothing here. Its processes are ended through their handles. @type {ProcessTable} */
const emptyTable = {
  sampleMs: 60_000,
  get: () => undefined,
  list: () => [],
  command: () => '',
  surroundings: () => ({ environment: [], cwd: '' }),
};

/** The variable lets Linux run what macOS does. */
const hasProc = process.platform === 'linux' && process.env.AGENT_CANARY_PROCESS_TABLE !== 'ps';

/** @type {ProcessTable} */
export const systemTable = hasProc ? procTable() : process.platform === 'win32' ? emptyTable : psTable();
