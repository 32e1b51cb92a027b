import { PRESETS } from '../../presets/index.ts';
import { UsageError } from '../base/errors.ts';
import { normalisePlatform } from '../base/image-reference.ts';
import { pick, suggest } from '../base/suggest.ts';
import type { TargetConfig } from '../config/schema.ts';
import { checkPlatform, checkReference } from './image/resolve-image.ts';
import type { LoadedConfig } from './load-config.ts';
import { repositoryOf } from './repository.ts';

const TAG = /^\w[\w.-]*$/;

/** One variant's released image on one platform. */
export interface MatrixTarget {
  /** Such as `blue-arm64`. */
  name: string;
  variant: string;
  settings: TargetConfig & { image: string; platform: string };
}

/** The config's `matrix`, over its preset. `chosenTag` is CANARY_TAG, and `builtIn` the names of the adapters. */
export function matrixTargets(config: LoadedConfig, chosenTag: string | undefined, builtIn: string[]): MatrixTarget[] {
  const { file, matrix, targets = {} } = config;
  if (!matrix) return [];
  const releases = config.repository === undefined ? undefined : repositoryOf(config, PRESETS, 'matrix').releases;
  const pattern = matrix.image ?? releases?.image;
  if (!pattern) {
    throw new UsageError(
      `${file}: matrix.image is missing. Give a pattern, such as 'ghcr.io/acme/bot:{tag}-{variant}'.`,
    );
  }
  const known = matrix.image ? undefined : releases?.variants;
  const variants = (matrix.variants ?? releases?.variants)?.map((variant) => {
    const spelled = known ? pick(variant, known) : variant;
    if (spelled) return spelled;
    throw new UsageError(
      `${file}: matrix.variants names "${variant}", which has no release. ${suggest(variant, known ?? [])}`,
    );
  });
  if (!variants) throw new UsageError(`${file}: matrix.variants is missing. List the variants of the image.`);
  const platforms = (matrix.platforms ?? releases?.platforms ?? ['linux/amd64']).map((platform) =>
    checkPlatform(platform, `${file}: matrix.platforms`),
  );
  const tag = checkTag(chosenTag ?? matrix.tag, chosenTag ? 'CANARY_TAG' : `${file}: matrix.tag`);
  const baseline = matrix.baseline && checkTag(matrix.baseline, `${file}: matrix.baseline`);
  const imageOf = (variant: string, version: string): string =>
    checkReference(pattern.replaceAll('{tag}', version).replaceAll('{variant}', variant), `${file}: matrix.image`);

  return [...new Set(variants)].flatMap((variant) => {
    // What the config says of a variant's previews, such as its known failures, holds for its releases too.
    const own = Object.values(targets).find((target) => pick(target.variant ?? '', [variant])) ?? {};
    return [...new Set(platforms)].map((platform) => {
      const name = `${variant}-${platform.split('/').slice(1).join('-')}`;
      if (pick(name, Object.keys(targets))) {
        throw new UsageError(`${file}: the matrix makes a target "${name}", and targets has one too. Rename that one.`);
      }
      const settings = {
        ...own,
        adapter: own.adapter ?? pick(variant, builtIn),
        variant: undefined,
        cannotCover: own.cannotCover ?? matrix.cannotCover?.[pick(variant, Object.keys(matrix.cannotCover)) ?? ''],
        image: imageOf(variant, tag),
        platform,
        baseline: baseline ? baseline !== tag && { image: imageOf(variant, baseline) } : (own.baseline ?? false),
      };
      return { name, variant, settings };
    });
  });
}

/** GitHub's own runners. Emulation is too slow for the checks' time limits. */
const RUNNERS = { 'linux/amd64': 'ubuntu-24.04', 'linux/arm64': 'ubuntu-24.04-arm' };

export function runnerFor({ file, matrix }: LoadedConfig, platform: string): string {
  const runners = Object.entries({ ...RUNNERS, ...matrix?.runners });
  const runner = runners.findLast(([key]) => normalisePlatform(key) === platform)?.[1];
  if (runner) return runner;
  throw new UsageError(`${file}: GitHub has no runner for ${platform}. Give the label of yours in matrix.runners.`);
}

function checkTag(text: string, where: string): string {
  if (TAG.test(text.trim())) return text.trim();
  throw new UsageError(`${where} is "${text}". Give only the tag, such as beta or 1.2.0.`);
}
