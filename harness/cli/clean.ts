import { type Command, InvalidArgumentError } from 'commander';
import { type CleanOptions, clean } from '../runtime/docker/clean.ts';
import { findEngine } from '../runtime/docker/engine.ts';
import { print } from './print.ts';

export function define(command: Command): void {
  command
    .option('--dry-run', 'show what would be removed, and remove nothing')
    .option('--keep-logins', 'leave the volumes that `login` made')
    .option('--only <text>', 'remove only what has this in its name, such as the id of a run', notEmpty)
    .action(async (options: CleanOptions) => {
      const { removed, inUse, failed, logins } = await clean((await findEngine()).address, options);
      const lines = [
        ...removed.map((item) => `${options.dryRun ? 'Would remove' : 'Removed'} ${item}`),
        ...inUse.map((item) => `Kept ${item}, which is in use`),
        ...failed.map((item) => `Could not remove ${item}`),
        ...(removed.length + failed.length === 0 ? ['Nothing to remove.'] : []),
        ...logins.map((login) =>
          options.dryRun
            ? `That would delete the login for ${login}.`
            : `The login for ${login} is deleted here, but still valid. Revoke it with its provider.`,
        ),
      ];
      print(...lines);
      if (failed.length > 0) process.exitCode = 1;
    });
}

/** An empty one, as from a variable that is not set, would match everything. */
function notEmpty(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError('Give a part of a name, or leave --only out to remove everything.');
}
