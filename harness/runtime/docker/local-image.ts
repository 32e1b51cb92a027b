import { createHash } from 'node:crypto';
import type Docker from 'dockerode';
import { normalisePlatform, parseReference, type Reference } from '../../base/image-reference.ts';
import type { Engine, ImageConfig } from '../../config/image.ts';
import { dockerAt, unlessStatus } from './connection.mjs';
import { ask, ENGINE_LIMIT_MS, engineCall } from './deadline.ts';

type Inspected = Docker.ImageInspectInfo & { Variant?: string; Metadata?: { LastTagTime?: string } };
type WithHealthcheck = { Healthcheck?: Docker.HealthConfig };

/** A further tag that says "this image came from a registry", on engines that keep no such record. */
const PULLED_REPOSITORY = 'agent-canary-pulled';

/** An image that the engine has. */
export interface LocalImage {
  /** What a container is made from. In the containerd store, all platforms of one manifest list have the same. */
  id: string;
  platform: string;
  config: ImageConfig;
  /** Those that it has in the repository of its name. */
  digests: string[];
  /** It has the tag that `markPulled` gives for its name. */
  isMarkedPulled: boolean;
  /** Someone built, loaded or tagged it. Only Docker's classic store tells. */
  wasTagged: boolean;
}

/** The query that picks one platform, on an engine that keeps several under one name. The others ignore it. */
export function platformQuery(platform: string): Record<string, string> {
  const [os, architecture, variant] = platform.split('/');
  return { platform: JSON.stringify({ os, architecture, variant }) };
}

/** The image of that name, for `platform` if the engine has that one. */
export async function findLocalImage(
  { address, kind }: Engine,
  name: string,
  platform?: string,
): Promise<LocalImage | undefined> {
  const docker = await dockerAt(address);
  const inspect = (query?: Record<string, string>): Promise<Inspected | undefined> => {
    // Podman takes a whole id only with its prefix.
    const inspecting = ask<Inspected>(
      docker,
      `/images/${name.replace(/^(?=[\da-f]{64}$)/, 'sha256:')}/json`,
      ENGINE_LIMIT_MS,
      { query },
    );
    return engineCall(`look up ${name}`, inspecting.catch(unlessStatus(404)));
  };
  const whole = await inspect();
  if (!whole) return undefined;
  // The id in an answer for one platform is its manifest's, from which no container can be made.
  const { Os, Architecture, Variant = '', Config } = (platform && (await inspect(platformQuery(platform)))) || whole;
  // Podman leaves the healthcheck out of the answer that it gives in Docker's form.
  const { Healthcheck } =
    kind === 'podman'
      ? await engineCall(
          `look up ${name}`,
          ask<WithHealthcheck>(docker, `/v4.0.0/libpod/images/${whole.Id}/json`, ENGINE_LIMIT_MS),
        )
      : ((Config ?? {}) as WithHealthcheck);
  const reference = parseReference(name);
  return {
    id: whole.Id,
    platform: normalisePlatform(`${Os}/${Architecture}/${Variant}`),
    config: { ...configOf(Config), healthcheck: Healthcheck?.Test ?? [] },
    digests: reference ? digestsOf(whole, reference) : [],
    isMarkedPulled: Boolean(reference && whole.RepoTags?.some((tag) => tag.endsWith(`:${markOf(reference)}`))),
    wasTagged: Date.parse(whole.Metadata?.LastTagTime ?? '') > 0,
  };
}

/** The mark moves with each pull of the name, so it keeps no old image from being pruned. */
export async function markPulled(docker: Docker, { id }: LocalImage, reference: Reference): Promise<void> {
  await engineCall('tag an image', docker.getImage(id).tag({ repo: PULLED_REPOSITORY, tag: markOf(reference) }));
}

/** The classic store gives a list's digest to one platform at a time. The image keeps a tag, since a target may use it. */
export async function releaseDigest(
  docker: Docker,
  image: LocalImage,
  { repository, digest }: Reference,
): Promise<void> {
  await markPulled(docker, image, { repository, tag: image.id });
  await engineCall('untag an image', docker.getImage(`${repository}@${digest}`).remove());
}

/** Of the platforms of one manifest list, the classic store notes the digest only on the first that was pulled. */
export async function hasPulledSibling(docker: Docker, reference: Reference): Promise<boolean> {
  const siblings = docker.listImages({ filters: { reference: [reference.repository] } });
  return (await engineCall('list its images', siblings)).some((sibling) => digestsOf(sibling, reference).length > 0);
}

function markOf({ repository, tag = 'latest' }: Reference): string {
  return createHash('sha256').update(`${repository}:${tag}`).digest('hex').slice(0, 16);
}

function digestsOf({ RepoDigests }: { RepoDigests?: string[] }, { repository }: Reference): string[] {
  const own = (RepoDigests ?? []).map(parseReference).filter((name) => name?.repository === repository);
  return own.flatMap((name) => name?.digest ?? []);
}

function configOf(Config: Inspected['Config'] | undefined): Omit<ImageConfig, 'healthcheck'> {
  const variables = (Config?.Env ?? []).map((entry) => /^([^=]*)=?(.*)$/s.exec(entry)?.slice(1) ?? []);
  return {
    env: Object.fromEntries(variables),
    entrypoint: [Config?.Entrypoint ?? []].flat(),
    cmd: Config?.Cmd ?? [],
    user: Config?.User ?? '',
    workingDir: Config?.WorkingDir ?? '',
    labels: Config?.Labels ?? {},
  };
}
