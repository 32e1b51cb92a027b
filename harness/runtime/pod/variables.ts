import type { EnvironmentPaths } from '../../config/adapter.ts';

type Variables = Record<string, string>;

/** What a gateway leaves its agent: the variables that it keeps, and values for those of them that are not set. */
export interface ClearedEnvironment {
  keep: string[];
  defaults?: Variables;
}

const ENGINE_DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Makes each mention of the image's home, as a path or the start of one, name an environment's home. */
export function rehome(text: string, imageHome: string | undefined, home: string): string {
  if (!imageHome) return text;
  const literal = imageHome.replace(/[^\w/]/g, '\\$&');
  return text.replace(new RegExp(`(?<![\\w./~}-])${literal}(?![\\w.-])`, 'g'), () => home);
}

export function rehomeAll(variables: Variables, imageHome: string | undefined, home: string): Variables {
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, rehome(value, imageHome, home)]));
}

/** What a process of an environment starts with, before `rehome`. */
export function environmentVariables(
  image: Variables,
  cleared: ClearedEnvironment | undefined,
  paths: EnvironmentPaths,
): Variables {
  const kept = Object.entries(image).filter(([name]) => !cleared || cleared.keep.includes(name));
  return {
    PATH: ENGINE_DEFAULT_PATH,
    ...cleared?.defaults,
    ...Object.fromEntries(kept),
    HOME: paths.home,
    TMPDIR: paths.temp,
  };
}
