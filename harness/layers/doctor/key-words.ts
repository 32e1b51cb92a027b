/** How many other words may stand between the first term and each of the others. */
const MAX_GAP = 8;

/** Tests the `words` of an `ErrorMessage`. */
export type KeyWords = (words: string) => boolean;

/**
 * Matches where all the terms stand near the first, in any order. A term is a regular expression for whole words, in
 * which a space is optional.
 */
export function near(...terms: [string, ...string[]]): KeyWords {
  const patterns = terms.map((term) => new RegExp(`\\b(?:${term.replaceAll(' ', ' ?')})\\b`, 'g'));
  return (words) => {
    const [anchors = [], ...others] = patterns.map((pattern) => [...words.matchAll(pattern)]);
    const areClose = (one: RegExpExecArray, other: RegExpExecArray): boolean => {
      const [first, second] = one.index < other.index ? [one, other] : [other, one];
      return words.slice(first.index + first[0].length, second.index).split(' ').length - 2 <= MAX_GAP;
    };
    return anchors.some((anchor) => others.every((found) => found.some((match) => areClose(anchor, match))));
  };
}
