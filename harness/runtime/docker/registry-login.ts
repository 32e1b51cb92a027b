import { join } from 'node:path';
import { HarnessError } from '../../base/errors.ts';
import { parseJson, stringAt } from '../../base/json.ts';
import { type Environment, homeOf } from '../../base/user-paths.ts';
import type { Engine } from '../../config/image.ts';
import { dockerFolder, readClientConfig } from './client-config.ts';

const DOCKER_HUB = 'https://index.docker.io/v1/';

/** As the engine takes it. */
export interface RegistryLogin {
  serveraddress: string;
  username?: string;
  password?: string;
  identitytoken?: string;
}

interface LoginFile {
  auths?: Record<string, Omit<RegistryLogin, 'serveraddress'> & { auth?: string }>;
  credHelpers?: Record<string, string>;
  credsStore?: string;
}

/** What `docker login` or `podman login` saved for a registry, or for Docker Hub. */
export async function findRegistryLogin(
  kind: Engine['kind'],
  registry: string | undefined,
  env: Environment,
  limitMs: number,
): Promise<RegistryLogin | undefined> {
  const serveraddress = registry ?? DOCKER_HUB;
  const entryIn = <T>(entries: Record<string, T> = {}): T | undefined =>
    Object.entries(entries).find(([name]) => hostOf(name) === hostOf(serveraddress))?.[1];

  for (const file of loginFiles(kind, env)) {
    const helper = entryIn(file?.credHelpers) ?? file?.credsStore;
    const helped = helper && (await askHelper(`docker-credential-${helper}`, serveraddress, env, limitMs));
    if (helped) return helped;
    const { auth, username, password, identitytoken } = entryIn(file?.auths) ?? {};
    if (identitytoken) return { serveraddress, identitytoken };
    const [user, secret] = auth ? Buffer.from(auth, 'base64').toString().split(/:(.*)/s) : [username, password];
    if (user) return { serveraddress, username: user, password: secret };
  }
  return undefined;
}

function loginFiles(kind: Engine['kind'], env: Environment): (LoginFile | undefined)[] {
  if (env.DOCKER_AUTH_CONFIG) return [parseJson(env.DOCKER_AUTH_CONFIG) as LoginFile | undefined];
  const podmans = [
    env.REGISTRY_AUTH_FILE,
    env.XDG_RUNTIME_DIR
      ? join(env.XDG_RUNTIME_DIR, 'containers/auth.json')
      : `/run/containers/${process.getuid?.()}/auth.json`,
    join(env.XDG_CONFIG_HOME || join(homeOf(env), '.config'), 'containers/auth.json'),
  ];
  const paths = [...(kind === 'podman' ? podmans : []), join(dockerFolder(env), 'config.json')];
  return paths.map((path) => (path ? readClientConfig<LoginFile>(path) : undefined));
}

/** A registry may be written as a URL, and Docker Hub has several names. */
function hostOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/^\w+:\/\/|\/(v[12]\/?)?$/g, '')
    .replace(/^(index|registry-1)\.docker\.io$/, 'docker.io');
}

async function askHelper(
  program: string,
  serveraddress: string,
  env: Environment,
  timeout: number,
): Promise<RegistryLogin | undefined> {
  const { execa } = await import('execa');
  const { stdout, code, timedOut, failed } = await execa(program, ['get'], {
    input: serveraddress,
    env,
    timeout,
    reject: false,
  });
  if (code === 'ENOENT' || timedOut) {
    throw new HarnessError(
      `Could not read your login for ${serveraddress}: ${program} ${timedOut ? 'did not answer' : 'is not on the PATH'}. Install or unlock it, or remove it from ${join(dockerFolder(env), 'config.json')}.`,
    );
  }
  // A helper also fails when it has no login for that registry.
  const answer = failed ? undefined : parseJson(stdout);
  const [username, secret] = [stringAt(answer, 'Username'), stringAt(answer, 'Secret')];
  if (!secret) return undefined;
  return username === '<token>'
    ? { serveraddress, identitytoken: secret }
    : { serveraddress, username, password: secret };
}
