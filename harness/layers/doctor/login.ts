import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { HarnessError, messageOf } from '../../base/errors.ts';
import type { Environment } from '../../base/user-paths.ts';
import { homeOf, isFile, userPath } from '../../base/user-paths.ts';
import type { Adapter } from '../../config/adapter.ts';
import { maskCredentialFile } from '../../engine/credentials.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import { isSecretName } from '../../evidence/secret-names.ts';
import { PROXIES, TRUST, usersNetwork } from '../../runtime/process/variables.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { Wiring } from './environment.ts';
import { jsonProblem, type Lent, type LentFile } from './lent.ts';
import { type Overrides, overrideName } from './overrides.ts';
import { maskAssignments } from './secrets.ts';

export interface Lender {
  adapter: Adapter;
  root: string;
  env: Environment;
  overrides: Overrides;
  redactor: Redactor;
  notify(message: string): void;
}

/** Copies the user's login and settings into the environment. Whatever is missing is left for the CLI to complain of. */
export async function lendLogin(environment: TargetEnvironment, lender: Lender): Promise<Wiring> {
  const { adapter, env, overrides, redactor } = lender;
  const { credentials = {}, live = {} } = adapter;
  const { settings = {} } = adapter.doctor ?? {};
  const inHome = (file: string): string => posix.join(environment.paths.home, file);
  for (const [file, content] of Object.entries(live.files ?? {})) await environment.files.write(inHome(file), content);

  const secrets = [...(credentials.env ?? []), ...overrides.env];
  const logins = new Map<string, Buffer>();
  const files: LentFile[] = [];
  const absent: Lent['absent'] = [];
  for (const file of new Set([...(credentials.files ?? []), ...(settings.files ?? [])])) {
    const own = whereIs(file, lender);
    const content = await readOwn(own.path);
    if (!content) {
      absent.push({ path: own.path, copy: inHome(file) });
      continue;
    }
    const text = content.toString('utf8');
    maskAssignments(text, redactor);
    const isSettings = settings.files?.includes(file) ?? false;
    const isStrict = isSettings ? settings.strictJson?.includes(file) : file.endsWith('.json');
    files.push({
      ...own,
      copy: inHome(file),
      isSettings,
      invalid: isStrict ? jsonProblem(text, !isSettings) : undefined,
    });
    if (!isSettings) {
      maskCredentialFile(text, redactor);
      logins.set(file, content);
    }
    if (settings.reference) secrets.push(...referencesIn(text, settings.reference, lender));
    await environment.files.write(inHome(file), content, { mode: 0o600 });
  }

  const names = [...secrets, ...(settings.env ?? [])];
  const passed = Object.fromEntries(names.flatMap((name) => (env[name]?.trim() ? [[name, env[name]]] : [])));
  for (const name of secrets) redactor.add(passed[name] ?? '');
  maskAssignments(Object.values(passed).join('\n'), redactor);
  return {
    env: { ...live.env, ...passed },
    lent: { files, absent, ...byPurpose(Object.keys({ ...usersNetwork(), ...passed })) },
    async release(): Promise<void> {
      for (const [file, lent] of logins) {
        const now = await environment.files.read(inHome(file));
        if (!now || now.equals(lent)) continue;
        maskCredentialFile(now.toString('utf8'), redactor);
        lender.notify(
          `${adapter.name} changed its copy of ${file}, as it does when it renews a login. Yours is untouched, but the provider may have retired it. If so, log in again.`,
        );
      }
    },
  };
}

function byPurpose(names: string[]): Omit<Lent, 'files' | 'absent'> {
  return {
    credentials: names.filter(isSecretName),
    endpoints: names.filter((name) => /_(URL|ENDPOINT|HOST)$/i.test(name)),
    models: names.filter((name) => /_MODEL$/i.test(name)),
    proxies: names.filter((name) => PROXIES.includes(name)),
    authorities: names.filter((name) => TRUST.includes(name) || /_CA_CERT/i.test(name)),
  };
}

/** A reference to HOME and the like must not undo the isolation. */
function referencesIn(text: string, reference: RegExp, { adapter }: Lender): string[] {
  const isFolder = (name: string): boolean =>
    /^(HOME|USERPROFILE|(LOCAL)?APPDATA|XDG_\w+|TMPDIR|TE?MP|PATH|PWD)$/i.test(name) ||
    name in (adapter.doctor?.movedBy ?? {});
  return [...text.matchAll(new RegExp(reference.source, 'g'))].flatMap(([, name]) =>
    name && !isFolder(name) ? [name] : [],
  );
}

async function readOwn(path: string): Promise<Buffer | undefined> {
  if (!isFile(path)) return undefined;
  return readFile(path).catch((error: unknown) => {
    throw new HarnessError(`Could not copy ${path}: ${messageOf(error)}. Make it readable.`);
  });
}

/** Where the user has the file that the CLI would look for at this path of its home. */
function whereIs(file: string, { adapter, root, env, overrides }: Lender): Pick<LentFile, 'name' | 'path'> {
  const moves = [
    { variable: overrideName(adapter.name, 'HOME'), folder: adapter.authPaths?.[0], to: overrides.home },
    ...Object.entries(adapter.doctor?.movedBy ?? {}).map(([variable, folder]) => ({
      variable,
      folder,
      to: env[variable]?.trim(),
    })),
  ];
  for (const { variable, folder, to } of moves) {
    if (!to || folder === undefined) continue;
    const moved = userPath(to, root, env);
    const inMoved = (rest: string): Pick<LentFile, 'name' | 'path'> => ({
      name: posix.join(`$${variable}`, rest),
      path: join(moved, rest),
    });
    if (folder === '' || file.startsWith(`${folder}/`)) return inMoved(file.slice(folder.length));
    // A file that lies beside the folder, and is named after it, moves into it.
    if (file.startsWith(`${folder}.`) && isFile(join(moved, file))) return inMoved(file);
  }
  return { name: `~/${file}`, path: join(homeOf(env), file) };
}
