import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import type { ImageConfig } from '../config/image.ts';
import type { Target } from '../config/target.ts';
import { findBakedCredentials } from '../evidence/baked-credentials.ts';
import { secretArguments, secretsIn } from '../evidence/named-secrets.ts';
import type { Redactor } from '../evidence/redactor.ts';
import { secrecyOf } from '../evidence/secret-names.ts';
import type { TargetEnvironment } from '../runtime/runtime.ts';

/** Runs of characters that could be a token, in a credential file of any format. */
const TOKEN = /[\w.~+/-]{16,}/g;

function credentialVariables(target: Target): Record<string, string> {
  if (target.model !== 'live') return {};
  const set = target.credentials.env.filter((name) => process.env[name]);
  return Object.fromEntries(set.map((name) => [name, process.env[name] ?? '']));
}

/** The values that must appear in no output. */
export function secretsOf(target: Target): string[] {
  const { settings, process: gateway } = target.gateway ?? {};
  return [
    ...secretsIn([target.env, settings, gateway?.env, target.layers]),
    ...[target.command, gateway?.command].flatMap(secretArguments),
    ...(target.secrets ?? []),
    ...(gateway?.secrets ?? []),
    // A baseline that is not compared is no target of the run, but the report names it.
    ...(target.baseline?.target ? secretsOf(target.baseline.target) : []),
    ...Object.values(target.authenticate?.env ?? {}),
    ...Object.values(credentialVariables(target)),
    ...secretsInImage(target.image?.resolved?.config),
  ];
}

/** Those in its ENV, and in the commands that are quoted when they run. */
function secretsInImage(config: ImageConfig | undefined): string[] {
  if (!config) return [];
  const commands = [config.entrypoint, config.cmd, config.healthcheck];
  const baked = findBakedCredentials({ env: config.env, history: commands.map((words) => words.join(' ')) });
  return [...baked.map(({ value }) => value), ...commands.flatMap(secretArguments)];
}

/** The target with no credential but its saved login, which a key, or a key's file, could otherwise stand in for. */
export function withOnlyLogin(target: Target): Target {
  const isSetting = (name: string): boolean => secrecyOf(name) === 'setting';
  const env = Object.fromEntries(Object.entries(target.env).filter(([name]) => isSetting(name)));
  return { ...target, env, credentials: { env: target.credentials.env.filter(isSetting), files: [] } };
}

export function maskCredentialFile(content: string, redactor: Redactor): void {
  for (const token of content.match(TOKEN) ?? []) redactor.add(token);
}

/** Copies the saved login and the files that the target names into the throwaway home, and gives its credential variables. */
export async function lendCredentials(
  target: Target,
  environment: TargetEnvironment,
  redactor: Redactor,
): Promise<Record<string, string>> {
  const mask = (content: string): void => maskCredentialFile(content, redactor);
  if (target.image?.login) {
    const { restoreLogin } = await import('../runtime/login/restore-login.ts');
    (await restoreLogin(environment)).forEach(mask);
  }
  for (const file of target.credentials.files) {
    const content = await readFile(join(homedir(), file)).catch((error: NodeJS.ErrnoException) => {
      // An adapter lists every file that its agent may use. One that the user listed was checked with the config.
      if (error.code !== 'ENOENT') throw error;
    });
    if (!content) continue;
    mask(content.toString('utf8'));
    await environment.files.write(posix.join(environment.paths.home, file), content, { mode: 0o600 });
  }
  return credentialVariables(target);
}
