import { messageOf } from '../../../base/errors.ts';
import { at, parseJson, stringAt } from '../../../base/json.ts';
import { timeoutSignal } from '../../../base/running-time.mjs';
import { excerpt } from '../../../evidence/excerpt.ts';
import type { Redactor } from '../../../evidence/redactor.ts';

const MAX_REPLY_BYTES = 8 * 2 ** 20;
const SHOWN = 200;

export interface Failure {
  ok: false;
  /** 0 without a response. */
  status: number;
  errorClass: string;
  /** The cause and the fix. */
  detail: string;
  retryAfterMs?: number;
}

export type Reply<Body> = { ok: true; status: number; body: Body; cached: boolean } | Failure;

const ADVICE: Record<number, string> = {
  401: 'Check that the key reaches the node.',
  403: 'Check that the key is current, has read_feed, and belongs to an approved account.',
  404: 'Check the base URL, and for a channel its id and members.',
  429: 'Stop other clients that use this key, or use another key.',
};

/** One request, bounded in time and size. It never throws, and follows no redirect, which could take the key along. */
export async function exchange(
  url: URL,
  init: RequestInit,
  timeoutMs: number,
  redactor: Redactor,
): Promise<Reply<unknown>> {
  const signal = timeoutSignal(timeoutMs);
  const quote = (text: string): string => JSON.stringify(excerpt(redactor.text(text), SHOWN));
  let status = 0;
  const failure = (errorClass: string, detail: string): Failure => ({ ok: false, status, errorClass, detail });
  try {
    const response = await fetch(url, { ...init, redirect: 'manual', signal });
    status = response.status;
    const text = await boundedText(response);
    const body = parseJson(text ?? '');
    const location = response.headers.get('location');
    if (location && status >= 300 && status < 400) {
      const fix = 'Redirects are not followed. If that is the node, make it the base URL.';
      return failure(`http_${status}`, `answered with a redirect to ${quote(location)}. ${fix}`);
    }
    if (!response.ok) {
      const said = quote(stringAt(body, 'error') ?? text ?? '');
      // Only a refusal by a channel's policy gives a reason.
      const reason = status === 403 && stringAt(body, 'reason');
      const advice = reason ? `The reason is ${quote(reason)}: ask an admin to admit the agent there.` : ADVICE[status];
      const detail = `answered ${status}: ${said}. ${advice ?? "Read the node's log."}`;
      const seconds = Number.parseFloat(response.headers.get('retry-after') ?? '');
      return { ...failure(`http_${status}`, detail), retryAfterMs: seconds >= 0 ? seconds * 1000 : 1000 };
    }
    if (text === undefined) {
      return failure('reply_too_large', `sent more than ${MAX_REPLY_BYTES / 2 ** 20} MiB. Lower the page limits.`);
    }
    if (body === undefined) {
      return failure(
        'invalid_json',
        `did not answer with JSON: ${quote(text)}. Check that the base URL is the node's.`,
      );
    }
    return { ok: true, status, body, cached: Number(response.headers.get('age')) > 0 };
  } catch (error) {
    if (signal.aborted) {
      return failure('timeout', `timed out after ${timeoutMs / 1000} s. Check the node, or raise the request timeout.`);
    }
    const cause = at(error, 'cause') ?? error;
    const why = [stringAt(cause, 'code'), messageOf(cause)].filter(Boolean).join(': ');
    return failure(
      'connection_error',
      `lost or got no connection (${why}). Check that the node runs at ${url.origin}.`,
    );
  }
}

/** Undefined when it is over the limit, which applies after decompression. */
async function boundedText({ body }: Response): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
