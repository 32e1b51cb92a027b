import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../../harness/base/errors.ts';
import { joinWords } from '../../harness/base/shell-words.ts';
import { maskSecrets, splitWords } from '../../harness/runtime/command/words.ts';

const split = (line) => splitWords(line, { root: '/', env: { NAME: 'a b', EMPTY: '' }, where: 'command' });
const piece = fc.constantFrom(...'ab \t\n\'"\\$#*?~`|&;()<>={}!é', '$NAME', '\r\n');
const word = fc.string({ unit: piece, maxLength: 8 });
const seeded = { seed: 2, numRuns: 1000 };

test.for([
  ['  agent   acp\r\n', ['agent', 'acp']],
  [`"my agent" 'a "b"' c\\ d ''`, ['my agent', 'a "b"', 'c d', '']],
  ['agent "$NAME" \'$NAME\' \\$NAME x$EMPTY', ['agent', 'a b', '$NAME', '$NAME', 'x']],
  ['npx org/repo#main --glob *.ts # comment', ['npx', 'org/repo#main', '--glob', '*.ts']],
  ["agent # it's a comment", ['agent']],
  ['agent \\\n  acp \\\r\n  -v', ['agent', 'acp', '-v']],
  ["sh -c 'a && $(b) | `c`'", ['sh', '-c', 'a && $(b) | `c`']],
])('splits %j', ([line, words]) => {
  expect(split(line)).toEqual(words);
});

test.for([
  ['cd x && agent', 'shell operator "&&"'],
  ['agent 2>log', 'shell operator ">"'],
  ['agent | tee log', 'shell operator "|"'],
  ['agent "$(pwd)"', 'command substitution'],
  ['agent `pwd`', 'command substitution'],
  ['agent "oops', 'a " is never closed'],
  ["agent it's", "a ' is never closed"],
  ['agent $UNSET', '$UNSET, which is not set'],
  ['agent $constructor', '$constructor, which is not set'],
  ['agent “a b”', 'curly quote'],
])('refuses %j', ([line, message]) => {
  expect(() => split(line)).toThrow(message);
});

test('splitting undoes joining', () => {
  fc.assert(
    fc.property(fc.array(word), (words) => {
      expect(split(joinWords(words))).toEqual(words);
    }),
    seeded,
  );
});

test('a real shell reads joined words back', () => {
  const words = fc.sample(word, seeded);
  const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${joinWords(words)}`], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test('any line gives words or a usage error', () => {
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 20 }), (line) => {
      try {
        return split(line).every((found) => typeof found === 'string');
      } catch (error) {
        return error instanceof UsageError;
      }
    }),
    seeded,
  );
});

test.for([
  ['MY_API_KEY=abc agent', 'MY_API_KEY=$MY_API_KEY agent'],
  ['env A_TOKEN="a b" MODE=x agent', 'env A_TOKEN=$A_TOKEN MODE=x agent'],
  [joinWords(["A_SECRET=it's", 'agent']), 'A_SECRET=$A_SECRET agent'],
  ['MAX_TOKENS=128000 USE_KEY=1 GH_PAT=abc agent', 'MAX_TOKENS=128000 USE_KEY=1 GH_PAT=$GH_PAT agent'],
  ['A_KEY=$OTHER agent --sort-key=name', 'A_KEY=$OTHER agent --sort-key=name'],
])('masks %j', ([line, masked]) => {
  expect(maskSecrets(line)).toBe(masked);
});
