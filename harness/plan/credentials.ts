import { isAbsolute, join, relative, sep } from 'node:path';
import { UsageError } from '../base/errors.ts';
import type { Environment } from '../base/user-paths.ts';
import { homeOf, isFile, userPath } from '../base/user-paths.ts';
import type { Adapter } from '../config/adapter.ts';
import type { TargetConfig } from '../config/schema.ts';
import type { Target } from '../config/target.ts';

/** The credentials that a live run passes on. Every one of them exists. */
export function resolveCredentials(
  named: TargetConfig['credentials'],
  adapter: Adapter,
  env: Environment,
  where: string,
): Target['credentials'] {
  if (named === 'adapter') return usualCredentials(adapter, env);

  const unset = named?.env?.find((name) => !env[name]?.trim());
  if (unset) throw new UsageError(`${where}.env names ${unset}, which is not set. Export it, or take it off the list.`);

  const home = homeOf(env);
  const files = (named?.files ?? []).map((file) => {
    const path = userPath(file, home, env);
    const fromHome = relative(home, path);
    if (fromHome.split(sep)[0] === '..' || isAbsolute(fromHome)) {
      throw new UsageError(
        `${where}.files names "${file}", which is outside your home folder. Files are copied to the same place in the target's home, so name one under ${home}.`,
      );
    }
    if (isFile(path)) return fromHome;
    throw new UsageError(
      `${where}.files names "${file}", but ${path} is not a file. Log in first, or take it off the list.`,
    );
  });
  return { env: named?.env ?? [], files };
}

/** An adapter lists alternatives, so one of them is enough. */
function usualCredentials({ name, credentials = {} }: Adapter, env: Environment): Target['credentials'] {
  const { env: variables = [], files = [] } = credentials;
  const found = {
    env: variables.filter((variable) => env[variable]?.trim()),
    files: files.filter((file) => isFile(join(homeOf(env), file))),
  };
  const usual = [...variables, ...files.map((file) => `~/${file}`)];
  if (usual.length === 0 || found.env.length + found.files.length > 0) return found;
  throw new UsageError(
    `Live mode needs credentials for ${name}, and found none of: ${usual.join(', ')}. Provide one, or name yours under "credentials" in the config. For an image, \`agent-canary login\` also does.`,
  );
}
