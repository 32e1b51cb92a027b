// The grid's rows, as data: what needs attention, then the checklist, then each layer with all of its checks.

import { matcherFor } from './filter.mjs';
import { blocksItself, markOf, severity } from './results.mjs';

/** @import { Check, TargetReport } from '../../schema.ts' */
/** @import { Place } from '../../page-address.mjs' */
/** @import { Mark } from './results.mjs' */
/** @typedef {{ place: Place, mark: Mark, check?: Check }} Cell */
/** @typedef {{ name: string, about: string, cells: (Cell | undefined)[] }} Line */
/** @typedef {{ key: string, title: string, lines: Line[], open: boolean, cells?: Line['cells'] }} Group */

/**
 * A filter shows each line once, under its layer.
 * @param {TargetReport[]} targets
 * @param {string} filter
 * @returns {Group[]}
 */
export function groupsOf(targets, filter) {
  const layers = layerGroups(targets);
  const checklist = { key: 'checklist', title: 'Acceptance checklist', lines: checklistLines(targets), open: true };
  /** @type {Group[]} */
  const groups = filter.trim() ? filtered([...layers, checklist], filter) : [...notable(layers), checklist, ...layers];
  return groups.filter(({ lines, cells }) => lines.length > 0 || cells);
}

/**
 * @param {Group[]} groups
 * @param {string} filter
 */
function filtered(groups, filter) {
  const matches = matcherFor(filter);
  return groups
    .map((group) => {
      /** @param {Line} line */
      const isFound = ({ name, about, cells }) =>
        cells.some((cell) => cell && matches(cell, `${name} ${about} ${cell.place.layer ?? ''} ${group.title}`));
      return { ...group, open: true, lines: group.lines.filter(isFound) };
    })
    .filter(({ lines }) => lines.length > 0);
}

/**
 * @param {Group[]} layers
 * @returns {Group[]}
 */
function notable(layers) {
  const checks = layers.flatMap((layer) => layer.lines).sort(bySeverity);
  /** @param {(cell: Cell) => unknown} test */
  const where = (test) => checks.filter((line) => line.cells.some((cell) => cell && test(cell)));
  const blocking = where(({ check }) => blocksItself(check));
  const excused = where(({ check }) => check?.result === 'fail').filter((line) => !blocking.includes(line));
  const changed = where(({ check }) => check?.baseline && check.baseline.kind !== 'already-broken');
  return [
    { key: 'blocking', title: 'Blocking', lines: blocking },
    { key: 'excused', title: 'Failures that do not block', lines: excused },
    { key: 'changed', title: 'Changed since the baseline', lines: changed },
    { key: 'warnings', title: 'Warnings', lines: where(({ mark }) => mark === 'warn') },
  ].map((group) => ({ ...group, open: true }));
}

/**
 * @param {TargetReport} target
 * @returns {(Cell & { check: Check })[]}
 */
export function checkCells({ name, rows, checks }) {
  const notRun = new Set(rows.filter((row) => markOf(row) === 'not-run').map(({ id }) => id));
  return checks.map((check) => ({
    place: { target: name, layer: check.layer, check: check.id },
    mark: notRun.has(check.layer) && check.result === 'not-verified' ? 'not-run' : markOf(check),
    check,
  }));
}

/** @param {TargetReport[]} targets */
function layerGroups(targets) {
  const titles = new Map(targets.flatMap(({ rows }) => rows.map(({ id, title }) => [id, title])));
  const ran = new Set(targets.flatMap(({ rows }) => rows.filter((row) => row.ran).map((row) => row.id)));
  const columns = targets.map(checkCells);
  return [...titles].map(([layer, title]) => {
    const cells = targets.map(({ name, rows }) => {
      const row = rows.find(({ id }) => id === layer);
      return row && { place: { target: name, layer }, mark: markOf(row) };
    });
    /** @type {Map<string, Line>} */
    const lines = new Map();
    for (const [column, own] of columns.entries()) {
      for (const result of own.filter(({ place }) => place.layer === layer)) {
        const { check } = result;
        // A target with no such check, such as that of a job that crashed, shows why its layer is not verified.
        const line = lines.get(check.id) ?? {
          name: check.id,
          about: check.rule,
          cells: cells.map((cell) => (cell?.mark === 'not-verified' || cell?.mark === 'not-run' ? cell : undefined)),
        };
        lines.set(check.id, line);
        line.cells[column] = result;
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
