// Finds the values that stand under a secret's name: in settings, in a command and in free text.
import { isSecretName, secrecyOf } from './secret-names.ts';

/** `NAME=`, `name:` and `"name":`, also inside a JSON string. */
const NAME = /(?<![\w-])([\w-]+)[\\"']{0,4}[ \t]{0,8}[:=][ \t]{0,8}/g;
const VALUE = /\\{0,3}"([^"\n]{1,4096}?)\\{0,3}"|'([^'\n]{1,4096})'|([^\s"',;&{[]{1,4096})/y;
const LONG_VALUE = /[\\"']{0,4}([\w.~+/=-]{16,4096})/y;

const PATH = /^(?:\.{0,2}|~)\//;
/** One key in 64 that is written in base64 starts with a slash. */
const BASE64 = /^(?=.*\d)(?=.*[A-Z])[A-Za-z\d+/]{20,}=*$/;
const SCRIPT_WORD = /(?:"[^"]*"|'[^']*'|[^\s"';&|])+/g;

/** The values, at any depth, whose keys say that they are secret. */
export function secretsIn(settings: object): string[] {
  return Object.entries(settings).flatMap(([key, value]) =>
    [value].flat().flatMap((each: unknown) => {
      if (typeof each === 'string') return isSecretName(key) ? [each] : [];
      return typeof each === 'object' && each ? secretsIn(each) : [];
    }),
  );
}

/** The values that a text itself calls secret. After "token:" or "key:", a short word is prose. */
export function secretsInText(text: string): string[] {
  return [...text.matchAll(NAME)].flatMap(({ 0: whole, 1: name = '', index }) => {
    if (!isSecretName(name)) return [];
    const value = secrecyOf(name) === 'possible' || /^token$/i.test(name) ? LONG_VALUE : VALUE;
    value.lastIndex = index + whole.length;
    return value.exec(text)?.slice(1).find(Boolean) ?? [];
  });
}

/**
 * The value of `--api-key VALUE`, `--token=VALUE` and `A_TOKEN=VALUE`, unless it is a path or the next option. Also
 * those inside an argument, such as JSON or the script of `sh -c`.
 */
export function secretArguments(command: readonly string[] = []): string[] {
  const values = command.flatMap((word, index) => {
    if (/^-[a-z]*c$/.test(command[index - 1] ?? '') && /\s/.test(word)) return secretsInScript(word);
    const [, name = '', inline] = /^([\w.-]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (!isSecretName(name)) return secretsInText(word);
    // The quotes of `-c api_key="VALUE"` belong to TOML.
    if (inline !== undefined) return inline.replace(/^"(.*)"$/s, '$1');
    return name.startsWith('-') ? (command[index + 1] ?? []) : [];
  });
  return [...new Set(values)].filter((value) => value && !value.startsWith('--') && !isPath(value));
}

function secretsInScript(script: string): string[] {
  const words = (script.match(SCRIPT_WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  return [...secretArguments(words), ...secretsInText(script)].filter((value) => !/^\$[{(A-Z_]/.test(value));
}

function isPath(value: string): boolean {
  return PATH.test(value) && !BASE64.test(value);
}
