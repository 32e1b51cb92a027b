import type { Engine } from '../../config/image.ts';

/** How to let this engine run the programs of another platform. */
export function installEmulation({ kind }: Engine): string {
  const elsewhere =
    kind === 'podman'
      ? 'With `podman machine`, install it in the machine.'
      : 'With colima, use `colima start --binfmt`. In GitHub Actions, use docker/setup-qemu-action, or a runner of that platform.';
  return `Install emulation on the engine's host: the package qemu-user-static, or qemu-user-binfmt where that is gone. ${elsewhere}`;
}
