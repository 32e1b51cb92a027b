import { messageOf } from '../../../base/errors.ts';
import { at } from '../../../base/json.ts';
import { readText } from '../../../base/read-text.ts';

export const KEY_VARIABLE = 'CANOPYKIT_API_KEY';

/** Why there is no key to send. It fails the probe, so that there is still a pack. */
export interface KeyProblem {
  errorClass: string;
  detail: string;
}

/** In CanopyKit's order: the flag, the file, then the others. */
export function findKey(flag: string | undefined, file: string | undefined, ...others: unknown[]): string | KeyProblem {
  if (flag?.trim()) return checked(flag, '--api-key');
  if (file === undefined) {
    const given = others.find((other): other is string => typeof other === 'string' && other.trim() !== '');
    const fix = `Give --api-key-file, api_key in the config file, or ${KEY_VARIABLE}.`;
    return given ? checked(given, 'The key') : { errorClass: 'api_key_missing', detail: `There is no API key. ${fix}` };
  }
  try {
    return checked(readText(file), file);
  } catch (error) {
    // The path is left out, because it may be the key itself, given to the wrong flag.
    const detail = `The key file cannot be read (${at(error, 'code') ?? messageOf(error)}). Check its path.`;
    return { errorClass: 'api_key_unreadable', detail };
  }
}

function checked(text: string, source: string): string | KeyProblem {
  const key = text.trim().replace(/^(["'])(.*)\1$/, '$2');
  if (key === '') return { errorClass: 'api_key_missing', detail: `${source} is empty. Put the agent's key in it.` };
  if (/^[!-~]+$/.test(key)) return key;
  const detail = `${source} has spaces, several lines or characters outside ASCII. It must be the key alone.`;
  return { errorClass: 'api_key_invalid', detail };
}
