/** An image's name, in parts. */
export interface Reference {
  /** Undefined for Docker Hub. */
  registry?: string;
  /** With the registry, as the engine writes it in `RepoDigests`. */
  repository: string;
  tag?: string;
  digest?: string;
}

const REGISTRY = /^(localhost|[\w-]+(\.[\w-]+)+|[\w-]+(?=:)|\[[\da-f:]+\])(:\d+)?(?=\/)/i;
const NAME = /[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*/.source;
const REST = new RegExp(
  `^(?<path>${NAME}(?:/${NAME})*)(:(?<tag>\\w[\\w.-]{0,127}))?(@(?<digest>sha256:[\\da-f]{64}))?$`,
);

export function isImageId(text: string): boolean {
  return /^(sha256:)?[\da-f]{12,64}$/.test(text);
}

/** Undefined for text that names no image. */
export function parseReference(text: string): Reference | undefined {
  const host = REGISTRY.exec(text)?.[0];
  const { path, tag, digest } = REST.exec(host ? text.slice(host.length + 1) : text)?.groups ?? {};
  if (!path) return undefined;
  const registry = /^(index\.)?docker\.io$/.test(host ?? '') ? undefined : host;
  const repository = registry ? `${registry}/${path}` : path.replace(/^library\/(?=[^/]+$)/, '');
  return { registry, repository, tag, digest };
}

/** GitHub's owner names have capitals, which only an image's tag may have. */
export function normaliseReference(text: string): string {
  const [name = '', ...digest] = text.trim().split('@');
  const tag = /:[^:/]*$/.exec(name)?.[0] ?? '';
  return [name.slice(0, name.length - tag.length).toLowerCase() + tag, ...digest].join('@');
}

const ARCHITECTURES: Record<string, string> = { x64: 'amd64', x86_64: 'amd64', aarch64: 'arm64' };

/** `arm64`, `Linux/AARCH64` and `linux/arm64/v8` are all `linux/arm64`. */
export function normalisePlatform(text: string): string {
  const parts = text.trim().toLowerCase().split('/').filter(Boolean);
  const [os, architecture = '', variant] = parts.length === 1 ? ['linux', ...parts] : parts;
  const platform = [os, ARCHITECTURES[architecture] ?? architecture, variant].filter(Boolean).join('/');
  return platform.replace(/(?<=arm64)\/v8$|(?<=amd64)\/v1$/, '');
}

/** `linux/arm` is satisfied by `linux/arm/v7`. */
export function satisfiesPlatform(platform: string, wanted: string): boolean {
  return `${platform}/`.startsWith(`${wanted}/`);
}
