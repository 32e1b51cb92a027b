// Sharing one Vitest config with the user's own tests, which should run as they did before.
import { mergeConfig, type ViteUserConfig } from 'vitest/config';
import type { Reporter, TestSpecification } from 'vitest/node';
import type { Layer } from '../engine/layer.ts';
import { startupError } from './quiet-errors.ts';

/** The user's config with the canary's added. One with no projects becomes the project `default`. */
export function beside(theirs: ViteUserConfig, ours: ViteUserConfig): ViteUserConfig {
  if (typeof theirs !== 'object') {
    throw startupError(
      'canary(): `beside` must be a config object. For a function, export: (env) => canary({ beside: yours(env) })',
    );
  }
  if (theirs.test?.projects) return mergeConfig(theirs, ours);
  // Vitest empties the root's `define` as it reads it.
  const define = { ...theirs.define };
  const project = { ...theirs, define, extends: false as never, test: { name: 'default', ...theirs.test } };
  // Both belong to the project now, and would otherwise run twice. The root keeps what only it reads, such as coverage.
  const { plugins: _plugins, test: { globalSetup: _setup, name: _name, ...test } = {}, ...root } = theirs;
  return mergeConfig({ ...root, test: { ...test, projects: [project] } }, ours);
}

/** Whether a run's filters have left only the user's own tests. */
export function isTheirsAlone(files: readonly TestSpecification[], layers: Layer[]): boolean {
  const isLayer = (name: string): boolean => layers.some(({ id }) => id === name);
  const asked = [files[0]?.project.vitest.config.project ?? []].flat().some((name) => isLayer(name.toLowerCase()));
  return files.length > 0 && !asked && !files.some(({ project }) => isLayer(project.name));
}

/** The reporter, deaf to each run for which `isMuted` says so when it starts. */
export function muting(reporter: Reporter, isMuted: (files: readonly TestSpecification[]) => boolean): Reporter {
  let muted = false;
  return new Proxy(reporter, {
    get(target, key) {
      const member = Reflect.get(target, key);
      if (typeof member !== 'function' || !String(key).startsWith('on')) return member;
      return (...args: [readonly TestSpecification[]]) => {
        if (key === 'onTestRunStart') muted = isMuted(args[0]);
        return muted ? undefined : member.apply(target, args);
      };
    },
  });
}
