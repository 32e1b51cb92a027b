import * as z from 'zod/mini';
import { CHANGE_TYPES, type ChangeType } from './change-types.ts';
import { cannotCover, notEmpty, targetName, text, texts } from './schema-parts.ts';

const imagePattern = z
  .string()
  .check(
    z.regex(/^(?=.*\{pr\})(?:[^\s{}]|\{pr\}|\{variant\})+$/, 'Give an image with {pr} in it, and perhaps {variant}.'),
  );
/** The `repository` key. */
export const repository = z.union(
  [
    text,
    z.partial(
      z.strictObject({
        /** The preset that the other keys change. */
        preset: text,
        name: z.string().check(z.regex(/^[\w.-]+\/[\w.-]+$/, 'Give it as owner/name.')),
        image: imagePattern,
        imageByVariant: z.record(z.string(), imagePattern),
        variants: texts,
        preview: z.partial(
          z.strictObject({
            workflow: text,
            ref: text,
            inputs: z.record(z.string(), z.string()),
            variantVariable: text,
          }),
        ),
        requiredWorkflows: texts,
        /** By file name: a required workflow's `paths` filter. */
        workflowPaths: z.record(z.string(), texts),
        docs: texts,
        /** By change type: globs of the files that suggest it. */
        changes: z.partial(
          z.strictObject(Object.fromEntries(CHANGE_TYPES.map((id) => [id, texts])) as Record<ChangeType, typeof texts>),
        ),
      }),
    ),
  ],
  "Give a preset's name, or { name, image, preview, ... }.",
);

/** The `matrix` key, whose defaults come from the repository's preset. */
export const matrix = z.strictObject({
  /** The released tag to test, such as `beta`. */
  tag: text,
  /** The tag of the last good release. */
  baseline: z.optional(text),
  /** By variant: the gaps that its targets declare. */
  cannotCover: z.optional(z.record(targetName, cannotCover)),
  /** The defaults of these three are the preset's. */
  image: z.optional(
    z
      .string()
      .check(
        z.regex(
          /^(?=.*\{tag\})(?=.*\{variant\})(?:[^\s{}]|\{tag\}|\{variant\})+$/,
          'Give an image with {tag} and {variant} in it.',
        ),
      ),
  ),
  variants: z.optional(z.array(targetName).check(notEmpty)),
  platforms: z.optional(texts.check(notEmpty)),
  /** By platform: the label of the GitHub Actions runner. */
  runners: z.optional(z.record(text, text)),
});
