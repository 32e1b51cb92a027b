import { randomBytes } from 'node:crypto';
import type { Command } from 'commander';
import { UsageError } from '../base/errors.ts';
import { importModule } from '../base/import-module.mjs';
import type { Adapter } from '../config/adapter.ts';
import { resolvedImageOf } from '../config/target-image.ts';
import { authCommandOf, logIn } from '../runtime/login/log-in.ts';
import { startReaper } from '../runtime/reaper/reaper.ts';
import { print } from './print.ts';
import { resolveProjectTargets } from './project-targets.ts';

export function define(command: Command): void {
  command
    .option('--command <line>', "the shell command that logs in (default: the image's own, or the adapter's)")
    .addHelpText('after', '\nThe target is chosen as for a run: by CANARY_IMAGE, CANARY_PR or CANARY_TARGET.')
    .action(login);
}

async function login(options: { command?: string }): Promise<void> {
  // Live mode would ask for the credentials that this is about to make.
  const [target, ...others] = await resolveProjectTargets({ model: 'scripted' });
  if (!target?.image || others.length > 0) {
    throw new UsageError(
      '`agent-canary login` needs one target that is an image. Set CANARY_IMAGE, CANARY_PR or CANARY_TARGET.',
    );
  }
  if (target.image.problem) {
    // Settling the image has printed it.
    process.exitCode = 1;
    return;
  }
  const adapter = (await importModule(target.adapterPath)).default as Adapter;
  const command = options.command?.trim() || authCommandOf(target, adapter);
  print(
    `Running ${JSON.stringify(command)} in ${resolvedImageOf(target).reference}. Use an account that is meant for tests.`,
  );

  const id = randomBytes(6).toString('hex');
  const reaper = await startReaper(id);
  const saved = await logIn({ id, scratch: reaper.scratch }, target, adapter, command).finally(() => reaper.finish());
  const files =
    saved.files.slice(0, 5).join(', ') + (saved.files.length > 5 ? ` and ${saved.files.length - 5} more` : '');
  print(`Saved ${files} in the volume ${saved.name}.`);
  if (saved.replaced) print('It replaces an earlier login, which is still valid. Revoke that one with its provider.');
  if (saved.elsewhere)
    print(
      `None of it is in ${adapter.authPaths?.join(' or ')}. A deployment that keeps only that would lose the login.`,
    );
  print(`Runs of ${saved.purpose} with CANARY_MODEL=live now use it. \`agent-canary clean\` removes it.`);
}
