// The one rule for whether a name is a secret's: of a variable, an option or a key in a file.

/**
 * - `certain`: it ends in a word that means a secret, as `GH_PAT` and `apiKey` do.
 * - `likely`: it ends in a word that usually does, as `MODEL_KEY` and `DB_PASS` do.
 * - `possible`: it has such a word, and nothing shows it to be a setting, as with `TOKEN_GITHUB`.
 * - `location`: it says where a secret is kept, as `API_KEY_FILE` does.
 * - `setting`: any other, such as `MAX_TOKENS`, `TOKEN_SOURCE` and `KEYBOARD`.
 */
export type Secrecy = 'certain' | 'likely' | 'possible' | 'location' | 'setting';

/** These count wherever they stand, also run together with other words. */
const STEM = /((?:passw(?:or)?d|passw|passphrase|secret|credential|token|key)(?:s$)?)/;
/** These are too short for that, and count only at the end of a word. */
const SHORT_STEM = /(pass$|pwd$|(?<=^(?:gh|github|gitlab|ado|azure))pat$)/;
/** Ordinary words that hold one of the above. */
const ORDINARY =
  /^(?:key(?:board|bind|chain|cloak|map|ring|space|stroke|vault|word)|tokeni[sz]|secretar|passwordless|(?:don|hoc|hot|joc|mon|tur|turn|whis)key|(?:ask|by|com|sur)pass|oldpwd)/;

const SECRET_WORD = new RegExp(`^(?:${STEM.source}|pat)$`);
const SECRET_LAST_WORD = /^(?:pass|pwd|psk|jwt|bearer|cookie|creds)$/;
const CERTAIN =
  /(?:^| )(?:passw(?:or)?d|passphrase|secret|credentials?|token)$| pat$|(?:api|access|secret|private|auth) key$/;

const LOCATION = /^(?:file|filename|path|dir|directory|folder|env|var|variable)$/;
const PROPERTY =
  /^(?:source|provider|backend|storage|type|kind|mode|method|format|encoding|algorithm|name|prefix|scopes?|audience|issuer|policy|strategy|limits?|budget|count|usage|used|size|length|bits|window|threshold|ttl|timeout|interval|lifetime|expiry|expiration|enabled|disabled|required|stdin)$/;
const UNIT = /^(?:ms|secs?|seconds|minutes|hours|days|bytes)$/;
const COUNT_OF_TOKENS =
  /\b(?:max|maximum|min|num|total|budget|input|output|prompt|completion|context|thinking|reasoning|reserved?|cached?) (?:\w+ )*tokens\b/;
/** Whole names. `env_key` holds the name of a variable. */
const SETTING = /^(?:pwd|env key|no \w+)$|\b(?:token (?:url|uri|endpoint)|credentials? store|(?:public|sort) key)$/;

export function secrecyOf(name: string): Secrecy {
  const words = wordsOf(name);
  const phrase = words.join(' ');
  const last = words.length - 1;
  const at = words.findLastIndex(
    (word, index) => SECRET_WORD.test(word) || (index === last && SECRET_LAST_WORD.test(word)),
  );
  if (at < 0 || SETTING.test(phrase) || (words[at] === 'tokens' && COUNT_OF_TOKENS.test(phrase))) return 'setting';
  if (at === last) {
    if (CERTAIN.test(phrase)) return 'certain';
    return at > 0 && !/[^s]s$/.test(phrase) ? 'likely' : 'possible';
  }
  // What the name ends in is what the value is, except in KEY_FOR_BACKEND.
  const head = words[at + 1] === 'for' ? '' : (words.findLast((word) => !UNIT.test(word)) ?? '');
  if (LOCATION.test(head)) return 'location';
  return PROPERTY.test(head) ? 'setting' : 'possible';
}

/** Whether its value must be masked. In doubt, it must. */
export function isSecretName(name: string): boolean {
  const secrecy = secrecyOf(name);
  return secrecy !== 'setting' && secrecy !== 'location';
}

/** In lower case, and with no digits. */
function wordsOf(name: string): string[] {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .replace(/pass[^a-z](?=word|wd|phrase)/g, 'pass')
    .split(/[^a-z]+/)
    .flatMap((word) => {
      const [ordinary = ''] = ORDINARY.exec(word) ?? [];
      const parts = word.slice(ordinary.length).split(STEM);
      return [ordinary, ...parts.flatMap((part) => part.split(SHORT_STEM))];
    })
    .filter(Boolean);
}
