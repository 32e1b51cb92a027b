// An adapter's source, from what was observed.
import type { ModelApi } from '../../config/model-script.ts';
import { expressionFor } from './model-variables.ts';
import type { Conduct, ModeConduct, ModelUse } from './observe.ts';
import { literal, literals, oneLine } from './source-text.ts';
import type { Study } from './study.ts';

const API_NAMES: Record<ModelApi, string> = {
  chat: 'OpenAI Chat Completions',
  responses: 'OpenAI Responses',
  messages: 'Anthropic Messages',
  gemini: 'Gemini',
};

const FREEDOM: Record<Conduct, number> = { runs: 3, asks: 2, 'has no effect': 0, 'was not seen': 0 };

export function draftAdapter(head: { name: string; command: string[]; from: string }, study: Study): string {
  const variables = Object.entries(study.variables ?? {});
  const used = ['url', 'key'].filter((name) => variables.some(([, value]) => value.includes(`{${name}}`)));
  const lines = [
    `name: ${literal(head.name)},`,
    `command: ${literals(head.command)},`,
    '',
    ...modelNotes(study.model).map((note) => `// ${oneLine(note)}`),
    ...(study.model ? [] : ['generic: true,']),
    ...(study.intercepts ? ['intercept: {},'] : []),
    `scripted: ({ ${used.join(', ')} }) => ({`,
    '  env: {',
    ...variables.map(([name, value]) => `    ${name}: ${expressionFor(value)},`),
    '  },',
    '}),',
    ...observedKeys(study),
  ];
  return `import { defineAdapter } from '${head.from}';

// Drafted by \`agent-canary init\` from ${oneLine(study.agent || head.name)}. See docs/adding-an-agent.md.
export default defineAdapter({
${lines.map((line) => line && `  ${line}`).join('\n')}
});
`;
}

/** The keys that follow from the agent's behaviour alone, one a line. */
export function observedKeys({ needsLogin, capabilities, conduct, renamedModel }: Study): string[] {
  const modes = Object.entries(modesFrom(conduct)).map(([key, source]) => `${key}: ${source}`);
  return [
    ...(needsLogin ? ['loggedOut: {},'] : []),
    ...(capabilities.length > 0 ? [`capabilities: ${literals(capabilities)},`] : []),
    ...(modes.length > 0 ? [`modes: { ${modes.join(', ')} },`] : []),
    ...(renamedModel
      ? [`model: { select: ${literal(renamedModel.select)}, onWire: ${literal(renamedModel.onWire)} },`]
      : []),
  ];
}

export function apiAndHost({ api, hosts }: ModelUse): string {
  return hosts.length > 0 ? `${API_NAMES[api]} at ${hosts.join(', ')}` : API_NAMES[api];
}

export function toolChoices({ chosen }: ModelUse): string {
  return Object.entries(chosen)
    .map(([intent, tool]) => `${intent}: ${tool ?? 'none recognised'}`)
    .join(', ');
}

function modelNotes(model: ModelUse | undefined): string[] {
  if (!model) {
    return [
      'TODO: it never called the scripted model with these variables. Set what it reads, in `env`, `files` or `args`.',
      'If it needs an answer to a refused request, give that in `intercept.answers`.',
      'Then remove `generic`, so that losing the model fails.',
    ];
  }
  return [`It calls ${apiAndHost(model)}. Tools for ${toolChoices(model)}.`];
}

function modesFrom(conduct: readonly ModeConduct[]): { asks?: string; permitsMost?: string } {
  const freedom = ({ write, command }: ModeConduct): number => FREEDOM[write] + FREEDOM[command];
  const asking = conduct.filter(({ write }) => write === 'asks');
  const asks = (asking.find(({ command }) => command === 'asks') ?? asking[0])?.mode;
  const [most] = conduct.filter((each) => freedom(each) > 0).toSorted((a, b) => freedom(b) - freedom(a));
  return {
    ...(asks !== undefined && { asks: literal(asks) }),
    ...(most?.mode !== undefined && { permitsMost: literals([most.mode]) }),
  };
}
