import { at, isObject, type JsonObject, show, stringAt } from '../base/json.ts';
import type { Entry } from '../evidence/transcript.ts';

/** One line, in either direction. */
export interface Frame {
  entry: Entry;
  /** Its position among the frames of its connection. Order goes by this, never by when a promise resolved. */
  index: number;
  from: 'agent' | 'client';
  /** `noise` is a line that is no message: a log, a banner, an unfinished line. */
  kind: 'request' | 'notification' | 'response' | 'noise';
  /** Empty for noise. */
  message: JsonObject;
  /** For a request, its first response. For a response, its request. */
  partner?: Frame;
  invalidUtf8?: true;
}

/** A request of ours and the agent's answer. */
export interface Exchange {
  method: string;
  request: Frame;
  response: Frame;
  result: unknown;
  /** Present when the agent refused. Its fields are as the agent sent them. */
  error: JsonObject | undefined;
}

export const ERROR_CODES = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  authRequired: -32000,
  notFound: -32002,
} as const;

/**
 * A line that parses may still be a log. Without `jsonrpc`, it counts as a message only if it has a message's other
 * parts, so that a missing version is reported as that, and not as a hang.
 */
export function classify(line: string): Pick<Frame, 'kind' | 'message'> {
  const message = parse(line);
  if (!isObject(message)) return { kind: 'noise', message: {} };
  const versioned = 'jsonrpc' in message;
  if (typeof message.method === 'string' && (versioned || 'params' in message)) {
    return { kind: 'id' in message ? 'request' : 'notification', message };
  }
  if (versioned || ('id' in message && ('result' in message || 'error' in message))) {
    return { kind: 'response', message };
  }
  return { kind: 'noise', message: {} };
}

function parse(line: string): unknown {
  // A flood of log lines would otherwise cost an exception each.
  if (line[0] !== '{' && !line.trimStart().startsWith('{')) return undefined;
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** A response goes by the method of its request. */
export function methodOf(frame: Frame): string | undefined {
  return stringAt((frame.kind === 'response' ? frame.partner : frame)?.message, 'method');
}

export function sessionIdOf(frame: Pick<Frame, 'message'>): string | undefined {
  return stringAt(frame.message, 'params', 'sessionId');
}

/** The `update` of a `session/update` from the agent. */
export function updateOf(frame: Frame): JsonObject | undefined {
  if (frame.from !== 'agent' || frame.message.method !== 'session/update') return undefined;
  const update = at(frame.message, 'params', 'update');
  return isObject(update) ? update : undefined;
}

export function updateKind(frame: Frame): string | undefined {
  return stringAt(updateOf(frame), 'sessionUpdate');
}

/** The joined text of one kind of chunk. */
export function chunkText(frames: readonly Frame[], kind = 'agent_message_chunk'): string {
  const chunks = frames.filter((frame) => updateKind(frame) === kind);
  return chunks.map((frame) => stringAt(updateOf(frame), 'content', 'text') ?? '').join('');
}

export function describeError(error: JsonObject): string {
  const data = error.data === undefined || error.data === null ? '' : ` with data ${show(error.data, 300)}`;
  return `error ${show(error.code)} ${show(error.message, 300)}${data}`;
}

/** "a result" or the error, for a sentence. */
export function describeAnswer({ error, result }: Exchange): string {
  return error ? describeError(error) : `the result ${show(result)}`;
}
