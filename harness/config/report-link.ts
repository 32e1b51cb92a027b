import { UsageError } from '../base/errors.ts';
import type { Environment } from '../base/user-paths.ts';

const MAX_LENGTH = 500;

/** A URL in a form that cannot end a Markdown link early. Undefined if the text is no such URL. */
export function asLink(text: string): string | undefined {
  const given = text.trim();
  if (!/^https?:\/\/[^\p{Cc}]+$/iu.test(given) || !URL.canParse(given)) return undefined;
  const link = new URL(given).href.replace(/[()\\`]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return link.length <= MAX_LENGTH ? link : undefined;
}

/** Where the report's page will be kept. A value that is no URL is left out here, and refused by `requireLink`. */
export function reportLink(env: Environment): string | undefined {
  return asLink(env.CANARY_LINK ?? '');
}

export function requireLink(env: Environment): void {
  if (!env.CANARY_LINK?.trim() || reportLink(env)) return;
  throw new UsageError(
    `CANARY_LINK must be an http or https URL of at most ${MAX_LENGTH} characters. Correct it, or unset it.`,
  );
}
