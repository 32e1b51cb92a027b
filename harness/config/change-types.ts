import { UsageError } from '../base/errors.ts';
import { pick, suggest } from '../base/suggest.ts';
import type { Adapter } from './adapter.ts';
import type { Target } from './target.ts';

/** The rows of the acceptance checklist, in order: titles by id. */
export const CHANGE_TITLES = {
  container: 'Container or dependency',
  acp: 'ACP-backed agent',
  cli: 'Direct CLI agent',
  sandboxed: 'Sandboxed agent',
  'gateway-backed': 'Gateway-backed agent',
  model: 'Model compatibility',
  permission: 'Permission or sandbox',
  authentication: 'Authentication',
  persistence: 'Session persistence',
  gateway: 'Gateway behavior',
  deployment: 'Deployment change',
} as const;
export type ChangeType = keyof typeof CHANGE_TITLES;
export const CHANGE_TYPES = Object.keys(CHANGE_TITLES) as [ChangeType, ...ChangeType[]];

/** A change type that applies to a target. */
export interface Change {
  id: ChangeType;
  selected: 'named' | 'suggested';
  /** Some of the changed files that suggested it. */
  because?: string[];
}

const FILES_SHOWN = 5;
const TESTS = ['**/{test,tests,__tests__}/**', '**/*{.test,.spec,_test}.*', '.github/**'];

/** Globs of a file or a folder that has one of these as a whole word in its name. */
const about = (words: string): string[] => [`**/{,*[-_.]}{${words}}{,[-_.]*}{,/**}`];

const USUAL_FILES: Partial<Record<ChangeType, string[]>> = {
  container: [
    ...about('dockerfile,containerfile'),
    '**/{package.json,package-lock.json,pnpm-lock.yaml,Cargo.toml,go.mod,go.sum,pyproject.toml,requirements*.txt,*.lock}',
  ],
  model: about('model,models'),
  permission: about('permission,permissions,sandbox,seccomp,approval,approvals'),
  authentication: about('auth,oauth,authentication,login,credential,credentials'),
  persistence: about('session,sessions,persistence,pool'),
  gateway: about('discord,gateway'),
  deployment: about('chart,charts,helm,k8s,kubernetes,deploy,deployment'),
};

/** Takes ids or titles, parted by commas. `none` is no change type, and no suggestion either. */
export function readChangeTypes(text: string, where: string): ChangeType[] {
  const byName = (name: string): ChangeType | undefined =>
    CHANGE_TYPES.find((id) => pick(name, [id, CHANGE_TITLES[id]]));
  const names = text.split(',').flatMap((part) => (byName(part) ? part : (part.match(/\S+/g) ?? [])));
  if (names.length === 1 && pick(names.join(), ['none'])) return [];
  return names.map((name) => {
    const id = byName(name);
    if (id) return id;
    throw new UsageError(`${where} names "${name}", but there is no such change type. ${suggest(name, CHANGE_TYPES)}`);
  });
}

/** The change types that a pull request's files point to, less those that this target could never give evidence for. */
export async function suggestChanges(
  paths: string[],
  { docs, changes }: { docs: string[]; changes?: Partial<Record<ChangeType, string[]>> },
  target: Pick<Target, 'image' | 'gateway' | 'speaks' | 'isolation'>,
  adapter: Adapter,
): Promise<Change[]> {
  // This file is bundled into the Vitest config, where a static import would be paid for by every run.
  const { default: picomatch } = await import('picomatch');
  const matcher = (globs: string[]): ((path: string) => boolean) => picomatch(globs, { dot: true, nocase: true });
  const isInert = matcher([...docs, ...TESTS]);
  const runtime = paths.filter((path) => !isInert(path));

  const speaks = target.speaks ?? ['acp'];
  const acp = speaks.includes('acp');
  const fits: Record<ChangeType, unknown> = {
    container: target.image,
    acp,
    cli: !acp && speaks.includes('cli'),
    sandboxed: acp && (target.isolation.sandbox ?? adapter.isolation?.sandbox),
    'gateway-backed': target.gateway,
    model: acp || speaks.includes('cli'),
    permission: acp,
    authentication: acp && target.image,
    persistence: acp,
    gateway: target.gateway,
    deployment: target.image,
  };
  return CHANGE_TYPES.filter((id) => fits[id]).flatMap((id) => {
    const [own, usual] = [changes?.[id], USUAL_FILES[id]];
    // A row for a kind of agent has no files of its own: it applies to any change in what runs.
    const isRelated = own ? matcher(own) : usual ? matcher(usual) : () => true;
    const because = (own ? paths : runtime).filter((path) => isRelated(path)).slice(0, FILES_SHOWN);
    return because.length > 0 ? { id, selected: 'suggested' as const, because } : [];
  });
}
