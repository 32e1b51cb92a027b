import { secrecyOf } from '../evidence/secret-names.ts';
import { findTokens } from '../evidence/token-shapes.ts';

/** Official base images keep a signing key's fingerprint, or the name of a cache entry, under such a name. */
const USUALLY_PUBLIC = /gpg|pgp|pub|sign|cache|^-/i;
/** A reference, a path, a switch or a placeholder. */
const NO_SECRET =
  /^(?:.{0,5}$|[$<{%`/~]|\.\.?\/|\\+["']?\$|\d{1,9}$|(?:disabled|enabled|required|optional|changeme|placeholder|dummy|unused|none|x+|\*+)$|your[_-])/is;
const ASSIGNMENT = /(?<![\w-])([\w-]{1,100})=(?:"([^"]*)"|'([^']*)'|([^\s"';&|]*))/g;

export interface BakedCredential {
  /** Such as "ENV OPENAI_API_KEY". It holds nothing of the value. */
  where: string;
  /** For the redactor only. */
  value: string;
  /** Only its name suggests it, and weakly. */
  doubtful: boolean;
}

export interface ImageMetadata {
  env: Record<string, string>;
  labels?: Record<string, string>;
  /** The command of each build step, oldest first. */
  history?: readonly string[];
}

/** Each credential that anyone who can pull the image can read from its metadata, once. */
export function findBakedCredentials({ env, labels = {}, history = [] }: ImageMetadata): BakedCredential[] {
  const found = [
    ...Object.entries(env).flatMap(([name, value]) => inSetting(`ENV ${name}`, name, value)),
    ...Object.entries(labels).flatMap(([name, value]) => inSetting(`LABEL ${name}`, name, value)),
    ...history.flatMap((step, index) => inText(`build step ${index + 1}`, step)),
  ];
  return found.filter(({ value }, index) => !found.slice(0, index).some((earlier) => earlier.value.includes(value)));
}

function inSetting(where: string, name: string, value: string): BakedCredential[] {
  return [...byName(where, name, value), ...inText(where, value)].sort(
    (a, b) => Number(a.doubtful) - Number(b.doubtful),
  );
}

function inText(where: string, text: string): BakedCredential[] {
  const named = [...text.matchAll(ASSIGNMENT)].flatMap(([, name = '', ...values]) =>
    byName(`${name} in ${where}`, name, values.find((value) => value !== undefined) ?? ''),
  );
  const shaped = findTokens(text)
    .map(([start, end]) => text.slice(start, end))
    .filter((value) => !NO_SECRET.test(value))
    .map((value) => ({ where, value, doubtful: false }));
  return [...named.filter(({ doubtful }) => !doubtful), ...shaped, ...named.filter(({ doubtful }) => doubtful)];
}

function byName(where: string, name: string, value: string): BakedCredential[] {
  const secrecy = secrecyOf(name);
  const doubtful = secrecy === 'likely' && !USUALLY_PUBLIC.test(name);
  return (secrecy === 'certain' || doubtful) && !NO_SECRET.test(value) ? [{ where, value, doubtful }] : [];
}
