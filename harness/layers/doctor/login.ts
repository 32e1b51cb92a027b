import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { HarnessError, messageOf } from '../../base/errors.ts';
import type { Environment } from '../../base/user-paths.ts';
import { homeOf, isFile, userPath } from '../../base/user-paths.ts';
import type { Adapter } from '../../config/adapter.ts';
import { maskCredentialFile } from '../../engine/credentials.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { Wiring } from './environment.ts';
import type { Overrides } from './overrides.ts';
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
  for (const file of new Set([...(credentials.files ?? []), ...(settings.files ?? [])])) {
    const content = await readOwn(file, lender);
    if (!content) continue;
    const text = content.toString('utf8');
    maskAssignments(text, redactor);
    if (credentials.files?.includes(file) && !settings.files?.includes(file)) {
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

/** A reference to HOME and the like must not undo the isolation. */
function referencesIn(text: string, reference: RegExp, { adapter }: Lender): string[] {
  const isFolder = (name: string): boolean =>
    /^(HOME|USERPROFILE|(LOCAL)?APPDATA|XDG_\w+|TMPDIR|TE?MP|PATH|PWD)$/i.test(name) ||
    name in (adapter.doctor?.movedBy ?? {});
  return [...text.matchAll(new RegExp(reference.source, 'g'))].flatMap(([, name]) =>
    name && !isFolder(name) ? [name] : [],
  );
}

async function readOwn(file: string, lender: Lender): Promise<Buffer | undefined> {
  const path = whereIs(file, lender);
  if (!isFile(path)) return undefined;
  return readFile(path).catch((error: unknown) => {
    throw new HarnessError(`Could not copy ${path}: ${messageOf(error)}. Make it readable.`);
  });
}

/** Where the user has the file that the CLI would look for at this path of its home. */
function whereIs(file: string, { adapter, root, env, overrides }: Lender): string {
  const moves = [
    { folder: adapter.authPaths?.[0], to: overrides.home },
    ...Object.entries(adapter.doctor?.movedBy ?? {}).map(([name, folder]) => ({ folder, to: env[name]?.trim() })),
  ];
  for (const { folder, to } of moves) {
    if (!to || folder === undefined) continue;
    const moved = userPath(to, root, env);
    if (folder === '' || file.startsWith(`${folder}/`)) return join(moved, file.slice(folder.length));
    // A file that lies beside the folder, and is named after it, moves into it.
    if (file.startsWith(`${folder}.`) && isFile(join(moved, file))) return join(moved, file);
  }
  return join(homeOf(env), file);
}
