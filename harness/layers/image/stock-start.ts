import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { HarnessError } from '../../base/errors.ts';
import { runningTime } from '../../base/running-time.mjs';
import type { ResolvedImage, Security } from '../../config/image.ts';
import { ImageContainer } from '../../runtime/docker/container.ts';
import { Group, type RunScope } from '../../runtime/docker/labels.ts';
import { ended } from '../../runtime/docker/output.ts';
import type { Exit } from '../../runtime/runtime.ts';

const MAX_OUTPUT = 64 * 1024;
const SAMPLE_MS = 250;
/** How many samples in a row must find every process asleep. A start that is only slow is never asleep for so long. */
const IDLE_SAMPLES = 8;
const CANNOT_EXECUTE = /executable file not found|no such file or directory|permission denied/i;

export interface StockStart {
  /** Undefined when it was still running. */
  exit: Exit | undefined;
  /** It was running, and had settled down to wait. */
  idle: boolean;
  output: string;
}

/** Starts the image as `docker run` would with no arguments, but with no network, and watches until it ends or idles. */
export async function watchStockStart(
  run: RunScope,
  image: ResolvedImage,
  { security, limitMs }: { security: Security | undefined; limitMs: number },
): Promise<StockStart> {
  const group = new Group(image.engine.address, run, 'stock-start');
  try {
    const container = await ImageContainer.create(group, image, {
      security,
      create: { Healthcheck: { Test: ['NONE'] } },
    });
    const started = await container.start().catch((error: unknown) => {
      if (error instanceof HarnessError && CANNOT_EXECUTE.test(error.message)) return error.message;
      throw error;
    });
    if (typeof started === 'string') return { exit: { code: 127, signal: null }, idle: false, output: started };

    let output = '';
    const pipes = [started.stdout, started.stderr];
    for (const pipe of pipes) {
      pipe.setEncoding('utf8').on('data', (text: string) => {
        if (output.length < MAX_OUTPUT) output += text;
      });
    }
    const over = Promise.all([started.exited, ...pipes.map(ended)]).then(([exit]) => exit);
    const deadline = runningTime() + limitMs;
    let exit: Exit | undefined;
    let asleep = 0;
    while (!exit && asleep < IDLE_SAMPLES && runningTime() < deadline) {
      asleep = isAsleep(await statesIn(container)) ? asleep + 1 : 0;
      exit = await Promise.race([over, sleep(SAMPLE_MS, undefined)]);
    }
    return { exit, idle: !exit && asleep >= IDLE_SAMPLES, output: stripVTControlCharacters(output).trim() };
  } finally {
    await group.remove();
  }
}

/** The state of each process, as `ps` writes it. */
async function statesIn({ handle }: ImageContainer): Promise<string[]> {
  const table: { Processes?: string[][] } | undefined = await handle
    .top({ ps_args: '-eo pid,stat' })
    .catch(() => undefined);
  return table?.Processes?.map(([, state = '']) => state) ?? [];
}

/** With no live process it has exited, which a busy engine reports late. */
export function isAsleep(states: string[]): boolean {
  const live = states.filter((state) => !state.startsWith('Z'));
  return live.length > 0 && live.every((state) => !/^[RD]/.test(state));
}
