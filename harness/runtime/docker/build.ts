import { createHash } from 'node:crypto';
import { HarnessError } from '../../base/errors.ts';
import type { Engine } from '../../config/image.ts';

export interface Build {
  /** Absolute paths. */
  dockerfile: string;
  context: string;
  stage?: string;
  args: Record<string, string>;
  platform?: string;
}

const LINES_SHOWN = 8;

/** Builds with the `docker` command, which alone speaks BuildKit and knows the user's builders. Gives the image's name. */
export async function buildImage(engine: Engine, build: Build, log: (line: string) => void): Promise<string> {
  const { dockerfile, context, stage, args, platform } = build;
  // The same build always gets the same name, so that each replaces the last instead of piling up.
  const name = `agent-canary-build:${createHash('sha256').update(JSON.stringify(build)).digest('hex').slice(0, 12)}`;
  const options = [
    ...['--force-rm', '--file', dockerfile, '--tag', name],
    ...(stage ? ['--target', stage] : []),
    ...(platform ? ['--platform', platform] : []),
    // The values go by the environment, where other users of the machine cannot read them.
    ...Object.keys(args).flatMap((key) => ['--build-arg', key]),
  ];
  const { execa } = await import('execa');
  const building = execa('docker', ['build', ...options, context], {
    env: {
      ...args,
      DOCKER_HOST: engine.address,
      DOCKER_CONTEXT: undefined,
      BUILDKIT_PROGRESS: 'plain',
      // On Podman, buildx builds in a container of its own, and the image never reaches the engine.
      ...(engine.kind === 'podman' && { DOCKER_BUILDKIT: '0' }),
    },
    stdin: 'ignore',
    all: true,
    buffer: false,
    reject: false,
  });
  const last: string[] = [];
  for await (const line of building.iterable({ from: 'all' })) {
    log(line);
    if (line.trim() && last.push(line.trim()) > LINES_SHOWN) last.shift();
  }
  const { failed, code } = await building;
  if (code === 'ENOENT') {
    throw new HarnessError(
      `Building ${dockerfile} needs the \`docker\` command. Install it, or name a built image instead.`,
    );
  }
  if (failed)
    throw new HarnessError(`${dockerfile} did not build. Fix it and run again. The build ended: ${last.join(' | ')}`);
  return name;
}
