import { posix } from 'node:path';
import { ImageProbe, type ProbeResult as Ran, withPristineImage } from '../../experimental/image.ts';
import { joinWords } from '../../experimental/layer.ts';
import type { ScenarioContext } from '../../layer.ts';
import { agentProgramOf, healthcheckCommand, type Program, programsOf } from './command-programs.ts';
import { defineScenario } from './layer.ts';
import { metadata } from './metadata.ts';

export type Component = 'gateway' | 'adapter' | 'cli';
export type Lookup = Program & { ran: Ran };

interface Contents {
  /** The output of `id`. */
  user: Ran;
  /** The home, then the auth folders. Empty when there is no home. */
  writes: { folder: string; ran: Ran }[];
  programs: Record<'agent' | 'entrypoint' | 'healthcheck', Lookup[]>;
  /** By the path as the config has it. */
  files: Map<string, { ran: Ran; content: string | undefined }>;
  versions: Partial<Record<Component, { program: string; version: string | undefined; ran: Ran }>>;
  /** In the config's order. */
  commands: Ran[];
}

/** Files are looked at first, because whatever is run afterwards may change them. */
export const contents = defineScenario<Contents>('contents', 'image.commands', async (context, record) => {
  const image = await context.observation(metadata, 'image');
  const { target, adapter } = context;
  const { config } = image;
  await withPristineImage(context.plan, image, async (shell) => {
    const probe = new ImageProbe(shell, context.transcript, target.timeouts.control);
    const lookUp = (command: string[]): Promise<Lookup[]> =>
      Promise.all(programsOf(command).map(async (program) => ({ ...program, ran: await probe.lookUp(program.name) })));

    const [user, agent, entrypoint, healthcheck] = await Promise.all([
      probe.run('id', 'id'),
      lookUp(target.command),
      lookUp([...config.entrypoint, ...config.cmd]),
      lookUp(healthcheckCommand(config.healthcheck)),
    ]);
    record('user', user);
    record('programs', { agent, entrypoint, healthcheck });
    record('files', await lookAtFiles(context, probe));

    const { home } = probe;
    const writes: Contents['writes'] = [];
    for (const folder of home ? ['', ...(adapter.authPaths ?? [])].map((path) => posix.join(home, path)) : []) {
      writes.push({ folder, ran: await probe.tryWriting(folder) });
    }
    record('writes', writes);
    record('versions', await readVersions(context, probe));

    const commands: Ran[] = [];
    for (const { run } of target.expect.image?.commands ?? []) {
      const script = typeof run === 'string' ? run : joinWords(run);
      commands.push(await probe.run(script, script));
    }
    record('commands', commands);
  });
});

async function lookAtFiles({ target }: ScenarioContext, probe: ImageProbe): Promise<Contents['files']> {
  const files: Contents['files'] = new Map();
  for (const [written, expected] of Object.entries(target.expect.image?.files ?? {})) {
    const path = written.replace(/^~/, () => probe.home ?? '');
    const ran = await probe.run(`ls ${path}`, 'ls -ldL "$1"', path);
    // The user cannot list a file in a folder that is closed to it, but the file is in the image all the same.
    const mustRead = typeof expected !== 'boolean' || ran.code !== 0;
    files.set(written, { ran, content: mustRead ? await probe.read(path) : undefined });
  }
  return files;
}

async function readVersions({ target, adapter }: ScenarioContext, probe: ImageProbe): Promise<Contents['versions']> {
  const programs: Record<Component, string | undefined> = {
    gateway: target.image?.preset?.gateway.program,
    adapter: agentProgramOf(target.command, adapter.program ?? adapter.command?.[0]),
    cli: adapter.cli,
  };
  const versions: Contents['versions'] = {};
  for (const [component, program] of Object.entries(programs) as [Component, string | undefined][]) {
    if (!program) continue;
    const known = Object.values(versions).find((each) => each.program === program);
    versions[component] = known ?? { program, ...(await probe.versionOf(program)) };
  }
  return versions;
}
