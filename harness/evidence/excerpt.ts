/** The length of the text in one piece of evidence. */
const EXCERPT_LENGTH = 600;

/** At most `limit` characters: the start and the end, and how much lay between. Redact first, then cut. */
export function excerpt(text: string, limit: number = EXCERPT_LENGTH): string {
  if (text.length <= limit) return text;
  const note = (count: number): string => ` [… ${count} characters left out …] `;
  const room = Math.max(limit - note(text.length).length, 0);
  const tailLength = Math.floor(room / 4);
  const head = text.slice(0, room - tailLength).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(text.length - tailLength).replace(/^[\udc00-\udfff]/, '');
  return head + note(text.length - head.length - tail.length) + tail;
}
