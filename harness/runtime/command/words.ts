import { parse } from 'shell-quote';
import { messageOf, UsageError } from '../../base/errors.ts';
import { isSecretName } from '../../evidence/secret-names.ts';
import { type CommandContext, refuse } from './context.ts';

const NO_SHELL = 'No shell runs the command. Quote it if it is plain text, or put the line in a script and name that.';

/** An escape, a quoted stretch, a comment, or a character that shell-quote reads differently from a shell. */
const PIECE = /\\\r?\n|\\[\s\S]|'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\$\(|['"`“”‘’]|(?<=^|(?<!\\)\s)(#.*)|#/g;

/** Splits a command line as a shell would, and expands `$NAME`. Wildcards stay as they are. */
export function splitWords(line: string, context: CommandContext): string[] {
  const lookUp = (name: string): string => {
    if (name === '') return '$';
    if (!/^\w+$/.test(name)) refuse(context, `it uses the shell expansion "${name}". ${NO_SHELL}`);
    const value = context.env[name];
    return typeof value === 'string'
      ? value
      : refuse(context, `it uses $${name}, which is not set. Export it, or put it in single quotes.`);
  };
  try {
    return parse(prepare(line, context), lookUp).flatMap((entry) => {
      if (typeof entry === 'string') return entry;
      if ('comment' in entry) return [];
      return entry.op === 'glob'
        ? entry.pattern
        : refuse(context, `it uses the shell operator "${entry.op}". ${NO_SHELL}`);
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return refuse(context, `it cannot be split into words (${messageOf(error)}). Quote it as in a shell.`);
  }
}

/** shell-quote drops an unclosed quote, takes a substitution for text, and starts a comment in the middle of a word. */
function prepare(line: string, context: CommandContext): string {
  return line.replace(PIECE, (piece, comment?: string) => {
    if (comment) return '';
    if (/^[“”‘’]$/.test(piece)) refuse(context, `it has the curly quote ${piece}. Use straight quotes.`);
    if (piece === '"' || piece === "'") refuse(context, `a ${piece} is never closed. Close it, or write \\${piece}.`);
    if (!/^['\\]/.test(piece) && /`|\$\(/.test(piece.replace(/\\[\s\S]/g, ''))) {
      refuse(context, `it uses a command substitution. ${NO_SHELL}`);
    }
    if (piece === '#') return '\\#';
    return /^\\\r?\n$/.test(piece) ? '' : piece;
  });
}

/** Replaces the value in `MY_TOKEN=...` with `$MY_TOKEN`, so that a command line can be shown and still be run. A switch stays. */
export function maskSecrets(line: string): string {
  const names = line.match(/(?<![\w-])\w+(?==)/g)?.filter(isSecretName) ?? [];
  if (names.length === 0) return line;
  const name = `(?<![\\w-])(${names.join('|')})=(?!(?:0|1|true|false)(?:\\s|$))`;
  const quotedWhole = new RegExp(`'${name}(?:[^']|'\\\\'')+'`, 'g');
  const plain = new RegExp(`${name}(?!"?\\$)(?:'[^']*'|"(?:\\\\.|[^"\\\\])*"|\\\\.|[^\\s'"])+`, 'g');
  return line.replace(quotedWhole, '$1=$$$1').replace(plain, '$1=$$$1');
}
