import { closest, distance } from 'fastest-levenshtein';

const MAX_LISTED = 14;

/** The choice that a mistyped word most likely means, if any is close. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  if (choices.length === 0) return undefined;
  const typed = word.toLowerCase();
  const lowered = choices.map((choice) => choice.toLowerCase());
  const best = closest(typed, lowered);
  if (distance(typed, best) <= Math.max(2, typed.length / 3)) return choices[lowered.indexOf(best)];
  return choices[lowered.findIndex((choice) => typed.length > 2 && (choice.includes(typed) || typed.includes(choice)))];
}

/** The fix for a word that is none of the choices. */
export function suggest(word: string, choices: readonly string[]): string {
  const meant = nearest(word, choices);
  const question = meant === undefined ? '' : `Did you mean "${meant}"? `;
  if (meant !== undefined && choices.length > MAX_LISTED) return question.trim();
  return `${question}Choose from: ${choices.join(', ')}.`;
}

/** The choice that a word names, whatever its letter case and the spaces around it. */
export function pick<Choice extends string>(word: string, choices: readonly Choice[]): Choice | undefined {
  return choices.find((choice) => choice.toLowerCase() === word.trim().toLowerCase());
}
