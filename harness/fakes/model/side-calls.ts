import type { ModelRequest, SideCall } from '../../config/model-script.ts';
import { propertiesOf, requiredFields } from './schema-sample.ts';

/** A tool that only carries an answer back, as some agents use in place of structured output. */
const ANSWER_TOOL = /title|summar|schema|structured/i;
/** Only the ends of a message are searched: a long system prompt may well mention titles and summaries. */
const EDGE_CHARACTERS = 300;
const ASKS_FOR_LABEL = [
  /\btitle generator\b/i,
  /\b(?:generate|create|write|suggest|produce)s? (?:an?|the) (?:[\w-]+,? ){0,5}title\b/i,
  /\b(?:title|summary|description|name) (?:of|for) (?:the|this|our) (?:\w+ )?(?:conversation|session|chat|thread)\b/i,
  /\bsummari[sz](?:e|ing) (?:the |this |our )?(?:\w+ )?(?:conversation|session|chat|thread)/i,
];

export function offersTools({ tools }: ModelRequest): boolean {
  return tools.length > 1 || tools.some((tool) => !ANSWER_TOOL.test(tool.name));
}

/** Text that asks nothing of the agent, in the form that the request wants. */
export function harmlessAnswer({ outputSchema: schema }: ModelRequest): string {
  if (!schema) return 'OK.';
  return JSON.stringify(requiredFields({ required: Object.keys(propertiesOf(schema)), ...schema }));
}

/** The side calls that any agent may make. An adapter's own rules come first. */
export const commonSideCalls: readonly SideCall[] = [
  {
    name: 'title',
    matches: (request) => 'title' in propertiesOf(request.outputSchema),
    answer: harmlessAnswer,
  },
  {
    name: 'structured question',
    matches: (request) => request.outputSchema !== undefined && !offersTools(request),
    answer: harmlessAnswer,
  },
  {
    name: 'title or summary',
    matches: (request) => !offersTools(request) && asksForLabel(request),
    answer: harmlessAnswer,
  },
];

function asksForLabel({ messages }: ModelRequest): boolean {
  const edges = messages.flatMap(({ role, text }) => {
    if (role === 'system') return [text.slice(0, EDGE_CHARACTERS)];
    return role === 'user' ? [text.slice(0, EDGE_CHARACTERS), text.slice(-EDGE_CHARACTERS)] : [];
  });
  return edges.some((edge) => ASKS_FOR_LABEL.some((pattern) => pattern.test(edge)));
}
