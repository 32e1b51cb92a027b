/** The command line for these words. shell-quote's own `quote` escapes `=`, `,` and `@`, which makes it hard to read. */
export function joinWords(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}
