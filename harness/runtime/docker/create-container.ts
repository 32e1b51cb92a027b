import { DEFAULT_SECURITY } from '../../config/image.ts';
import { dockerAt } from './connection.mjs';
import { type ContainerSpec, type CreatedContainer, securityOptionsOf, unmasksByPathLists } from './container-spec.ts';

/** Through Testcontainers, unless the container needs one of the three settings that its API lacks. */
export async function createContainer(engine: string, spec: ContainerSpec): Promise<CreatedContainer> {
  if (spec.pidNamespaceOf || spec.openStdin || unmasksByPathLists(spec)) {
    return createWithDockerode(engine, spec);
  }
  return (await import('./testcontainers.ts')).createWithTestcontainers(engine, spec);
}

async function createWithDockerode(engine: string, spec: ContainerSpec): Promise<CreatedContainer> {
  const { image, security = DEFAULT_SECURITY, healthcheck, pidNamespaceOf, volumes = {} } = spec;
  return (await dockerAt(engine)).createContainer({
    name: spec.name,
    Image: image.id,
    platform: image.platform,
    Labels: spec.labels,
    Entrypoint: spec.entrypoint && [...spec.entrypoint],
    Env: Object.entries(spec.env ?? {}).map(([name, value]) => `${name}=${value}`),
    WorkingDir: spec.workingDir,
    User: spec.user,
    OpenStdin: spec.openStdin,
    Healthcheck:
      healthcheck === 'none'
        ? { Test: ['NONE'] }
        : healthcheck && { Test: ['CMD-SHELL', healthcheck.command], Interval: healthcheck.intervalMs * 1e6 },
    HostConfig: {
      NetworkMode: spec.network ?? 'none',
      PidMode: pidNamespaceOf && `container:${pidNamespaceOf}`,
      Binds: Object.entries(volumes).map(([path, name]) => `${name}:${path}`),
      CapAdd: security.capAdd,
      CapDrop: security.capDrop,
      SecurityOpt: securityOptionsOf(spec),
      ...(unmasksByPathLists(spec) && { MaskedPaths: [], ReadonlyPaths: [] }),
    },
  });
}
