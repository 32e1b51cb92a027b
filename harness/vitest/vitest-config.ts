import { availableParallelism } from 'node:os';
import { basename, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin, TestProjectInlineConfiguration, ViteUserConfig } from 'vitest/config';
import type { Reporter, TestProject } from 'vitest/node';
import type { Target } from '../config/target.ts';
import { isDebugging, outputFolder } from '../config/variables.ts';
import type { Layer } from '../engine/layer.ts';
import { beside, isTheirsAlone, muting } from './beside.ts';
import { layerSequencer } from './layer-sequencer.ts';
import { OWN_MODULES, ownEntriesPlugin } from './own-files.ts';
import { checkProjectFilter } from './project-filter.ts';
import { printWithoutStack } from './quiet-errors.ts';
import { startRun } from './start-run.ts';
import { transformCachePlugin } from './transform-cache.ts';

/** The parts that the harness knows only by their interface. */
export interface Wiring {
  layers: Layer[];
  createReporter(out: string): Reporter;
  /** Reads the reports that these targets name as baselines, for the reporter. */
  loadBaselines(targets: Target[]): Promise<void>;
  /** Plugins for the root config. They are told a project's output folder, which a run of only the user's tests lacks. */
  createPlugins(outputFolder: (root: string) => string | undefined): Plugin[];
}

/** Two layers start several copies of the target, and fill a small machine. The others mostly wait. */
const LAYERS_AT_ONCE = Math.max(3, Math.min(4, Math.floor(availableParallelism() / 2)));

/** Only catches a hang in a user's own code. Each wait on the target has a limit of its own. */
const OWN_TEST_LIMIT_MS = 900_000;
/** Vitest runs projects with different `maxWorkers` only in different groups. The user's are in group 0 by default. */
const LATE_GROUP = 1000;

/** Whether the current run has only the user's own tests in it. */
interface Presence {
  absent: boolean;
}

/** `theirs` is the user's own config, if the canary shares one. */
export function vitestConfig(wiring: Wiring, theirs?: ViteUserConfig): ViteUserConfig {
  const presence = { absent: false };
  const reporter = reporterPlugin(wiring, presence);
  const plugins = [
    setupPlugin(wiring, presence),
    ownEntriesPlugin(),
    ...wiring.createPlugins((root) => (presence.absent ? undefined : outputFolder(process.env, root))),
  ];
  const globalSetup = [fileURLToPath(new URL('global-setup.ts', import.meta.url))];
  const sequence = { sequencer: layerSequencer(wiring.layers) };
  const maxWorkers = isDebugging(process.env) ? 1 : LAYERS_AT_ONCE;
  if (theirs) {
    const apart = { maxWorkers, sequence: { groupOrder: LATE_GROUP } };
    const projects = wiring.layers.map((layer) => projectFor(layer, reporter, apart));
    const { sequencer, shuffle } = theirs.test?.sequence ?? {};
    return beside(theirs, { plugins, test: { projects, globalSetup, ...(!sequencer && !shuffle && { sequence }) } });
  }
  return {
    plugins,
    test: {
      projects: wiring.layers.map((layer) => projectFor(layer, reporter)),
      globalSetup,
      // Without this, a terminal gets watch mode. `--watch` still wins.
      watch: false,
      maxWorkers,
      sequence,
      // The default reporter would list every check. This one prints only failures, and ours prints the table.
      reporters: ['minimal'],
      slowTestThreshold: Number.MAX_SAFE_INTEGER,
    },
  };
}

function projectFor(layer: Layer, plugin: Plugin, more: object = {}): TestProjectInlineConfiguration {
  const limitMs = layer.own && !isDebugging(process.env) ? OWN_TEST_LIMIT_MS : 0;
  return {
    // Vitest 5 would pass the root's settings on. Vitest 4 does not, and its types lack this value.
    extends: false as never,
    plugins: [plugin, ownEntriesPlugin(), transformCachePlugin()],
    test: {
      name: layer.id,
      // Patterns are matched below `dir`, so a layer is also found under node_modules.
      dir: dirname(layer.file),
      include: [basename(layer.file).replace(/[()[\]{}!*?]/g, '\\$&')],
      server: { deps: { inline: [OWN_MODULES] } },
      // A thread starts faster than a fork, and cannot outlive a killed Vitest.
      pool: 'threads',
      // Checks bound their own waits, and the harness limits how many targets run.
      testTimeout: limitMs,
      hookTimeout: limitMs,
      maxConcurrency: 10_000,
      // Flakiness is a finding.
      retry: 0,
      // A value that Chai had cut short could no longer be redacted.
      ...(layer.own && { provide: { canarySuite: layer }, chaiConfig: { truncateThreshold: 0 } }),
      ...more,
    },
  };
}

function setupPlugin(wiring: Wiring, presence: Presence): Plugin {
  const isSelected = ({ name }: TestProject): boolean => wiring.layers.some(({ id }) => id === name);
  return {
    name: 'agent-canary:setup',
    api: {
      async startRun(project: TestProject) {
        const { vitest } = project;
        // A user's project that extends the root inherits the global setup.
        if (project !== vitest.getRootProject()) return undefined;
        const selected = vitest.projects.some(isSelected);
        presence.absent ||= !selected;
        // The setup runs once, and a watch may go on to a layer later.
        return presence.absent && !(selected && vitest.config.watch) ? undefined : startRun(project, wiring);
      },
    },
    configResolved: { order: 'post', handler: (config) => checkProjectFilter(config, wiring.layers) },
  };
}

/** `--reporter` replaces the configured reporters. This hook runs after that, once for each selected project. */
function reporterPlugin({ createReporter, layers }: Wiring, presence: Presence): Plugin {
  const served = new WeakSet<object>();
  return {
    name: 'agent-canary:reporter',
    configureVitest({ vitest }): void {
      const { config } = vitest;
      if (served.has(config)) return;
      served.add(config);
      printWithoutStack(vitest);
      const reporter = createReporter(outputFolder(process.env, config.root));
      config.reporters.push(
        muting(reporter, (files) => {
          presence.absent = isTheirsAlone(files, layers);
          return presence.absent;
        }),
      );
    },
  };
}
