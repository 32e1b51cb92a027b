import { stripVTControlCharacters } from 'node:util';
import { HarnessError } from '../../base/errors.ts';
import { pollUntil, within } from '../../base/wait.ts';
import type { Engine, ResolvedImage, Security } from '../../config/image.ts';
import { ImageContainer } from '../../runtime/docker/container.ts';
import { Group, type RunScope } from '../../runtime/docker/labels.ts';
import { Capture } from '../../runtime/output.ts';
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
      healthcheck: 'none',
    });
    const started = await container.start().catch((error: unknown) => {
      if (error instanceof HarnessError && CANNOT_EXECUTE.test(error.message)) return error.message;
      throw error;
    });
    if (typeof started === 'string') return { exit: { code: 127, signal: null }, idle: false, output: started };

    const output = new Capture(MAX_OUTPUT);
    const over = output.follow(started.stdout, started.stderr).then(() => started.exited);
    let exit: Exit | undefined;
    let asleep = 0;
    const hasEndedOrIdles = async (): Promise<boolean> => {
      asleep = isAsleep(await statesIn(container, image.engine)) ? asleep + 1 : 0;
      exit = await within(SAMPLE_MS, over, () => undefined);
      return exit !== undefined || asleep >= IDLE_SAMPLES;
    };
    await pollUntil(hasEndedOrIdles, limitMs);
    return { exit, idle: !exit && asleep >= IDLE_SAMPLES, output: stripVTControlCharacters(String(output)).trim() };
  } finally {
    await group.remove();
  }
}

/** The state of each process, as `ps` writes it. */
async function statesIn({ handle }: ImageContainer, { kind }: Engine): Promise<string[]> {
  const table: { Processes?: string[][] } | undefined = await handle
    // Given options for `ps`, Podman runs it inside, where it finds itself running.
    .top({ ps_args: kind === 'podman' ? 'pid,state' : '-eo pid,stat' })
    .catch(() => undefined);
  return table?.Processes?.map(([, state = '']) => state) ?? [];
}

/** With no live process it has exited, which a busy engine reports late. */
export function isAsleep(states: string[]): boolean {
  const live = states.filter((state) => !state.startsWith('Z'));
  return live.length > 0 && live.every((state) => !/^[RD]/.test(state));
}
