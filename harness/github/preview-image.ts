import { UsageError } from '../base/errors.ts';
import { pick, suggest } from '../base/suggest.ts';
import type { Repository } from '../config/preset.ts';

export const DEFAULT_VARIANT = 'default';

export function fillPattern(pattern: string, pr: number, variant: string): string {
  return pattern.replaceAll('{pr}', String(pr)).replaceAll('{variant}', () => variant);
}

/** The variant as the repository spells it. */
export function checkVariant({ name, variants }: Repository, text: string): string {
  const variant = text.trim();
  const known = pick(variant, variants ?? []);
  if (known) return known;
  if (variants) {
    throw new UsageError(`${name} has no image variant ${JSON.stringify(variant)}. ${suggest(variant, variants)}`);
  }
  if (/^[\w.-]+$/.test(variant)) return variant;
  throw new UsageError(
    `The variant ${JSON.stringify(variant)} cannot be part of a tag. Use letters, digits, ".", "_" and "-".`,
  );
}

/** Unless the repository says otherwise, the default variant's tag has no suffix. */
export function previewImage({ image, imageByVariant }: Repository, pr: number, variant: string): string {
  if (Object.hasOwn(imageByVariant, variant)) return fillPattern(imageByVariant[variant] as string, pr, variant);
  if (!image) {
    throw new UsageError(
      "The config does not say how previews are tagged. Set `repository.image`, such as 'ghcr.io/acme/bot:pr{pr}-{variant}'.",
    );
  }
  return fillPattern(variant === DEFAULT_VARIANT ? withoutVariantSuffix(image) : image, pr, variant);
}

export function withoutVariantSuffix(pattern: string): string {
  return pattern.replace(/-\{variant\}$/, '');
}

/** The other variants whose builds are pushed to this one's tag. */
export function variantsSharingTag(repository: Repository, variant: string): string[] {
  const { image, imageByVariant } = repository;
  const exceptions = Object.keys(imageByVariant);
  // A repository that names no variants has one image, whatever a target calls it.
  const variants = repository.variants ?? (exceptions.length > 0 ? [DEFAULT_VARIANT, ...exceptions] : []);
  const tagOf = (name: string): string => previewImage(repository, 0, name);
  const tagged = [...new Set(variants)].filter((name) => image || exceptions.includes(name));
  return tagged.filter((name) => name !== variant && tagOf(name) === tagOf(variant));
}
