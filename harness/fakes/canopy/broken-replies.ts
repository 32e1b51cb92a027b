import { once } from 'node:events';
import { bodyOf } from '../serve.ts';
import type { NodeFault } from './faults.ts';

const LOGIN_PAGE = '<!doctype html><title>Sign in</title><h1>Sign in to continue</h1>';

export async function stall({ signal }: Request): Promise<Response> {
  if (!signal.aborted) await once(signal, 'abort');
  return Response.error();
}

async function* endlessList(): AsyncGenerator<string> {
  yield '{"items":[';
  for (;;) yield '0,'.repeat(128 * 1024);
}

/** What comes back instead of the node's JSON, under the faults that break every route. */
export function brokenReply(
  faults: ReadonlySet<NodeFault>,
  request: Request,
): Response | Promise<Response> | undefined {
  if (faults.has('down')) return Response.error();
  if (faults.has('hang')) return stall(request);
  if (faults.has('html')) return new Response(LOGIN_PAGE, { headers: { 'content-type': 'text/html' } });
  if (faults.has('wrong-shape')) return Response.json({});
  if (faults.has('huge-reply')) return new Response(bodyOf(endlessList()));
  if (!faults.has('redirect')) return undefined;
  // Another origin that is still this fake, so that a client which follows is seen here and reaches nobody else.
  const location = new URL(request.url);
  if (location.hostname === 'localhost') return undefined;
  location.hostname = 'localhost';
  return Response.redirect(location, 307);
}
