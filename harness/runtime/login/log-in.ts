import { posix } from 'node:path';
import { HarnessError, UsageError } from '../../base/errors.ts';
import type { Adapter } from '../../config/adapter.ts';
import type { RunPlan, Target } from '../../config/target.ts';
import { resolvedImageOf } from '../../config/target-image.ts';
import type { Files } from '../docker/archive.ts';
import { ImageContainer } from '../docker/container.ts';
import { Group, LABELS, type RunScope } from '../docker/labels.ts';
import { createVolume } from '../docker/volumes.ts';
import { textOf } from '../output.ts';
import { openPod } from '../pod/open-pod.ts';
import { runToEnd } from '../run-to-end.ts';
import type { TargetEnvironment } from '../runtime.ts';
import { findLogin, LOGIN_PATH, type LoginVolume, loginVolumeFor } from './login-volume.ts';
import { runOnTerminal } from './terminal.ts';

const INCOMING_PATH = '/agent-canary-new-login';
const MAX_FILES = 1000;

export interface SavedLogin extends LoginVolume {
  /** Relative to the home. */
  files: string[];
  /** None of them is in a folder that the adapter names. */
  elsewhere: boolean;
  /** It took the place of an earlier login. */
  replaced: boolean;
}

/** The image's own command comes first, because it is part of what is tested. */
export function authCommandOf(target: Target, adapter: Adapter): string {
  const variable = target.image?.preset?.gateway.authCommandVariable;
  const command = (variable && resolvedImageOf(target).config.env[variable]?.trim()) || adapter.authCommand;
  if (command) return command;
  throw new UsageError(
    `Neither the image nor the ${adapter.name} adapter has a login command. Give one with --command.`,
  );
}

/**
 * Runs the command in a throwaway home, and keeps only what it wrote. A volume mounted over the folder would hide the
 * image's own files there from every later run, and would be left behind, empty, by a login that is given up.
 */
export async function logIn(run: RunScope, target: Target, adapter: Adapter, command: string): Promise<SavedLogin> {
  const pod = await openPod(run as RunPlan, target, 'login', { network: 'normal', clearedEnvironment: undefined });
  try {
    const environment = await pod.open('login');
    const { home } = environment.paths;
    const before = await environment.files.snapshot(home);
    const { code, signal } = await runOnTerminal(environment, ['/bin/sh', '-c', command], {
      env: target.env,
      cwd: home,
    });
    if (code !== 0)
      throw new HarnessError(`The login command ended with ${signal ?? `exit code ${code}`}. Nothing was saved.`);

    const written = Object.entries(await environment.files.snapshot(home)).flatMap(([path, hash]) =>
      before[path] === hash ? [] : path,
    );
    const expected = written.filter((path) =>
      adapter.authPaths?.some((folder) => path.startsWith(posix.join(folder, '/'))),
    );
    const files = expected.length > 0 ? expected : written;
    if (files.length === 0) {
      throw new HarnessError(
        'The login command wrote nothing in the home, so a restart would lose the login. Nothing was saved.',
      );
    }
    if (files.length > MAX_FILES) {
      throw new HarnessError(
        `The login command wrote ${files.length} files, and the limit is ${MAX_FILES}. Narrow the adapter's authPaths.`,
      );
    }
    const volume = loginVolumeFor(target.name, resolvedImageOf(target));
    const replaced = (await findLogin(target.name, resolvedImageOf(target))) !== undefined;
    const owner = await runToEnd(environment, ['/bin/sh', '-c', 'echo "$(id -u):$(id -g)"']);
    await save(run, target, volume, await readFiles(environment, files), String(owner.stdout).trim());
    return { ...volume, files, replaced, elsewhere: expected.length === 0 && adapter.authPaths !== undefined };
  } finally {
    await pod.close();
  }
}

async function readFiles(environment: TargetEnvironment, paths: string[]): Promise<Files> {
  const files: Files = {};
  for (const path of paths) {
    const content = await environment.files.read(posix.join(environment.paths.home, path));
    if (content) files[posix.join(INCOMING_PATH, path)] = { content, mode: 0o600 };
  }
  return files;
}

async function save(run: RunScope, target: Target, volume: LoginVolume, files: Files, owner: string): Promise<void> {
  const image = resolvedImageOf(target);
  const group = new Group(image.engine.address, run, 'save-login');
  const script = 'find "$1" -mindepth 1 -delete && cp -R "$0/." "$1" && chown -R "$2" "$1" && chmod -R go= "$1"';
  try {
    // With no run label, it outlives this command.
    await createVolume(group.engine, volume.name, { [LABELS.login]: volume.purpose });
    const container = await ImageContainer.create(group, image, {
      entrypoint: ['/bin/sh', '-c', script, INCOMING_PATH, LOGIN_PATH, owner],
      user: '0:0',
      files,
      volumes: { [LOGIN_PATH]: volume.name },
    });
    const { stderr, exited } = await container.start();
    const errors = await textOf(stderr, 1000);
    if ((await exited).code !== 0)
      throw new HarnessError(`Could not save the login: ${errors.trim()} Run \`agent-canary clean\`.`);
  } finally {
    await group.remove();
  }
}
