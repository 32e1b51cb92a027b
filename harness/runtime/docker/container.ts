import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { textOf } from '../output.ts';
import type { Exit } from '../runtime.ts';
import { type Files, packFiles, unpackFirst } from './archive.ts';
import { dockerAt, unlessStatus } from './connection.mjs';
import type { ContainerSettings, ContainerSpec } from './container-spec.ts';
import { createContainer } from './create-container.ts';
import { engineCall } from './deadline.ts';
import type { Group } from './labels.ts';
import { execExit, exitOf, KILLED, splitOutput } from './output.ts';
import { removeContainer } from './remove-labelled.mjs';

export interface ContainerOptions extends ContainerSettings {
  /** Ends its name, and must be the only one in its group. */
  role?: string;
  /** Copied in before the first start. */
  files?: Files;
}

/** One life of a container, from its start to its exit. */
export interface ContainerRun {
  stdout: Readable;
  stderr: Readable;
  /** Never rejects. */
  exited: Promise<Exit>;
}

export interface CommandResult extends Exit {
  /** The first mebibyte of each. */
  stdout: string;
  stderr: string;
}

const MAX_LINKS = 16;

/** A container of a resolved image. It can be stopped and started again, and keeps its files in between. */
export class ImageContainer {
  readonly handle: Docker.Container;
  readonly #docker: Docker;
  readonly #reference: string;
  #firstStart: (() => Promise<unknown>) | undefined;
  #exited: Promise<Exit> | undefined;

  private constructor(docker: Docker, id: string, reference: string) {
    this.#docker = docker;
    this.handle = docker.getContainer(id);
    this.#reference = reference;
  }

  /** Makes it without starting it. It is removed with its group. */
  static async create(
    group: Group,
    image: ContainerSpec['image'] & { reference: string },
    options: ContainerOptions = {},
  ): Promise<ImageContainer> {
    const name = `${group.name}-${options.role ?? randomBytes(3).toString('hex')}`;
    const created = await engineCall(
      `make a container of ${image.reference}`,
      createContainer(group.engine, { ...options, name, labels: group.labels, image }),
    );
    const container = new ImageContainer(await dockerAt(group.engine), created.id, image.reference);
    container.#firstStart = () => created.start();
    if (options.files && Object.keys(options.files).length > 0) await container.write(options.files);
    return container;
  }

  /** Rejects with a HarnessError, in the engine's words, when the entrypoint is missing or cannot be run. */
  async start(): Promise<ContainerRun> {
    const what = `start ${this.#reference}`;
    const attaching: Promise<unknown> = this.handle.attach({ stream: true, stdout: true, stderr: true });
    const attached = (await engineCall(what, attaching)) as Readable;
    const output = splitOutput(this.#docker, attached);
    const starting = this.#firstStart?.() ?? this.handle.start();
    this.#firstStart = undefined;
    await engineCall(what, starting).catch((error: unknown) => {
      attached.destroy();
      throw error;
    });
    this.#exited = this.handle.wait().then(
      ({ StatusCode }) => exitOf(StatusCode),
      () => KILLED,
    );
    return { ...output, exited: this.#exited };
  }

  /** `clean` is `docker stop`: the image's stop signal, and SIGKILL after `graceMs`. */
  async stop(how: 'clean' | 'kill', graceMs = 10_000): Promise<void> {
    const stopping = how === 'clean' ? this.handle.stop({ t: Math.ceil(graceMs / 1000) }) : this.handle.kill();
    // Engines differ in the status with which they say that it had stopped already.
    const unlessStopped = async (error: unknown): Promise<void> => {
      if ((await this.handle.inspect()).State.Running) throw error;
    };
    await engineCall(`stop ${this.#reference}`, stopping.catch(unlessStopped).catch(unlessStatus(304, 404, 409)));
    await this.#exited;
  }

  /** Runs a command beside the running entrypoint. */
  async exec(command: readonly string[], { user }: { user?: string } = {}): Promise<CommandResult> {
    const run = async (): Promise<CommandResult> => {
      const exec = await this.handle.exec({ Cmd: [...command], User: user, AttachStdout: true, AttachStderr: true });
      const output = splitOutput(this.#docker, await exec.start({}));
      const [stdout, stderr] = await Promise.all([textOf(output.stdout), textOf(output.stderr)]);
      return { stdout, stderr, ...(await execExit(exec)) };
    };
    return engineCall(`run ${command[0]} in ${this.#reference}`, run());
  }

  /** Any file, as root and through links, also while stopped. Undefined when there is no such file. */
  async read(path: string): Promise<Buffer | undefined> {
    for (let links = 0, next = path; links < MAX_LINKS; links++) {
      const archive = this.handle.getArchive({ path: next }).then((stream) => unpackFirst(stream as Readable));
      const found = await engineCall(`read ${path} in ${this.#reference}`, archive.catch(unlessStatus(404)));
      if (!found?.link) return found?.content;
      next = posix.resolve('/', posix.dirname(next), found.link);
    }
    return undefined;
  }

  /** Anywhere, as root, also while stopped. The image itself never changes. */
  async write(files: Files): Promise<void> {
    await engineCall(
      `copy files into ${this.#reference}`,
      this.handle.putArchive(await packFiles(files), { path: '/' }),
    );
  }

  async remove(): Promise<void> {
    const removal = removeContainer(this.handle).catch(unlessStatus(404, 409));
    await engineCall(`remove a container of ${this.#reference}`, removal);
  }
}
