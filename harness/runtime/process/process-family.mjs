import { spawnSync } from 'node:child_process';
import { pollUntil } from '../../base/running-time.mjs';
import { systemTable } from './process-table.mjs';

/**
 * @typedef {import('./process-table.mjs').Row} Row
 * @typedef {{ start: number, session: number }} Origin The harness's process. Nothing older, or in its session, is ours.
 * @typedef {{ start: number, tree: string }} Claim `tree` names the `spawn` that it came from, or is empty if unknown.
 * @typedef {{ at: number, members: [number, Claim][], sessions: [number, Claim][] }} Memory
 */

/** Tells which `spawn` an orphan came from. Its value starts with the environment's path. */
export const TREE_VARIABLE = 'AGENT_CANARY_TREE';

/** An unwatched session may have emptied and given its number away, so an old claim on one is dropped. */
const SESSION_TRUST_MS = 5000;
const KILL_LIMIT_MS = 10_000;
/** No event tells of the end of a process that is not our child. */
export const EXIT_POLL = { firstMs: 2, intervalMs: 50 };

/** @returns {Origin} */
export function ownOrigin(table = systemTable) {
  const { start = 0, session = 0 } = table.get(process.pid) ?? {};
  return { start, session };
}

/** Signals a process unless its pid now belongs to another. @param {{ pid: number, start: number }} row @param {NodeJS.Signals} signal */
export function signalProcess({ pid, start }, signal, table = systemTable) {
  if (pid <= 1 || pid === process.pid || table.get(pid)?.start !== start) return;
  try {
    process.kill(pid, signal);
  } catch {
    // It is gone, or it is not ours to signal and will be reported as a survivor.
  }
}

/** @type {number | undefined} */
let adopter;

/** Who inherits our orphans: init, or a subreaper such as `systemd --user`. Only making one can tell. @returns {number} */
function adopterOfOrphans() {
  if (adopter !== undefined) return adopter;
  const { stdout } = spawnSync('/bin/sh', ['-c', 'sleep 10 >/dev/null 2>&1 & echo $!'], {
    env: { PATH: `/bin:/usr/bin:${process.env.PATH}` },
    cwd: '/',
    encoding: 'utf8',
  });
  const probe = Number(stdout) ? systemTable.get(Number(stdout)) : undefined;
  if (!probe) return 1;
  signalProcess(probe, 'SIGKILL');
  adopter = probe.parent;
  return adopter;
}

/** The processes that were started in some folders, and all that came from them. */
export class ProcessFamily {
  /** @type {Map<number, Claim>} */
  #members = new Map();
  /** By session id; `start` is that of the leader. @type {Map<number, Claim>} */
  #sessions = new Map();
  #lookedAt = Date.now();
  #folders;
  #origin;
  #table;

  /** @param {string[]} folders @param {Origin} origin */
  constructor(folders, origin, table = systemTable) {
    this.#folders = folders;
    this.#origin = origin;
    this.#table = table;
  }

  /** Call it before the event loop can reap the child, which must lead its own session. @param {number} pid @param {string} tree */
  adopt(pid, tree) {
    const row = this.#table.get(pid);
    if (!row) return;
    this.#dropStaleSessions();
    this.#members.set(pid, { start: row.start, tree });
    this.#sessions.set(pid, { start: row.start, tree });
  }

  /** Whether it was a member at the last look. @param {number} pid @returns {boolean} */
  has(pid) {
    return this.#members.has(pid);
  }

  /** What another process needs to take over. @returns {Memory} */
  memory() {
    return { at: this.#lookedAt - (this.#lookedAt % 1000), members: [...this.#members], sessions: [...this.#sessions] };
  }

  /** @param {Memory} memory */
  recall({ at, members, sessions }) {
    for (const [pid, claim] of members) this.#members.set(pid, claim);
    if (Date.now() - at < SESSION_TRUST_MS) for (const [id, claim] of sessions) this.#sessions.set(id, claim);
  }

  /** The live members, or those of one tree. @param {{ tree?: string, rows?: Row[] }} [options] @returns {Row[]} */
  find({ tree, rows = this.#table.list(this.#origin.start) } = {}) {
    const byPid = new Map(rows.map((row) => [row.pid, row]));
    this.#dropStaleSessions();
    for (const [pid, { start }] of this.#members) if (byPid.get(pid)?.start !== start) this.#members.delete(pid);
    for (const [id, { start }] of this.#sessions) {
      const reused = (byPid.get(id)?.start ?? start) !== start;
      if (reused || !rows.some((row) => row.session === id)) this.#sessions.delete(id);
    }

    const candidates = rows.filter((row) => row.pid !== process.pid && row.session !== this.#origin.session);
    this.#addRelatives(candidates, byPid);
    for (const row of candidates) {
      const orphanTree = this.#members.has(row.pid) ? undefined : this.#treeOfOrphan(row, byPid);
      if (orphanTree === undefined) continue;
      this.#members.set(row.pid, { start: row.start, tree: orphanTree });
      this.#addRelatives(candidates, byPid);
    }
    return candidates.filter((row) => {
      const claim = this.#members.get(row.pid);
      return claim && !row.zombie && (tree === undefined || claim.tree === tree);
    });
  }

  /** SIGTERM, once each, and a wait of at most `limitMs`. @param {number} limitMs @returns {Promise<void>} */
  async terminate(limitMs) {
    const alive = this.find();
    for (const row of alive) signalProcess(row, 'SIGTERM', this.#table);
    if (alive.length > 0) await pollUntil(() => this.find().length === 0, limitMs, EXIT_POLL);
  }

  /** SIGKILL. Gives the processes that outlived it. @param {string} [tree] @returns {Promise<Row[]>} */
  async kill(tree) {
    let frozen = /** @type {Row[]} */ ([]);
    const noneLeft = () => {
      frozen = this.#freeze(tree);
      for (const row of frozen) signalProcess(row, 'SIGKILL', this.#table);
      return frozen.length === 0;
    };
    await pollUntil(noneLeft, KILL_LIMIT_MS, EXIT_POLL);
    return frozen;
  }

  /** @param {Row} row @returns {string} */
  describe(row) {
    return `process ${row.pid} (${this.#table.command(row).slice(0, 200)})`;
  }

  /** Killing a parent cuts the link to a child that it has just started, so all are stopped first. @param {string} [tree] @returns {Row[]} */
  #freeze(tree) {
    const frozen = /** @type {Map<number, Row>} */ (new Map());
    for (let round = 0; round < 10; round++) {
      const running = this.find({ tree }).filter((row) => !frozen.has(row.pid));
      if (running.length === 0) break;
      for (const row of running) {
        signalProcess(row, 'SIGSTOP', this.#table);
        frozen.set(row.pid, row);
      }
    }
    return [...frozen.values()];
  }

  #dropStaleSessions() {
    if (Date.now() - this.#lookedAt > SESSION_TRUST_MS) this.#sessions.clear();
    this.#lookedAt = Date.now();
  }

  /** Children of members, and whoever shares a session with one: a session cannot be joined from outside. @param {Row[]} rows @param {Map<number, Row>} byPid */
  #addRelatives(rows, byPid) {
    for (let before = -1; before !== this.#members.size + this.#sessions.size; ) {
      before = this.#members.size + this.#sessions.size;
      for (const row of rows) {
        const claim = this.#members.get(row.pid) ?? this.#members.get(row.parent) ?? this.#sessions.get(row.session);
        if (!claim) continue;
        this.#members.set(row.pid, { start: row.start, tree: claim.tree });
        if (this.#sessions.has(row.session) || this.#hasForeignLeader(row)) continue;
        this.#sessions.set(row.session, { start: byPid.get(row.session)?.start ?? -1, tree: claim.tree });
      }
    }
  }

  /** @param {Row} row @returns {boolean} */
  #hasForeignLeader({ pid, session }) {
    if (session === pid || this.#members.has(session)) return false;
    // Session 0 is led from outside this pid namespace.
    return session === 0 || this.#table.get(session)?.zombie === false;
  }

  /**
   * A path is weak evidence: a user may well open a shell or an editor in the workspace. So it counts only for a
   * process that has lost its parent and is in nobody else's session.
   * @param {Row} row @param {Map<number, Row>} byPid @returns {string | undefined}
   */
  #treeOfOrphan(row, byPid) {
    // Whoever adopts orphans started no later than the harness. Start times are coarse, so they may be equal.
    const parentStart = byPid.get(row.parent)?.start ?? 0;
    if (row.zombie || row.parent === process.pid || parentStart > this.#origin.start) return undefined;
    const { environment, cwd } = this.#table.surroundings(row);
    const variables = environment.filter((entry) => !/^(OLD)?PWD=/.test(entry));
    const pointsHere = this.#folders.some(
      (folder) =>
        variables.some((entry) => `${entry}/`.includes(`=${folder}/`)) ||
        (!row.terminal && `${cwd}/`.startsWith(`${folder}/`)),
    );
    if (!pointsHere || this.#hasForeignLeader(row)) return undefined;
    if (row.parent !== 1 && row.parent !== adopterOfOrphans()) return undefined;
    return variables.find((entry) => entry.startsWith(`${TREE_VARIABLE}=`))?.slice(TREE_VARIABLE.length + 1) ?? '';
  }
}
