import { expect, test } from 'vitest';
import { longText } from '../../harness/fakes/model/long-text.ts';
import { compareText, textAfter } from '../../suites/acp/text-comparison.ts';

const TEXT = longText(2000).trim();
const PARTS = ['Let me look. CANARY-BEFORE-0123456789ab', 'That is all. CANARY-AFTER-ba9876543210'];

test.for([
  ['nothing between them', PARTS.join(''), { added: '' }],
  ['white space around them', `\n${PARTS.join('\n\n')} `, { added: '' }],
  ['a notice', `Update available.\n${PARTS.join('')}`, { added: 'Update available.' }],
  ['another marker', `${PARTS.join('')} CANARY-AFTER-000000000000`, { added: 'CANARY-AFTER-000000000000' }],
])('parts with %s are whole', ([, received, expected]) => {
  expect(compareText(PARTS, received)).toEqual(expected);
});

test.for([
  [PARTS.toReversed().join(''), 'has its parts in another order'],
  [PARTS[0], 'is missing'],
  [PARTS.join('').slice(5), 'lacks its beginning'],
  [PARTS.join('').slice(0, -3), 'breaks off after 35 of 38 characters'],
  [PARTS.join('') + PARTS[1], 'comes more than once'],
])('%s: the text %s', ([received, damage]) => {
  expect(compareText(PARTS, received).damage).toBe(damage);
});

test('a piece that is lost, doubled or garbled is damage, wherever it is', () => {
  for (let at = 0; at + 50 <= TEXT.length; at += 7) {
    const [before, piece, after] = [TEXT.slice(0, at), TEXT.slice(at, at + 50), TEXT.slice(at + 50)];
    const changed = [
      before + after,
      before + piece + piece + after,
      TEXT + piece,
      `${before}\ufffd${TEXT.slice(at + 1)}`,
    ];
    expect(
      changed.filter((received) => !compareText([TEXT], received).damage),
      `at ${at}`,
    ).toEqual([]);
  }
});

test.for([
  ['pi v1.11.0\n---\nIt begins', ''],
  ['It begins\n[Cut short. Retrying]It begins', '[Cut short. Retrying]'],
  ['The reply was filtered. ', 'The reply was filtered.'],
])("in %j, only %j can explain how the model's text ended", ([reply, expected]) => {
  expect(textAfter(reply, 'It begins')).toBe(expected);
});
