/** Right-to-left, combining and joined characters, and characters of one to four bytes. */
const WORDS = [
  'naïve façade',
  'Ελληνικά',
  'кириллица',
  '日本語の文',
  '한국어',
  'العربية',
  'עברית',
  'हिन्दी',
  'ภาษาไทย',
  'Vie\u0323\u0302t',
  '𝒳𠮷',
  '👩\u200d🔬🇳🇴',
  '"quoted"',
  'back\\slash',
];
const WORDS_IN_LINE = 5;

/**
 * Numbered lines in many scripts, of at least this length in all. Each word has a number too, so that a lost, doubled
 * or moved piece shows, and no agent takes the text for a model that repeats itself.
 */
export function longText(length = 20_000): string {
  let text = '';
  for (let count = 0; text.length < length || count % WORDS_IN_LINE > 0; count++) {
    const separator = count % WORDS_IN_LINE === 0 ? '\n' : ' ';
    text += `${count === 0 ? '' : separator}${count + 1}:${WORDS[count % WORDS.length]}`;
  }
  return text;
}
