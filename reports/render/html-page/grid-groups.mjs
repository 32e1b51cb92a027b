// The grid's rows, as data: failures first, then the checklist, then each layer with all of its checks.

import { markOf, severity } from './results.mjs';

/** @import { Check, TargetReport } from '../../schema.ts' */
/** @import { Place } from '../../page-address.mjs' */
/** @import { Mark } from './results.mjs' */
/** @typedef {{ place: Place, mark: Mark, difference?: NonNullable<Check['baseline']>['kind'] }} Cell */
/** @typedef {{ name: string, about: string, cells: (Cell | undefined)[] }} Line */
/** @typedef {{ key: string, title: string, lines: Line[], open: boolean, cells?: Line['cells'] }} Group */

/**
 * @param {TargetReport[]} targets
 * @returns {Group[]}
 */
export function groupsOf(targets) {
  const layers = layerGroups(targets);
  const checks = layers.flatMap((layer) => layer.lines).sort(bySeverity);
  const failures = checks.filter((line) => line.cells.some((cell) => cell?.mark === 'fail' || cell?.mark === 'known'));
  /** @param {(cell: Cell) => boolean} test */
  const others = (test) =>
    checks.filter((line) => !failures.includes(line) && line.cells.some((cell) => cell && test(cell)));
  const picked = [
    { key: 'failures', title: 'Failures', lines: failures },
    { key: 'changed', title: 'Changed since the baseline', lines: others((cell) => Boolean(cell.difference)) },
    { key: 'warnings', title: 'Warnings', lines: others((cell) => cell.mark === 'warn') },
    { key: 'checklist', title: 'Acceptance checklist', lines: checklistLines(targets) },
  ];
  return [...picked.filter(({ lines }) => lines.length).map((group) => ({ ...group, open: true })), ...layers];
}

/** @param {TargetReport[]} targets */
function layerGroups(targets) {
  const titles = new Map(targets.flatMap(({ rows }) => rows.map(({ id, title }) => [id, title])));
  const ran = new Set(targets.flatMap(({ rows }) => rows.filter((row) => row.ran).map((row) => row.id)));
  return [...titles].map(([layer, title]) => {
    const cells = targets.map(({ name, rows }) => {
      const row = rows.find(({ id }) => id === layer);
      return row && { place: { target: name, layer }, mark: markOf(row) };
    });
    /** @type {Map<string, Line>} */
    const lines = new Map();
    for (const [column, { name, checks }] of targets.entries()) {
      for (const check of checks.filter((each) => each.layer === layer)) {
        // A target with no such check, such as that of a job that crashed, shows why its layer is not verified.
        const line = lines.get(check.id) ?? {
          name: check.id,
          about: check.rule,
          cells: cells.map((cell) => (cell?.mark === 'not-verified' ? cell : undefined)),
        };
        lines.set(check.id, line);
        const place = { target: name, layer, check: check.id };
        line.cells[column] = { place, mark: markOf(check), difference: check.baseline?.kind };
      }
    }
    const open = ran.size === 1 && ran.has(layer) && targets.length <= 20;
    return { key: `layer ${layer}`, title, cells, lines: [...lines.values()].sort(bySeverity), open };
  });
}

/** @param {TargetReport[]} targets */
function checklistLines(targets) {
  const selected = targets.flatMap(({ checklist = [] }) => checklist.filter((row) => row.selected));
  return [...new Map(selected.map((row) => [row.id, row])).values()].map(({ id, title, required }) => ({
    name: title,
    about: required,
    cells: targets.map(({ name, checklist }) => {
      const row = checklist?.find((each) => each.id === id);
      return row && { place: { target: name, change: id }, mark: markOf(row) };
    }),
  }));
}

/** @type {WeakMap<Line, number>} */
const lineRanks = new WeakMap();

/**
 * By the worst result, and then by how many targets have it.
 * @param {Line} a
 * @param {Line} b
 */
function bySeverity(a, b) {
  return rankOf(a) - rankOf(b);
}

/** @param {Line} line */
function rankOf(line) {
  let rank = lineRanks.get(line);
  if (rank === undefined) {
    const severities = line.cells.map((cell) => severity(cell?.mark ?? 'not-applicable'));
    const worst = Math.min(...severities);
    rank = worst - severities.filter((each) => each === worst).length / (severities.length + 1);
    lineRanks.set(line, rank);
  }
  return rank;
}
