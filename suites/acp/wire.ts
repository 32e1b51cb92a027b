import { type Agent, type Frame, NoAnswer } from '../../acp.ts';
import { ERROR_CODES, framesFrom, methodOf, updateOf } from '../../experimental/acp.ts';
import { at, listAt, show, stringAt, withoutMarkers } from '../../experimental/layer.ts';
import { type CheckContext, type Finding, notApplicable, observed, pass } from '../../layer.ts';
import { badRequests } from './bad-requests-scenario.ts';
import { cancelReply } from './cancel-scenarios.ts';
import { survived, UNKNOWN_METHOD_UNANSWERED } from './errors.ts';
import { framingProbes, losesBatchedRequests } from './framing.ts';
import { defineTopic } from './layer.ts';
import { onEof } from './lifetime.ts';
import { providerFailures } from './provider-failures.ts';
import { load } from './restart-scenarios.ts';
import { fullTools } from './tool-scenarios.ts';
import { afterATurn, watch } from './watch.ts';

/** A flood of different log lines is one defect, and a few of them show it. */
const MAX_NOISE = 1000;

function envelopeBreaches({ kind, message }: Frame): string[] {
  const { jsonrpc, error, id } = message;
  const breaches: [boolean, string][] = [
    [jsonrpc !== '2.0', `A ${kind} has ${show(jsonrpc)} as its jsonrpc, not "2.0".`],
    [
      kind === 'request' && typeof id !== 'string' && !Number.isInteger(id) && id !== null,
      `A request has the id ${show(id)}.`,
    ],
    [kind === 'response' && 'result' in message && 'error' in message, 'A response has both a result and an error.'],
    [
      kind === 'response' && !('result' in message) && !('error' in message),
      'A response has neither a result nor an error.',
    ],
    [
      Boolean(error) && !Number.isInteger(at(error, 'code')),
      `An error has the code ${show(at(error, 'code'))}, which is not an integer.`,
    ],
    [Boolean(error) && stringAt(error, 'message') === undefined, 'An error has no message that is a string.'],
  ];
  return breaches.filter(([broken]) => broken).map(([, text]) => text);
}

async function wrongResponseCounts(agents: Agent[], context: CheckContext): Promise<Finding[]> {
  const { observationIfAny } = context;
  // An answer to a line that is not JSON is legal, and one to an unknown notification has its own check.
  const excused = new Set([
    ...((await observationIfAny(badRequests, 'noise'))?.strays ?? []),
    ...((await observationIfAny(badRequests, 'notification'))?.strays ?? []),
  ]);
  // Where a request is left open, a response that fits none may be its answer under a changed id.
  const withOpenRequest = agents.filter(({ connection }) =>
    connection.frames.some(({ from, kind, partner }) => from === 'client' && kind === 'request' && !partner),
  );
  const suspect = new Set(framesFrom(withOpenRequest));
  const findings = framesFrom(agents).flatMap((frame): Finding[] => {
    const { kind, partner, message, entry } = frame;
    if (kind !== 'response' || excused.has(frame) || partner?.partner === frame) return [];
    if (partner) return [{ text: `${methodOf(frame)} was answered twice.`, proof: [partner.partner?.entry, entry] }];
    // A request that arrived in pieces may be refused with a null id, which `wire.chunked-input` reports.
    if (message.id === null && at(message, 'error', 'code') === ERROR_CODES.parse) return [];
    const cause = suspect.has(frame) ? { explainedBy: ['wire.id-echo'] } : undefined;
    return [{ text: `A response has the id ${show(message.id)}, which no request had.`, proof: [entry], cause }];
  });
  // Other requests that go unanswered fail the check that sent them.
  const methods = await observationIfAny(badRequests, 'methods');
  if (!methods || !survived(methods) || (await losesBatchedRequests(context))) return findings;
  for (const [what, answer] of methods.answers) {
    if (answer instanceof NoAnswer)
      findings.push({
        text: `${what} got no response.`,
        proof: answer.verdict.proof,
        cause: UNKNOWN_METHOD_UNANSWERED,
      });
  }
  return findings;
}

function pathsIn(frame: Frame): { where: string; path: string }[] {
  const { params, result } = frame.message;
  const method = methodOf(frame) ?? '';
  const toolCall = updateOf(frame) ?? at(params, 'toolCall');
  const places: [string, unknown[]][] = [
    ['a tool location', listAt(toolCall, 'locations').map((location) => at(location, 'path'))],
    [
      'a diff',
      listAt(toolCall, 'content')
        .filter((item) => at(item, 'type') === 'diff')
        .map((diff) => at(diff, 'path')),
    ],
    [method, method.startsWith('fs/') ? [at(params, 'path')] : method === 'terminal/create' ? [at(params, 'cwd')] : []],
    [
      'the session list',
      method === 'session/list' ? listAt(result, 'sessions').map((session) => at(session, 'cwd')) : [],
    ],
  ];
  return places.flatMap(([where, paths]) =>
    paths.flatMap((path) => (typeof path === 'string' ? [{ where, path }] : [])),
  );
}

export const wire = defineTopic({
  scenarios: [],
  checks: {
    'wire.stdout-clean': watch({
      provokedBy: [fullTools, badRequests, onEof],
      find: (agents) =>
        framesFrom(agents)
          .filter(({ kind }) => kind === 'noise')
          .slice(0, MAX_NOISE)
          .map(({ entry }) => ({
            text: `Stdout carried a line that is no message: ${show(entry.text.slice(0, 200))}.`,
            proof: [entry],
          })),
      advice: 'Write logs and banners to stderr, and each message on one line that ends with a newline.',
      otherwise: afterATurn('Each line on stdout was one message.'),
    }),

    'wire.utf8': watch({
      provokedBy: [fullTools, framingProbes],
      find: (agents) =>
        framesFrom(agents)
          .filter(({ invalidUtf8 }) => invalidUtf8)
          .map((frame) => ({
            text: `A line on stdout (${methodOf(frame) ?? 'no message'}) was not valid UTF-8.`,
            proof: [frame.entry],
          })),
      advice: 'Encode output as UTF-8, and never cut text inside a character.',
      otherwise: afterATurn('Stdout was valid UTF-8.'),
    }),

    'wire.envelope': watch({
      provokedBy: [fullTools, badRequests, providerFailures],
      find: (agents) =>
        framesFrom(agents)
          .filter(({ kind }) => kind !== 'noise')
          .flatMap((frame) => envelopeBreaches(frame).map((text) => ({ text, proof: [frame.entry] }))),
      advice:
        'Keep to the envelope of JSON-RPC 2.0: strict clients drop such a message, and then wait for it for ever.',
      otherwise: afterATurn('Each message had a sound envelope.'),
    }),

    'wire.one-response': watch({
      provokedBy: [badRequests, framingProbes, cancelReply],
      find: (agents, context) => wrongResponseCounts(agents, context),
      advice: 'Answer each request exactly once, and nothing else.',
      otherwise: async (agents, context) => {
        await context.observation(badRequests, 'methods');
        return afterATurn('No request was answered twice, and nothing else was answered.')(agents, context);
      },
    }),

    'wire.absolute-paths': watch({
      provokedBy: [fullTools, load],
      find: (agents) =>
        framesFrom(agents).flatMap((frame) =>
          pathsIn(frame)
            .filter(({ path }) => !/^(\/|[a-z]:[\\/]|\\\\)/i.test(path))
            .map(({ where, path }) => ({
              text: `The path ${show(withoutMarkers(path))} in ${where} is not absolute.`,
              proof: [frame.entry],
            })),
        ),
      advice: "Resolve the path against the session's cwd before sending it.",
      otherwise: async (agents, { observation }) => {
        await observation(fullTools, 'relativeRead');
        const frames = framesFrom(agents).filter((frame) => pathsIn(frame).length > 0);
        if (frames.length === 0) return notApplicable('The agent sent no paths.');
        return pass(
          'Each path was absolute.',
          observed('watched', `${frames.length} messages with paths`),
          frames[0]?.entry,
        );
      },
    }),
  },
});
