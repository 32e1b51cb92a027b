// CanopyKit's config file and key file, as people save them.

import * as z from 'zod/mini';
import { messageOf, UsageError } from '../../../base/errors.ts';
import { isObject } from '../../../base/json.ts';
import { readText } from '../../../base/read-text.ts';
import { validate } from '../../../base/validate.ts';

const list = z.nullish(z.union([z.array(z.string()), z.string()], 'Give an array of strings.'));

/** Unknown keys are ignored, as the kit does, because its daemon shares the file. */
const kitConfig = z.object({
  base_url: z.nullish(z.string()),
  api_key: z.nullish(z.string()),
  watched_channel_ids: list,
  agent_handles: list,
  agent_user_ids: list,
  require_direct_address: z.nullish(z.boolean()),
  backlog_ceiling: z.nullish(z.number('Give a number.').check(z.gte(1, 'It must be 1 or more.'))),
});

export type KitConfig = z.output<typeof kitConfig>;

export function readKitConfig(path: string): KitConfig {
  let text: string;
  try {
    text = readText(path);
  } catch (error) {
    throw new UsageError(`Cannot read the config file: ${messageOf(error)}. Check its path.`);
  }
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    // The parser's own message can quote the text around the mistake, which may be the key.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new UsageError(`${path} is not valid JSON${where}. Use double quotes, and no comments or trailing commas.`);
  }
  if (!isObject(json)) throw new UsageError(`${path} must hold one JSON object, with keys such as "base_url".`);
  if (typeof (json.api_key ?? '') !== 'string') throw new UsageError(`${path}: api_key must be a string.`);
  return validate(kitConfig, json, path);
}
