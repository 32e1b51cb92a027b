// Writing TypeScript in which an agent's words stay words.

/** One line, for a comment or a terminal. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu, ' ').trim();
}

export function literal(text: string): string {
  const escaped = text.replace(/[\\']/g, '\\$&');
  const code = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return `'${escaped.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, code)}'`;
}

export function literals(texts: readonly string[]): string {
  return `[${texts.map(literal).join(', ')}]`;
}
