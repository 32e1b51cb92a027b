import { randomBytes } from 'node:crypto';
import type { TestProject } from 'vitest/node';
import { messageOf } from '../base/errors.ts';
import { withBaselines } from '../config/target-baseline.ts';
import { outputFolder, readVariables } from '../config/variables.ts';
import { LayerSections } from '../plan/layer-sections.ts';
import { ADAPTER_CATALOG } from '../plan/load-adapter.ts';
import { loadConfig } from '../plan/load-config.ts';
import { findProjectRoot } from '../plan/project-root.ts';
import { reproduceCommand } from '../plan/reproduce.ts';
import { resolveTargets } from '../plan/resolve-targets.ts';
import { holdVolumes } from '../runtime/docker/volumes.ts';
import { startReaper } from '../runtime/reaper/reaper.ts';
import { addVersions } from './target-versions.ts';
import type { Wiring } from './vitest-config.ts';
import { rerunOnChange, restartOnConfigChange, waitForRestart } from './watch.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** Why the run could not start. Provided instead of `canary`, and shown on the terminal. */
    canaryError: string;
  }
}

/** The global setup: settles the plan, provides it as `canary`, and gives the teardown. */
export async function startRun(project: TestProject, { layers, loadBaselines }: Wiring): Promise<() => Promise<void>> {
  const { vitest } = project;
  const typedIn = vitest.config.root;
  const { configFile } = vitest.vite.config;
  const root = findProjectRoot(typedIn, configFile);
  const { env } = process;
  try {
    if (vitest.config.watch) restartOnConfigChange(vitest, root);
    const variables = readVariables(env, typedIn);
    const out = outputFolder(env, typedIn);

    const importModule = (path: string): Promise<{ default?: unknown }> => project.import(path);
    const checkIds = layers.flatMap((layer) => Object.keys(layer.checks));
    const config = await loadConfig(root, importModule);
    const context = { root, env, adapters: ADAPTER_CATALOG, checkIds, importModule };
    const layerSections = await LayerSections.load(config, layers);
    const { targets: candidates, watched } = await resolveTargets(config, variables, context, layerSections);
    await loadBaselines(candidates);
    const targets = withBaselines(candidates);
    if (vitest.config.watch) rerunOnChange(vitest, watched, out);

    const id = randomBytes(6).toString('hex');
    // A pod's homes go with the pod.
    const keepsHomes = Boolean(variables.debug) && targets.some(({ image }) => !image);
    const reaper = await startReaper(
      id,
      [project, ...vitest.projects].map(({ tmpDir }) => tmpDir),
      keepsHomes,
    );
    if (keepsHomes) vitest.logger.error(`canary: debug: the homes are kept in ${reaper.scratch.inside}`);
    const reproduce = reproduceCommand(variables, {
      root,
      configFile,
      projects: vitest.config.project,
      namePattern: vitest.config.testNamePattern?.source,
    });
    const asked = vitest.config.project.some((filter) => !filter.startsWith('!'));
    const named = asked ? vitest.projects.map(({ name }) => name) : [];
    const plan = {
      id,
      root,
      typedIn,
      named,
      out,
      scratch: reaper.scratch,
      targets,
      canopy: config.canopy,
      reproduce,
      debug: variables.debug ? { keepsHomes } : undefined,
      builtInAdapters: ADAPTER_CATALOG.folder,
    };
    await addVersions(plan, project);
    const releaseVolumes = await holdVolumes(plan);
    project.provide('canary', plan);
    return () => releaseVolumes().finally(() => reaper.finish());
  } catch (error) {
    project.provide('canaryError', messageOf(error));
    if (vitest.config.watch) return waitForRestart(vitest, error);
    // Vitest would go on to say "No test files found", which is not the cause.
    vitest.logger.printNoTestFound = () => {};
    throw error;
  }
}
