import { UsageError } from '../base/errors.ts';
import { pick, suggest } from '../base/suggest.ts';
import type { Preset, Repository } from '../config/preset.ts';
import { withoutVariantSuffix } from '../github/preview-image.ts';
import type { LoadedConfig } from './load-config.ts';

const USUAL_DOCS = ['docs/**', '**/README*', 'CHANGELOG*', 'CONTRIBUTING*', 'LICENSE*'];
const USUAL_INPUTS = { pr_number: '{pr}', variant: '{variant}' };

/** The config's repository, over its preset and the defaults. `neededBy` says what asks for it. */
export function repositoryOf(
  { file, repository }: LoadedConfig,
  presets: Record<string, Preset>,
  neededBy: string,
): Repository {
  const names = Object.keys(presets);
  if (repository === undefined) {
    throw new UsageError(
      `${neededBy} needs a repository. In ${file}, set repository to a preset (${names.join(', ')}) or to { name: 'owner/name', ... }.`,
    );
  }
  const shorthand = (word: string): { name?: string; preset?: string } =>
    /^[\w.-]+\/[\w.-]+$/.test(word) ? { name: word } : { preset: word };
  const written: Exclude<typeof repository, string> =
    typeof repository === 'string' ? shorthand(repository.trim()) : repository;
  const base = presets[pick(written.preset ?? '', names) ?? '']?.repository;
  if (written.preset && !base) {
    throw new UsageError(
      `${file}: repository names "${written.preset}", but there is no such preset. ${suggest(written.preset, names)}`,
    );
  }
  const name = written.name ?? base?.name;
  if (!name) throw new UsageError(`${file}: repository.name is missing. Give it as owner/name.`);
  const { workflow, ref = 'main', inputs = USUAL_INPUTS, variantVariable } = { ...base?.preview, ...written.preview };
  // A fork's copy of the workflow pushes under the fork's name, and its pull requests have numbers of their own.
  const image = written.image ?? base?.image?.replace(`/${base.name}:`, `/${name.toLowerCase()}:`);
  return {
    name,
    image,
    imageByVariant: written.imageByVariant ?? exceptionsFor(image, base),
    releases: written.image ? undefined : base?.releases,
    variants: written.variants ?? base?.variants,
    preview: workflow ? { workflow, ref, inputs, variantVariable } : undefined,
    requiredWorkflows: written.requiredWorkflows ?? base?.requiredWorkflows ?? [],
    workflowPaths: written.workflowPaths ?? base?.workflowPaths ?? {},
    docs: written.docs ?? base?.docs ?? USUAL_DOCS,
    changes: written.changes ?? base?.changes,
  };
}

/** The preset's variants that are tagged another way, moved from the preset's image to this one. */
function exceptionsFor(image: string | undefined, base: Repository | undefined): Record<string, string> {
  if (!image || !base?.image) return {};
  const [from, to] = [withoutVariantSuffix(base.image), withoutVariantSuffix(image)];
  return Object.fromEntries(
    Object.entries(base.imageByVariant).map(([variant, pattern]) => [variant, pattern.replace(from, () => to)]),
  );
}
