import { readFileSync } from 'node:fs';
import { messageOf, UsageError } from '../../base/errors.ts';
import { pick, suggest } from '../../base/suggest.ts';
import type { Environment } from '../../base/user-paths.ts';
import { userPath } from '../../base/user-paths.ts';
import type { Security } from '../../config/image.ts';
import type { TargetConfig } from '../../config/schema.ts';

const OPTIONS = ['seccomp', 'apparmor', 'label', 'no-new-privileges', 'systempaths'];
const BUILT_IN_PROFILES = ['unconfined', 'builtin'];

export function resolveSecurity(
  { options = [], capAdd = [], capDrop = [] }: TargetConfig['security'] = {},
  where: string,
  { root, env }: { root: string; env: Environment },
): Security {
  const capability = (name: string): string => name.trim().toUpperCase().replace(/^CAP_/, '');
  const security: Security = {
    options: options.map((option) => checkOption(option, `${where}.options`)),
    capAdd: capAdd.map(capability),
    capDrop: capDrop.map(capability),
  };
  const profile = security.options.findLast((option) => option.startsWith('seccomp='))?.slice('seccomp='.length);
  if (!profile || BUILT_IN_PROFILES.includes(profile)) return security;
  try {
    const text = readFileSync(userPath(profile, root, env), 'utf8').replace(/^\uFEFF/, '');
    return { ...security, seccompProfile: JSON.stringify(JSON.parse(text)) };
  } catch (error) {
    throw new UsageError(
      `${where}.options names the seccomp profile "${profile}", which cannot be read as JSON (${messageOf(error)}). Give its path from the project's folder, or seccomp=unconfined.`,
    );
  }
}

/** Compose files put a colon where the command line has =. */
function checkOption(text: string, where: string): string {
  const [, word = '', value] = /^\s*([^=:]*?)\s*(?:[=:]\s*(.*?)\s*)?$/s.exec(text) ?? [];
  const name = pick(word, OPTIONS);
  if (!name) throw new UsageError(`${where} has "${text}", but there is no such option. ${suggest(word, OPTIONS)}`);
  if (value) return `${name}=${pick(value, [...BUILT_IN_PROFILES, 'true', 'false']) ?? value}`;
  if (name === 'no-new-privileges') return name;
  throw new UsageError(
    `${where} has "${text}" with no value. Write it as for --security-opt, such as seccomp=unconfined.`,
  );
}
