/** What an image says about how to run it. */
export interface ImageConfig {
  env: Record<string, string>;
  entrypoint: string[];
  cmd: string[];
  /** Empty for root. */
  user: string;
  workingDir: string;
  labels: Record<string, string>;
  /** As the engine keeps it: `CMD` or `CMD-SHELL` and then the command, `NONE`, or nothing. */
  healthcheck: string[];
}

/** One exact image, present on one engine. It survives `structuredClone`. */
export interface ResolvedImage {
  /** As the user wrote it. A tag can move, so containers are made from `id`. */
  reference: string;
  id: string;
  /** What the registry calls it: `sha256:...`. A local image has none, and goes by its id. */
  digest?: string;
  /** Such as `linux/arm64`. */
  platform: string;
  /** Those in the registry's manifest. Absent for a local image, and when the registry could not be asked. */
  platforms?: string[];
  config: ImageConfig;
  engine: Engine;
}

/** How containers of the target are confined. With every list empty, that is the engine's default. */
export interface Security {
  /** As for `docker run --security-opt`. */
  options: string[];
  capAdd: string[];
  capDrop: string[];
  /** The content of the file that a `seccomp=` option names. */
  seccompProfile?: string;
}

export const DEFAULT_SECURITY: Security = { options: [], capAdd: [], capDrop: [] };

export function describeSecurity({ options, capAdd, capDrop }: Security): string {
  const parts = [...options, ...capAdd.map((name) => `cap-add ${name}`), ...capDrop.map((name) => `cap-drop ${name}`)];
  return parts.length > 0 ? `security options: ${parts.join(', ')}` : "the engine's default security options";
}

export interface Engine {
  /** In the form of DOCKER_HOST. `dockerAt` gives a client for it. */
  address: string;
  kind: 'docker' | 'podman';
  /** Such as "Docker 28.2.2". */
  name: string;
  /** What it runs without emulation, such as `linux/amd64`. */
  platform: string;
}

/** Any image with Node will do, since the relay is copied in. */
export const DEFAULT_SIDECAR = 'node:22-alpine';
