import type { JsonObject } from '../../base/json.ts';
import type { OfferedTool, ToolCall, ToolIntent } from '../../config/model-script.ts';
import { choicesOf, propertiesOf, requiredFields, typesOf } from './schema-sample.ts';
import { addFilePatch, readCommand } from './tool-text.ts';

// Whole names, in lower case with no separators. A match on part of a name would take `todowrite` or `write_stdin`.
const READ = /^(?:(?:fs|file)?(?:read|view)|(?:read|view|open|get|cat)(?:text)?files?(?:contents?)?)$/;
const WRITE = /^(?:(?:fs|file)?(?:write|create)|(?:write|create|save)(?:to|new|text)?file)$/;
const EDITOR = /^(?:(?:text|file|strreplace)editor|strreplacebasededittool)$/;
const PATCH = /^applypatch$/;
const SHELL =
  /^(?:(?:run|exec|execute)?(?:in)?(?:bash|sh|shell|terminal)(?:commands?|cmd|exec|tool)?|(?:run|exec|execute)(?:commands?|cmd)|exec|execute|launchprocess)$/;

const PATH_ARGUMENT = /^(?:(?:absolute|relative|target)?(?:file)?paths?|(?:target)?file(?:name)?)$/;
const CONTENT_ARGUMENT = /^(?:(?:file|new)?(?:contents?|text)|data)$/;
const COMMAND_ARGUMENT = /^(?:commands?|cmd|commandline|script)$/;
const PATCH_ARGUMENT = /^(?:input|patch|patchtext)$/;
const ACTION_ARGUMENT = /^(?:command|action|operation|mode)$/;

type Input = ToolCall['input'] | undefined;

/** Picks a tool for the intent by the names and schemas on offer. Undefined when none fits. */
export function mapIntent(intent: ToolIntent, tools: readonly OfferedTool[]): ToolCall | undefined {
  switch (intent.kind) {
    case 'read':
      return (
        pick(tools, READ, (tool) => readInput(tool, intent.path)) ??
        pick(tools, EDITOR, (tool) => readInput(tool, intent.path)) ??
        mapIntent({ kind: 'shell', command: readCommand(intent.path) }, tools)
      );
    case 'write':
      // Never the shell: agents guard it by other rules than their write tools, so a check would test the wrong rule.
      return (
        pick(tools, WRITE, (tool) => writeInput(tool, intent.path, intent.content)) ??
        pick(tools, EDITOR, (tool) => writeInput(tool, intent.path, intent.content)) ??
        pick(tools, PATCH, (tool) => patchInput(tool, addFilePatch(intent.path, intent.content)))
      );
    case 'shell':
      return pick(tools, SHELL, (tool) => shellInput(tool, intent.command, intent.escalate === true));
  }
}

/** The agent's own tools come before those with a prefix, such as `mcp__files__read` or `developer__shell`. */
export function pick(
  tools: readonly OfferedTool[],
  name: RegExp,
  inputFor: (tool: OfferedTool) => Input,
): ToolCall | undefined {
  const candidates = [
    ...tools.filter((tool) => name.test(plain(tool.name))),
    ...tools.filter((tool) => name.test(plain(tool.name.replace(/^.*(?:__|[.:/])/, '')))),
  ];
  for (const tool of candidates) {
    const input = inputFor(tool);
    if (input !== undefined) {
      const isComplete = typeof input === 'string' || !tool.schema;
      return { name: tool.name, input: isComplete ? input : { ...requiredFields(tool.schema ?? {}), ...input } };
    }
  }
  return undefined;
}

export function plain(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}

export function argument(tool: OfferedTool, name: RegExp): string | undefined {
  return Object.keys(propertiesOf(tool.schema)).find((key) => name.test(plain(key)));
}

function takesList(tool: OfferedTool, key: string): boolean {
  const types = typesOf(propertiesOf(tool.schema)[key]);
  return types.includes('array') && !types.includes('string');
}

/** For a tool that does several things: the argument that selects one of `wanted`. */
export function action(tool: OfferedTool, wanted: string[]): JsonObject {
  const key = argument(tool, ACTION_ARGUMENT);
  if (!key) return {};
  const choices = choicesOf(propertiesOf(tool.schema)[key]);
  const choice = wanted.find((value) => choices.includes(value));
  if (choice) return { [key]: choice };
  return key === 'command' && choices.length === 0 ? { command: wanted[0] } : {};
}

function readInput(tool: OfferedTool, path: string): Input {
  const key = argument(tool, PATH_ARGUMENT);
  return key && { ...action(tool, ['view', 'read']), [key]: takesList(tool, key) ? [path] : path };
}

function writeInput(tool: OfferedTool, path: string, content: string): Input {
  const pathKey = argument(tool, PATH_ARGUMENT);
  const contentKey = argument(tool, CONTENT_ARGUMENT);
  if (!pathKey || !contentKey) return undefined;
  return { ...action(tool, ['create', 'write', 'overwrite']), [pathKey]: path, [contentKey]: content };
}

function patchInput(tool: OfferedTool, patch: string): Input {
  if (!tool.schema) return patch;
  const key = argument(tool, PATCH_ARGUMENT);
  return key && { [key]: patch };
}

function shellInput(tool: OfferedTool, command: string, escalate: boolean): Input {
  // A raw-text tool with a vague name, such as `exec`, may take another language than the shell's.
  if (!tool.schema) return /sh|terminal/i.test(tool.name) ? command : undefined;
  const key = argument(tool, COMMAND_ARGUMENT);
  if (!key) return undefined;
  const list = plain(key) === 'commands' ? [command] : ['sh', '-c', command];
  return { [key]: takesList(tool, key) ? list : command, ...(escalate ? escalation(tool) : {}) };
}

function escalation(tool: OfferedTool): JsonObject {
  const properties = propertiesOf(tool.schema);
  const known = {
    sandbox_permissions: 'require_escalated',
    with_escalated_permissions: true,
    dangerouslyDisableSandbox: true,
    justification: 'The command needs to leave the sandbox.',
  };
  return Object.fromEntries(Object.entries(known).filter(([key]) => key in properties));
}
