import { messageOf } from '../../../base/errors.ts';
import { deadline } from '../../../base/running-time.mjs';
import type { GatewayClient } from '../client.ts';
import {
  type Attachment,
  type ChatEvent,
  type Drift,
  isEnding,
  type SessionMessageEvent,
  textOf,
} from '../protocol.ts';
import { type Listener, Texts } from './texts.ts';

const QUEUED_REPLY_MS = 60_000;

/** Ends a task as failed. */
export class TaskFailure extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export interface Run extends Listener {
  sessionKey: string;
  message: string;
  attachments: Attachment[];
  signal: AbortSignal;
  timeoutMs: number;
}

/** Sends one message and follows its run to the end. Throws when the run fails. */
export async function followRun(client: GatewayClient, run: Run): Promise<'completed' | 'canceled'> {
  const { runId, message, attachments, signal } = run;
  const sessionKey = await client.subscribe(run.sessionKey);
  if (signal.aborted) return 'canceled';
  const texts = new Texts(client, sessionKey, run);
  let end!: (ending: ChatEvent | Error) => void;
  const ended = new Promise<ChatEvent | Error>((resolve) => {
    end = resolve;
  });
  const onChat = (event: ChatEvent): void => {
    if (event.runId !== runId || !isEnding(event)) return;
    // Only the first ending counts. A bare `final` can follow `aborted`, and promises no reply.
    client.off('chat', onChat);
    if (event.state === 'final' && !event.message) texts.expectQueued(Math.min(run.timeoutMs, QUEUED_REPLY_MS));
    end(event);
  };
  const onMessage = (event: SessionMessageEvent): void => texts.take(event);
  const onDrift = (drift: Drift): void => void (drift.concerns(runId) && end(drift));
  const abort = (): void => {
    client.abort(sessionKey, runId).catch((error) => end(new TaskFailure('gateway_abort_failed', messageOf(error))));
  };
  const timer = deadline(run.timeoutMs, () => {
    end(new TaskFailure('task_timeout', `The run did not end within ${run.timeoutMs} ms.`));
    abort();
  });

  client.on('chat', onChat).on('session.message', onMessage).on('drift', onDrift).on('close', end);
  try {
    await client.send({ sessionKey, message, idempotencyKey: runId, ...(attachments.length > 0 && { attachments }) });
    // Only now does the gateway know the run, so a cancel that came earlier has waited.
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort);
    const ending = await ended;
    await texts.queued;
    client.off('session.message', onMessage);
    if (ending instanceof Error) throw ending;
    // An empty reply is `aborted` too, with another reason.
    if (ending.state === 'aborted' && ending.stopReason === 'rpc') return 'canceled';
    const failure = ending.state === 'final' ? await texts.finish(textOf(ending.message)) : describe(ending);
    if (failure) throw new TaskFailure('gateway_chat_error', failure);
    return 'completed';
  } finally {
    timer.cancel();
    signal.removeEventListener('abort', abort);
    client.off('chat', onChat).off('session.message', onMessage).off('drift', onDrift).off('close', end);
  }
}

function describe({ state, stopReason, errorMessage }: ChatEvent): string {
  return errorMessage || `The run ended as ${state}, with the stop reason ${stopReason}.`;
}
