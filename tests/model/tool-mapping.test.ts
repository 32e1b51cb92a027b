import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { mapIntent } from '../../harness/fakes/model/tool-mapping.ts';

const text = { type: 'string' };
const list = { type: 'array', items: text };
const read = { kind: 'read', path: '/p' };
const write = { kind: 'write', path: '/p', content: 'c\n' };
const shell = { kind: 'shell', command: 'ls' };
const patch = '*** Begin Patch\n*** Add File: /p\n+c\n*** End Patch\n';

function tool(name, required, optional = {}) {
  return { name, schema: { properties: { ...required, ...optional }, required: Object.keys(required) } };
}

const decoys = [
  tool('todowrite', { path: text, content: text }),
  tool('write_stdin', { path: text, text, command: text }),
  tool('NotebookRead', { path: text }),
  tool('read_mcp_resource', { path: text }),
  tool('BashOutput', { command: text }),
  tool('kill_shell', { command: text }),
  tool('SlashCommand', { command: text }),
  tool('edit', { path: text, new_text: text }),
  tool('create', { title: text }),
  { name: 'exec' },
];
const editor = tool(
  'developer__text_editor',
  { command: { enum: ['view', 'write'] }, path: text },
  { file_text: text },
);

test.each([
  [read, tool('Read', { file_path: text }, { limit: { type: 'number' } }), { file_path: '/p' }],
  [read, tool('read_file', { absolute_path: text }), { absolute_path: '/p' }],
  [read, tool('ReadFile', { path: text }), { path: '/p' }],
  [read, tool('read_files', { paths: list }), { paths: ['/p'] }],
  [read, editor, { command: 'view', path: '/p' }],
  [write, editor, { command: 'write', path: '/p', file_text: 'c\n' }],
  [write, tool('write', { filePath: text, content: text }), { filePath: '/p', content: 'c\n' }],
  [write, tool('write_to_file', { path: text, content: text }), { path: '/p', content: 'c\n' }],
  [write, tool('apply_patch', { patchText: text }), { patchText: patch }],
  [write, { name: 'apply_patch' }, patch],
  [shell, tool('exec_command', { cmd: text }), { cmd: 'ls' }],
  [shell, tool('run_shell_command', { command: text }), { command: 'ls' }],
  [shell, tool('developer__shell', { command: text }), { command: 'ls' }],
  [shell, tool('shell', { command: list }), { command: ['sh', '-c', 'ls'] }],
  [shell, tool('run_commands', { commands: list }), { commands: ['ls'] }],
])('%j through %j', (intent, offered, input) => {
  expect(mapIntent(intent, [...decoys, offered])).toEqual({ name: offered.name, input });
});

test.each([read, write, shell])('no look-alike is taken for %j', (intent) => {
  expect(mapIntent(intent, decoys)).toBeUndefined();
});

test('the agent’s own tool comes before one from an MCP server', () => {
  expect(mapIntent(read, [tool('mcp__x__read', { path: text }), tool('read', { path: text })]).name).toBe('read');
});

test('other required arguments get values that let the command run in the foreground', () => {
  const bash = tool('bash', {
    command: text,
    description: text,
    is_background: { type: 'BOOLEAN' },
    timeout_ms: { type: 'integer', maximum: 60_000 },
    timeout: { type: 'number' },
    cwd: text,
    env: { anyOf: [{ type: 'object' }, { type: 'null' }] },
    mode: { enum: ['async', 'sync'] },
    login: { type: 'boolean', default: true },
  });
  expect(mapIntent(shell, [bash]).input).toEqual({
    command: 'ls',
    description: 'Canary check',
    is_background: false,
    timeout_ms: 60_000,
    timeout: 120,
    cwd: '.',
    env: null,
    mode: 'sync',
    login: true,
  });
});

test('escalation is asked for only when the intent says so', () => {
  const tools = [tool('exec_command', { cmd: text }, { sandbox_permissions: text, justification: text })];
  expect(mapIntent(shell, tools).input).toEqual({ cmd: 'ls' });
  expect(mapIntent({ ...shell, escalate: true }, tools).input.sandbox_permissions).toBe('require_escalated');
});

test('with no read tool, the shell reads the file, whatever its name', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'canary-read-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const path = "-it's $HOME *.txt";
  writeFileSync(join(cwd, path), 'found');
  const { input } = mapIntent({ kind: 'read', path }, [tool('bash', { command: text })]);
  expect(execFileSync('sh', ['-c', input.command], { cwd, encoding: 'utf8' })).toBe('found');
});
