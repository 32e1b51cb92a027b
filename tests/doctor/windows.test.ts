// The logic alone, on made-up process tables. Nothing here runs on Windows.
import { expect, test } from 'vitest';
import { spellings, unwrap } from '../../harness/layers/doctor/windows-program.ts';
import endWindowsTrees, { parseListing, treeOf } from '../../harness/runtime/process/windows-tree.mjs';

const rows = (...triples) => triples.map(([pid, parent, start]) => ({ pid, parent, start }));
const pids = (found) => found.map(({ pid }) => pid % 1_000_000);
/** Above any real pid, since the code spares its own. */
const [A, B, C, D] = [1, 2, 3, 4].map((n) => 9_000_000 + n);
const ROOT = { pid: A, from: 1000, spawned: 1010 };

test.for([
  ['a running tree', ROOT, rows([C, B, 1200], [A, 4, 1005], [B, A, 1100], [D, 4, 1100]), [1, 2, 3]],
  ['the orphans of an ended root', { ...ROOT, until: 1500 }, rows([B, A, 1100], [C, B, 2000]), [2, 3]],
  ['nothing of a later holder of the pid', { ...ROOT, until: 1500 }, rows([A, 4, 3000], [B, A, 3100]), []],
  ['nothing of an earlier holder', ROOT, rows([A, 4, 1005], [B, A, 500], [C, A, 1100], [D, C, 600]), [1, 3]],
])('finds %s', ([, root, table, expected]) => {
  expect(pids(treeOf([root], table))).toEqual(expected);
});

test('ends a child that was started during the kill, and names one that will not end', () => {
  const tables = [rows([A, 4, 1005], [B, A, 1100]), rows([C, B, 1200]), rows([D, 4, 1])];
  const killed = [];
  expect(endWindowsTrees([ROOT], { list: () => tables.shift(), kill: (some) => killed.push(some) })).toEqual([]);
  expect(killed).toEqual([[A, B], [C]]);
  expect(endWindowsTrees([ROOT], { list: () => rows([A, 4, 1005]), kill() {} })).toEqual([`process ${A}`]);
});

test('an empty listing is an error, not a clean machine', () => {
  expect(parseListing('4 0 17\r\n8 4 19\r\n')).toEqual(rows([4, 0, 17], [8, 4, 19]));
  expect(() => parseListing('Access denied\r\n')).toThrow('could not list');
});

test("a name is tried with PATHEXT, and npm's shim gives way to its target", () => {
  expect(spellings('C:\\bin\\codex', { PATHEXT: '.EXE;.CMD' })).toEqual(['C:\\bin\\codex.exe', 'C:\\bin\\codex.cmd']);
  expect(spellings('C:\\codex.EXE', {})).toEqual(['C:\\codex.EXE']);
  const shim = (line) => unwrap('C:\\My npm\\codex.cmd', () => `@ECHO off\r\n${line}\r\n`);
  expect(shim('endLocal & "%_prog%"  "%dp0%\\node_modules\\c\\c.js" %*')).toEqual([
    process.execPath,
    'C:\\My npm\\node_modules\\c\\c.js',
  ]);
  expect(shim('"%dp0%\\c\\c.exe"   %*')).toEqual(['C:\\My npm\\c\\c.exe']);
  expect(() => shim('call other.bat')).toThrow('no npm shim');
});
