// What a live run borrowed from the user, so that a result can speak of the user's own things.
import type { Cause } from './classify.ts';

export interface LentFile {
  /** Safe to share, such as `~/.codex/config.toml` or `$CODEX_HOME/config.toml`. */
  name: string;
  path: string;
  /** Where the CLI saw it. */
  copy: string;
  isSettings: boolean;
  /** Set if the CLI takes only strict JSON here, and this is not. */
  invalid?: { line: number | undefined; holdsCredential: boolean } | undefined;
}

/** The variables are names, never values. */
export interface Lent {
  files: LentFile[];
  /** Files that the user does not have. A CLI names one when it tells the user to make it. */
  absent: Pick<LentFile, 'path' | 'copy'>[];
  credentials: string[];
  endpoints: string[];
  models: string[];
  proxies: string[];
  authorities: string[];
}

/** The parser's message is not kept, because it quotes the file. */
export function jsonProblem(text: string, isLogin: boolean): LentFile['invalid'] {
  const json = text.replace(/^\uFEFF/, '');
  try {
    if (json.trim()) JSON.parse(json);
    return undefined;
  } catch (error) {
    const position = /at position (\d+)/.exec(String(error))?.[1];
    return {
      line: position === undefined ? undefined : json.slice(0, Number(position)).split('\n').length,
      holdsCredential: isLogin || /api_?key|_token\b|_USE_[A-Z]/i.test(json),
    };
  }
}

/** Puts the user's own files in place of the copies, which are gone by the time anyone reads the text. */
export function withOwnPaths(text: string, { files, absent }: Lent): string {
  return [...files, ...absent]
    .sort((one, other) => other.copy.length - one.copy.length)
    .reduce((result, { copy, path }) => result.replaceAll(copy, () => path), text);
}

/** A CLI that skips an invalid file then says only that it has no credential. */
export function rootCause(cause: Cause, { files }: Lent): Cause {
  const isLost = cause.kind === 'no-credential' && files.some(({ invalid }) => invalid?.holdsCredential);
  return isLost ? { ...cause, code: 'CONFIGURATION_FAILED', kind: 'invalid-file' } : cause;
}
