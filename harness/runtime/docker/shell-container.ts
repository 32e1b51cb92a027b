import { HarnessError, messageOf } from '../../base/errors.ts';
import type { ResolvedImage } from '../../config/image.ts';
import { textOf } from '../output.ts';
import type { Exit } from '../runtime.ts';
import { type ContainerOptions, ImageContainer } from './container.ts';
import { engineCall } from './deadline.ts';
import { installEmulation } from './emulation.ts';
import { Group, type RunScope } from './labels.ts';

/** A container in which only an idle shell runs, as the image's own user. Commands are started beside it. */
export interface ShellContainer {
  container: ImageContainer;
  /** The shell's, in the container's pid namespace. */
  pid: number;
  /** The child for which the shell waits. Killing it stops the container. */
  idlePid: number;
  /** Settles when the container has stopped, or the engine no longer tells. Never rejects. */
  exited: Promise<Exit>;
  /** Whether the program `env` is on the image's PATH. */
  hasEnv: boolean;
  /** The user's HOME, as written and with links resolved. Undefined when it is missing or is `/`. */
  home: { path: string; real: string } | undefined;
}

/**
 * It needs no program besides the shell. A child that stops itself never ends, and while the shell waits for it, it
 * also reaps the container's orphans, as process 1 must.
 */
const SCRIPT = [
  'cd "$HOME" 2>/dev/null || cd /',
  `/bin/sh -c 'while :; do kill -STOP $$; done' & printf "%s\\n" $$ $! "$HOME" "$(pwd -P)" "$(command -v env)"`,
  'wait $!',
].join('; ');

export async function startShell(
  group: Group,
  image: ResolvedImage,
  options: Omit<ContainerOptions, 'entrypoint' | 'healthcheck'> = {},
): Promise<ShellContainer> {
  const container = await ImageContainer.create(group, image, {
    ...options,
    entrypoint: ['/bin/sh', '-c', SCRIPT],
    healthcheck: 'none',
  });
  const { stdout, stderr, exited } = await container.start().catch((error: unknown) => {
    throw whyNoShell(image, messageOf(error));
  });
  const errors = textOf(stderr, 2000);
  const greeting = async (): Promise<string[]> => {
    let text = '';
    for await (const chunk of stdout) {
      text += chunk;
      if (text.split('\n').length > 5) return text.split('\n');
    }
    throw whyNoShell(image, `The shell of ${image.reference} exited at once: ${(await errors).trim()}`);
  };
  const [pid, idlePid, path = '', real = '/', env] = await engineCall(`start ${image.reference}`, greeting());
  return {
    container,
    pid: Number(pid),
    idlePid: Number(idlePid),
    exited,
    hasEnv: Boolean(env),
    home: path && real !== '/' ? { path: path.replace(/\/+$/, ''), real } : undefined,
  };
}

/** Looks at the image as it is, with none of our volumes and no network. The container is gone afterwards. */
export async function withPristineImage<T>(
  run: RunScope,
  image: ResolvedImage,
  use: (shell: ShellContainer) => Promise<T>,
): Promise<T> {
  const group = new Group(image.engine.address, run, 'look');
  try {
    return await use(await startShell(group, image));
  } finally {
    await group.remove();
  }
}

function whyNoShell({ reference, platform, engine }: ResolvedImage, reason: string): HarnessError {
  if (/exec format error/i.test(reason)) {
    return new HarnessError(
      `${reference} is for ${platform}, and this ${engine.platform} engine cannot run its programs (exec format error). ${installEmulation(engine)} Or use an image for ${engine.platform}.`,
    );
  }
  if (/\/bin\/sh.*(no such file|not found)/i.test(reason)) {
    return new HarnessError(
      `${reference} has no /bin/sh, which the canary needs to start commands in it. Test a variant that has a shell, or add a static busybox as /bin/sh.`,
    );
  }
  return new HarnessError(reason);
}
