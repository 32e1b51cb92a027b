import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { Duplex, Writable } from 'node:stream';
import { messageOf } from '../../base/errors.ts';
import type { InterceptSettings } from '../../config/interception.ts';
import { answerTo } from './answers.ts';
import { type Incoming, type Outgoing, serveAnyHost } from './any-host-server.ts';
import { throwawayAuthority } from './authority.ts';
import { askModel, asksForModels, isPrompt } from './model-requests.ts';
import { bodyOf, headOf, type PlainRequest } from './read-request.ts';
import { Traffic } from './traffic.ts';

const REFUSAL = 'agent-canary: the target has no network in scripted mode.';
const CONNECTION_HEADERS = ['connection', 'keep-alive', 'transfer-encoding'];

export interface InterceptorOptions {
  /** The scripted model's port on 127.0.0.1. */
  modelPort: number;
  answers?: InterceptSettings['answers'] | undefined;
  /** Gets one line for each request. */
  log(line: string): void;
}

export interface Interceptor {
  readonly port: number;
  /** What the target has to trust, in PEM. */
  readonly certificate: string;
  readonly traffic: Traffic;
  close(): Promise<void>;
}

type Setup = InterceptorOptions & { traffic: Traffic };

/** Answers as any host: from `answers`, from the scripted model, or with 404. It looks up no name and forwards nothing. */
export async function startInterceptor(options: InterceptorOptions): Promise<Interceptor> {
  const authority = await throwawayAuthority();
  const traffic = new Traffic(options.log);
  const setup = { ...options, traffic };
  const server = await serveAnyHost(authority, {
    request: (incoming, outgoing) => void respond(setup, incoming, outgoing).catch(() => cut(outgoing)),
    upgrade: (incoming, socket, head) => void upgrade(setup, incoming, socket, head).catch(() => socket.destroy()),
    certificate: (host) => traffic.noteCertificate(host),
    alert: (host, alert) => traffic.noteAlert(host, alert),
    handshake: () => traffic.noteHandshake(),
    lingering: () => traffic.noteLingering(),
  });
  return { ...server, certificate: authority.certificate, traffic };
}

async function respond(setup: Setup, incoming: Incoming, outgoing: Outgoing): Promise<void> {
  const { traffic } = setup;
  const gone = new AbortController();
  outgoing.once('close', () => gone.abort());
  const head = headOf(incoming);
  const { method, url } = head;
  let request: PlainRequest;
  let answer: Response | undefined;
  try {
    request = { ...head, body: await bodyOf(incoming) };
    answer = await answerTo(request, setup.answers);
  } catch (error) {
    traffic.note(method, url, 'refused', messageOf(error));
    return send(refusal(400, `agent-canary refused this request, because ${messageOf(error)}.`), outgoing);
  }
  if (answer) {
    traffic.note(method, url, 'answered');
    return send(answer, outgoing);
  }

  const prompts = isPrompt(request);
  if (prompts || asksForModels(request)) {
    const reply = await askModel(setup.modelPort, request, gone.signal).catch(() => undefined);
    if (reply?.statusCode !== 404) {
      traffic.note(method, url, prompts ? 'prompt' : 'answered');
      // The model may be scripted to hang up with no answer.
      return reply ? relay(reply, outgoing) : cut(outgoing);
    }
    reply.resume();
  }
  traffic.note(method, url, prompts ? 'unknown prompt' : 'refused');
  return send(refusal(404, REFUSAL), outgoing);
}

async function upgrade(setup: Setup, incoming: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
  socket.on('error', () => {});
  const { url, headers } = headOf(incoming);
  if (!url.pathname.endsWith('/responses')) {
    setup.traffic.note('WebSocket', url, 'refused');
    return void socket.end('HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n');
  }
  setup.traffic.note('WebSocket', url, 'answered');
  (await import('./responses-socket.ts')).acceptResponsesSocket(incoming, socket, head, (body, signal) => {
    setup.traffic.note('WebSocket', url, 'prompt');
    return askModel(setup.modelPort, { method: 'POST', url, headers, body: Buffer.from(JSON.stringify(body)) }, signal);
  });
}

function refusal(status: number, message: string): Response {
  return Response.json({ error: { message } }, { status });
}

async function send(response: Response, outgoing: Outgoing): Promise<void> {
  const body = Buffer.from(await response.arrayBuffer());
  begin(outgoing, response.status, Object.fromEntries(response.headers)).end(body);
}

/** Passes each piece on as it comes. It throws when the model cuts its reply off. */
async function relay(reply: IncomingMessage, outgoing: Outgoing): Promise<void> {
  const body = begin(outgoing, reply.statusCode ?? 502, reply.headers);
  if (!('stream' in outgoing)) outgoing.flushHeaders();
  for await (const piece of reply) await new Promise((resolve) => body.write(piece, resolve));
  body.end();
}

function begin(outgoing: Outgoing, status: number, headers: OutgoingHttpHeaders): Writable {
  const kept = Object.entries(headers).filter(([name]) => !CONNECTION_HEADERS.includes(name));
  return outgoing.writeHead(status, Object.fromEntries(kept));
}

function cut(outgoing: Outgoing): void {
  // Without an error, HTTP/2 would tell the client that the reply is complete.
  if ('stream' in outgoing) outgoing.stream.destroy(new Error('The reply was cut off.'));
  else outgoing.destroy();
}
