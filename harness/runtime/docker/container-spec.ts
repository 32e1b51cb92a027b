import type { ResolvedImage, Security } from '../../config/image.ts';

/** Whatever is left out is as the image has it. */
export interface ContainerSettings {
  /** Replaces the entrypoint, and with it the image's command. */
  entrypoint?: readonly string[];
  /** Added to the image's own. */
  env?: Record<string, string>;
  workingDir?: string;
  user?: string;
  security?: Security;
  /** The engine's network mode. The default is `none`. */
  network?: string;
  /** Names of existing volumes, by mount path. */
  volumes?: Record<string, string>;
  healthcheck?: 'none' | { command: string; intervalMs: number };
  /** The id of the container whose processes it shares. */
  pidNamespaceOf?: string;
  /** Its stdin stays open, with nothing to read. */
  openStdin?: boolean;
}

/** All that is needed to make one container. */
export interface ContainerSpec extends ContainerSettings {
  name: string;
  labels: Record<string, string>;
  image: Pick<ResolvedImage, 'id'> & Partial<Pick<ResolvedImage, 'platform' | 'engine'>>;
}

const UNMASK_PATHS = 'systempaths=unconfined';

/** Docker's engine has no such option: the `docker` command turns it into two empty lists of paths. */
export function unmasksByPathLists({ security, image }: ContainerSpec): boolean {
  return image.engine?.kind !== 'podman' && Boolean(security?.options.includes(UNMASK_PATHS));
}

/** As the engine takes them. For one, it wants a seccomp profile's content, where the `docker` command takes its path. */
export function securityOptionsOf({ security, image }: ContainerSpec): string[] {
  return (security?.options ?? []).flatMap((option) => {
    if (option === UNMASK_PATHS) return image.engine?.kind === 'podman' ? 'unmask=ALL' : [];
    return security?.seccompProfile && option.startsWith('seccomp=') ? `seccomp=${security.seccompProfile}` : option;
  });
}

/** A container that exists and has not run yet. */
export interface CreatedContainer {
  id: string;
  start(): Promise<unknown>;
}
