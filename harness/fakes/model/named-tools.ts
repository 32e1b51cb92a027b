// Finds a tool by its name: on offer, through the agent's tool search or dispatcher, or inside its code tool.
import type { ModelRequest, NamedCall, OfferedTool, ToolCall } from '../../config/model-script.ts';
import { requiredFields } from './schema-sample.ts';
import { argument, pick } from './tool-mapping.ts';

const SEARCH = /^(?:toolsearch(?:tool)?|searchtools?|findtools?)$/;
const QUERY_ARGUMENT = /^(?:query|keywords?|pattern)$/;
const DISPATCHER = /^(?:usetool|calltool|toolcall)$/;
const FOUND_NAME = /"(?:tool_)?name":\s*"([^"]+)"/g;
/** What a script prints, before the names of the tools that it has, when none of them fits. */
const NOT_IN_CODE_TOOL = 'CANARY-NO-SUCH-TOOL:';

export function namedCall({ name, input }: NamedCall, tools: readonly OfferedTool[]): ToolCall | undefined {
  const tool = toolNamed(name, tools);
  return (
    tool && { name: tool.name, input: inputFor(input, tool), ...(tool.namespace && { namespace: tool.namespace }) }
  );
}

/** The call that asks the agent to offer the tools that fit these words. */
export function searchCall(words: string, tools: readonly OfferedTool[]): ToolCall | undefined {
  return pick(tools, SEARCH, (tool) => {
    const key = argument(tool, QUERY_ARGUMENT);
    return key && { [key]: words };
  });
}

export function searchWords({ name }: NamedCall): string {
  return typeof name === 'string' ? name : (name.source.replace(/\\./g, ' ').match(/[\w-]{2,}/g) ?? []).join(' ');
}

/** For an agent whose search only lists tools, and which has one more tool that calls any of them by name. */
export function dispatchedCall(wanted: NamedCall, { tools, messages }: ModelRequest): ToolCall | undefined {
  const found = messages
    .filter(({ call }) => tools.some((tool) => tool.name === call?.name && searchCall('', [tool])))
    .flatMap(({ text }) => [...text.matchAll(FOUND_NAME)])
    .map(([, name = '']) => ({ name, description: '', schema: {} }));
  const call = namedCall(wanted, found);
  return (
    call &&
    pick(tools, DISPATCHER, (tool) => {
      const [name, input] = [argument(tool, /^(?:tool)?name$/), argument(tool, /^(?:toolinput|arguments)$/)];
      return name && input ? { [name]: call.name, [input]: call.input } : undefined;
    })
  );
}

/** For an agent that has most of its tools inside one that runs JavaScript, where only a script can list them. */
export function codeToolCall({ name, input }: NamedCall, tools: readonly OfferedTool[]): ToolCall | undefined {
  const given = (): string => JSON.stringify(inputFor(input, { name: String(name), description: '', schema: {} }));
  const fitting = `const fitting = names.filter((name) => name.search(${patternOf(name)}) >= 0);`;
  const instead = `${JSON.stringify(NOT_IN_CODE_TOOL)} + names.join(', ')`;

  const flat = tools.find(({ schema, description }) => !schema && description.includes('ALL_TOOLS'));
  if (flat) {
    const script = [
      'const names = ALL_TOOLS.map(({ name }) => name);',
      fitting,
      `if (fitting.length === 1) text(await tools[fitting[0]](${given()}));`,
      `else text(${instead});`,
    ];
    return { name: flat.name, input: script.join('\n') };
  }

  const grouped = tools.find((tool) => argument(tool, /^code$/) && tool.description.includes('tools.<group>.'));
  if (!grouped) return undefined;
  const script = [
    'async function main() {',
    "const names = Object.keys(tools).flatMap((group) => Object.keys(tools[group]).map((name) => group + '.' + name));",
    fitting,
    `if (fitting.length !== 1) return ${instead};`,
    "const [group, name] = fitting[0].split('.');",
    `return await tools[group][name](${given()});`,
    '}',
  ];
  return { name: grouped.name, input: { code: script.join('\n') } };
}

/** The tools that a script found, if its result says that it did not find the one that it was to call. */
export function toolsInsteadIn(result: string): string | undefined {
  return result.split(NOT_IN_CODE_TOOL)[1]?.split('\n')[0];
}

/** The tool of exactly this name, or else the only one that fits. */
function toolNamed(name: string | RegExp, tools: readonly OfferedTool[]): OfferedTool | undefined {
  const pattern = patternOf(name);
  const fitting = tools.filter((tool) => [tool.name, fullName(tool)].some((each) => each.search(pattern) >= 0));
  const exact = fitting.filter((tool) => tool.name === name);
  const candidates = exact.length > 0 ? exact : fitting;
  // A tool that two searches have found is listed twice.
  return new Set(candidates.map(fullName)).size === 1 ? candidates[0] : undefined;
}

function fullName({ namespace, name }: OfferedTool): string {
  return namespace ? `${namespace}__${name}` : name;
}

/** Agents put a prefix before an MCP server's tools, and change the separators and the letter case. */
function patternOf(name: string | RegExp): RegExp {
  if (typeof name !== 'string') return name;
  const words = name.split(/[-_.:/]+/).map((word) => word.replace(/[\\^$*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`(?:^|[-_.:/])${words.join('[-_.:/]+')}$`, 'i');
}

function inputFor(input: NamedCall['input'], tool: OfferedTool): ToolCall['input'] {
  if (typeof input === 'function') return input(tool);
  return input ?? requiredFields(tool.schema ?? {});
}
