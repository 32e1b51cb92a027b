// Asks `/readyz`, because the lines that the gateway logs as it starts change between releases.

import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { at } from '../../../base/json.ts';
import { timeoutSignal } from '../../../base/running-time.mjs';
import { duration, pollUntil, quietPeriod, settlesWithin } from '../../../base/wait.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import type { Entry } from '../../../evidence/transcript.ts';
import { fail, type Verdict, VerdictError } from '../../../evidence/verdict.ts';
import { parseFrame } from '../protocol.ts';
import type { Gateway } from './gateway.ts';

const POLL_MS = 100;

interface Answer {
  status: number | undefined;
  body: string;
}

export async function awaitReady(
  { target, transcript }: ScenarioContext,
  port: number,
  death: Gateway['death'],
  advice: string,
): Promise<Entry> {
  const { startup } = target.timeouts;
  const { last, died } = await untilReadyOrDead(port, death, startup);
  if (died) throw new VerdictError(died);
  if (last && isReady(last)) return transcript.add('GET /readyz', last.body);
  const said = last
    ? `/readyz last answered HTTP ${last.status}: ${last.body.slice(0, 200)}`
    : 'Nothing answered on its port.';
  throw new VerdictError(fail(`The gateway was not ready after ${duration(startup)}. ${said}`, advice));
}

/**
 * The failure, if a gateway went silent because it died. Its connections close some time before its exit is known,
 * so one that no longer says that it is ready gets `limitMs` to exit.
 */
export async function verdictIfExited({ url, death }: Gateway, limitMs: number): Promise<Verdict | undefined> {
  await quietPeriod();
  return (await untilReadyOrDead(Number(new URL(url).port), death, limitMs)).died;
}

/** A request that is slow to be answered is left to finish, and the gateway's death is watched for meanwhile. */
async function untilReadyOrDead(
  port: number,
  death: Gateway['death'],
  limitMs: number,
): Promise<{ last: Answer | undefined; died: Verdict | undefined }> {
  const signal = timeoutSignal(limitMs);
  let asking: Promise<Answer | undefined> | undefined;
  let last: Answer | undefined;
  let died: Verdict | undefined;
  const isOver = async (): Promise<boolean> => {
    asking ??= ask(port, signal).catch(() => undefined);
    if (await settlesWithin(asking, POLL_MS)) {
      last = (await asking) ?? last;
      asking = undefined;
      if (last && isReady(last)) return true;
    }
    died = await death();
    return died !== undefined;
  };
  await pollUntil(isOver, limitMs, { intervalMs: POLL_MS });
  return { last, died };
}

function isReady({ status, body }: Answer): boolean {
  return status === 200 && at(parseFrame(body), 'ready') === true;
}

async function ask(port: number, signal: AbortSignal): Promise<Answer> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    get({ host: '127.0.0.1', port, path: '/readyz', agent: false, signal }, resolve).on('error', reject);
  });
  return { status: response.statusCode, body: await text(response) };
}
