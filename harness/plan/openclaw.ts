import { UsageError } from '../base/errors.ts';
import type { Environment } from '../base/user-paths.ts';
import { isFile, userPath } from '../base/user-paths.ts';
import type { OpenclawSettings } from '../config/schema.ts';
import type { Variables } from '../config/variables.ts';
import type { LoadedAdapter } from './load-adapter.ts';
import type { LoadedConfig } from './load-config.ts';
import type { Selected } from './select-targets.ts';

/** The OpenClaw layer's settings for one target. Undefined when the layer is not configured for it. */
export function resolveOpenclaw(
  { settings, adapter, where }: Selected & LoadedAdapter,
  config: LoadedConfig,
  { typed: { CANARY_BACKEND: backend, CANARY_ATTACH: attach } }: Variables,
  { root, env }: { root: string; env: Environment },
): OpenclawSettings | undefined {
  const source = (key: keyof OpenclawSettings): string => {
    if (key === 'backend' && backend) return 'CANARY_BACKEND';
    if (key === 'attach' && attach) return 'CANARY_ATTACH';
    return `${settings.openclaw?.[key] ? where('openclaw') : `${config.file}: openclaw`}.${key}`;
  };
  const own = { ...settings.openclaw, ...(backend && { backend }), ...(attach && { attach }) };
  const [ownKey] = Object.keys(own) as (keyof OpenclawSettings)[];
  const fix = `Set CANARY_AGENT=openclaw, or the target's adapter to 'openclaw'.`;
  if (!adapter.speaks?.includes('openclaw')) {
    if (!ownKey) return undefined;
    throw new UsageError(`${source(ownKey)} is for an OpenClaw gateway, but the adapter is ${adapter.name}. ${fix}`);
  }
  if (adapter.speaks[0] !== 'openclaw' && !ownKey) return undefined;

  // The shared settings describe real gateways, so a self-test does not take their container.
  const merged = { ...config.openclaw, ...(adapter.selfTest && { attach: undefined }), ...own };
  if (merged.attach) {
    if (adapter.selfTest)
      throw new UsageError(`${source('attach')} is set, but ${adapter.name} is a self-test. ${fix}`);
    const clash = [
      ...(['image', 'dockerfile', 'command', 'env'] as const).filter((key) => settings[key]).map(where),
      ...(['auth', 'config'] as const).filter((key) => settings.openclaw?.[key]).map(source),
    ][0];
    if (clash) {
      throw new UsageError(
        `${source('attach')} names a running gateway, and ${clash} is for one that the canary starts. Remove one.`,
      );
    }
  }
  if (!merged.backend) return merged;
  const path = userPath(merged.backend.trim(), root, env);
  if (isFile(path)) return { ...merged, backend: path };
  throw new UsageError(
    `${source('backend')} is "${merged.backend}", but ${path} is not a file. Give the module's path from the project's folder, with its extension, and build it first if it needs that.`,
  );
}
