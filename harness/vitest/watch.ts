import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Vitest } from 'vitest/node';
import { messageOf } from '../base/errors.ts';
import { ACCEPTED_FILE } from '../config/accepted-failures.ts';
import { CONFIG_FILES } from '../plan/load-config.ts';

/** The plan is settled once, in the global setup, which only a restart runs again. */
export function restartOnConfigChange({ vite, config }: Vitest, root: string): void {
  const files = [...CONFIG_FILES, ACCEPTED_FILE].map((name) => join(root, name));
  if (root !== config.root) vite.watcher.add(files.filter((file) => existsSync(file)));
  vite.watcher.on('all', (_event, file) => {
    if (files.includes(file)) void vite.restart();
  });
}

/** Never settles. After a restart, a global setup that throws would end Vitest, and with it the watch. */
export function waitForRestart({ logger }: Vitest, error: unknown): Promise<never> {
  logger.error(`agent-canary: ${messageOf(error)}\nWaiting for the config to be saved again...`);
  return new Promise(() => {});
}

/** Reruns the selected layers when one of these files, or anything in one of these folders, changes. */
export function rerunOnChange(vitest: Vitest, paths: string[], out: string): void {
  const within = (file: string, path: string): boolean => file === path || file.startsWith(path + sep);
  vitest.vite.watcher.add(paths);
  vitest.config.watchTriggerPatterns = [
    {
      pattern: /./,
      // A run writes its report, which must not start the next run.
      testsToRun: (file) =>
        !within(file, out) && paths.some((path) => within(file, path)) ? vitest.state.getFilepaths() : undefined,
    },
  ];
}
