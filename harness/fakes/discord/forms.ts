// Discord's limits on what a bot may send. One wrong field refuses the whole request.

import type { APIEmbed, APIMessage } from 'discord-api-types/v10';
import { z } from 'zod';
import { Refusal } from './refusals.ts';

const MAX_CONTENT = 2000;
export const MAX_FILE_BYTES = 10 * 1024 * 1024;

/** Discord counts code points, where `length` would count an emoji twice. */
function text(min: number, max: number): z.ZodType<string> {
  const message = min > 0 ? `Must be between ${min} and ${max} in length.` : `Must be ${max} or fewer in length.`;
  return z.string().refine(
    (value) => {
      const { length } = [...value];
      return length >= min && length <= max;
    },
    { message, params: { code: min > 0 ? 'BASE_TYPE_BAD_LENGTH' : 'BASE_TYPE_MAX_LENGTH' } },
  );
}

function list<T>(item: z.ZodType<T>, min: number, max: number): z.ZodType<T[]> {
  return z.array(item).refine((items) => items.length >= min && items.length <= max, {
    message: `Must be between ${min} and ${max} in length.`,
    params: { code: 'BASE_TYPE_BAD_LENGTH' },
  });
}

function distinct(values: readonly unknown[]): boolean {
  return new Set(values).size === values.length;
}

const button = z.looseObject({
  type: z.literal(2),
  style: z.number().int().min(1).max(6),
  label: text(0, 80).nullish(),
  custom_id: text(1, 100).nullish(),
});

const select = z.looseObject({
  type: z.literal(3),
  custom_id: text(1, 100),
  placeholder: text(0, 150).nullish(),
  options: list(
    z.looseObject({ label: text(1, 100), value: text(1, 100), description: text(0, 100).nullish() }),
    1,
    25,
  ).refine((options) => distinct(options.map((option) => option.value)), {
    message: 'The specified option value is already used',
    params: { code: 'SELECT_COMPONENT_OPTION_VALUE_DUPLICATED' },
  }),
});

/** Menus of users, roles and channels, which Discord fills in itself. */
const filledSelect = z.looseObject({ type: z.literal([5, 6, 7, 8]), custom_id: text(1, 100) });

const row = z.looseObject({
  type: z.literal(1),
  components: list(z.discriminatedUnion('type', [button, select, filledSelect]), 1, 5).refine(
    (items) => items.length <= 1 || items.every((item) => item.type === 2),
    {
      message: 'The specified component exceeds the maximum width',
      params: { code: 'COMPONENT_LAYOUT_WIDTH_EXCEEDED' },
    },
  ),
});

const embed = z.looseObject({
  title: text(0, 256).nullish(),
  description: text(0, 4096).nullish(),
  fields: list(z.looseObject({ name: text(0, 256), value: text(0, 1024) }), 0, 25).nullish(),
});

const ids = list(z.coerce.string(), 0, 100).nullish();

const allowedMentions = z
  .looseObject({
    parse: z.array(z.enum(['users', 'roles', 'everyone'])).nullish(),
    users: ids,
    roles: ids,
    replied_user: z.boolean().nullish(),
  })
  .refine((allowed) => !allowed.parse?.some((kind) => kind !== 'everyone' && allowed[kind]?.length), {
    message: 'parse and a list of ids are mutually exclusive.',
    params: { code: 'MESSAGE_ALLOWED_MENTIONS_PARSE_EXCLUSIVE' },
  });

const message = z.looseObject({
  content: text(0, MAX_CONTENT).nullish(),
  embeds: list(embed, 0, 10).nullish(),
  components: list(row, 0, 5)
    .refine((rows) => distinct(rows.flatMap((one) => one.components.flatMap((item) => item.custom_id ?? []))), {
      message: 'Component custom id cannot be duplicated',
      params: { code: 'COMPONENT_CUSTOM_ID_DUPLICATED' },
    })
    .nullish(),
  flags: z.number().int().nullish(),
  message_reference: z
    .looseObject({ message_id: z.coerce.string(), fail_if_not_exists: z.boolean().nullish() })
    .nullish(),
  allowed_mentions: allowedMentions.nullish(),
});

const command = z.looseObject({
  type: z.literal([1, 2, 3]).nullish(),
  name: text(1, 32),
  description: text(0, 100).nullish(),
  options: list(z.looseObject({ name: text(1, 32), description: text(1, 100), type: z.number() }), 0, 25).nullish(),
});

const slashCommand = command
  .refine(({ type, name }) => (type ?? 1) !== 1 || /^[-_'\p{Ll}\p{Lo}\p{Lm}\p{M}\p{N}]+$/u.test(name), {
    path: ['name'],
    message: 'Command name is invalid',
    params: { code: 'APPLICATION_COMMAND_INVALID_NAME' },
  })
  .refine(({ type, description }) => (type ?? 1) !== 1 || Boolean(description), {
    path: ['description'],
    message: 'This field is required',
    params: { code: 'BASE_TYPE_REQUIRED' },
  });

const archiveMinutes = z.literal([60, 1440, 4320, 10080]);

export const FORMS = {
  message,
  command: slashCommand,
  commands: list(slashCommand, 0, 130).refine((all) => distinct(all.map(({ type, name }) => `${type ?? 1} ${name}`)), {
    message: 'Application command names must be unique',
    params: { code: 'APPLICATION_COMMANDS_DUPLICATE_NAME' },
  }),
  callback: z.looseObject({ type: z.literal([4, 5, 6, 7]), data: message.nullish() }),
  newThread: z.looseObject({ name: text(1, 100), auto_archive_duration: archiveMinutes.nullish() }),
  editChannel: z.looseObject({
    name: text(1, 100).nullish(),
    archived: z.boolean().nullish(),
    locked: z.boolean().nullish(),
  }),
  directChannel: z.looseObject({ recipient_id: z.coerce.string() }),
  history: z.looseObject({
    limit: z.coerce.number().int().min(1).max(100).default(50),
    before: z.string().regex(/^\d+$/).optional(),
    after: z.string().regex(/^\d+$/).optional(),
  }),
};

export type MessageForm = z.infer<typeof message>;
export type AllowedMentions = z.infer<typeof allowedMentions>;
export type CommandForm = z.infer<typeof command>;

export interface Upload {
  name: string;
  content: string | Uint8Array;
  /** The default follows the name's ending. */
  type?: string;
}

/** What a message holds. In an edit, what is left out stays as it was. */
export interface Draft {
  content?: string;
  embeds?: APIEmbed[];
  components?: APIMessage['components'];
  flags?: number;
  replyTo?: MessageForm['message_reference'];
  /** The default allows every mention. */
  allowedMentions?: AllowedMentions;
  files?: readonly Upload[];
  /** What a voice note's attachment has besides. */
  voice?: { duration_secs: number; waveform: string };
}

export function validate<T>(form: z.ZodType<T>, value: unknown): T {
  const parsed = form.safeParse(value);
  if (parsed.success) return parsed.data;
  const fields = parsed.error.issues.map((issue) => ({
    path: issue.path.join('.'),
    code: issue.code === 'custom' ? String(issue.params?.code) : 'BASE_TYPE_INVALID',
    message: issue.message,
  }));
  throw new Refusal('invalidForm', fields);
}

/** Reads a JSON body, or a multipart one with its `payload_json` and files. */
export async function readForm<T>(request: Request, form: z.ZodType<T>): Promise<{ body: T; files: Upload[] }> {
  if (!request.headers.get('content-type')?.startsWith('multipart/form-data')) {
    return { body: validate(form, parseJson(await request.text())), files: [] };
  }
  const parts = await request.formData().catch(() => {
    throw new Refusal('invalidForm');
  });
  const files: Upload[] = [];
  const fields: Record<string, string> = {};
  for (const [name, part] of parts) {
    if (typeof part === 'string') fields[name] = part;
    else if (part.size > MAX_FILE_BYTES) throw new Refusal('tooLarge');
    else files.push({ name: part.name, type: part.type, content: new Uint8Array(await part.arrayBuffer()) });
  }
  return { body: validate(form, fields.payload_json ? parseJson(fields.payload_json) : fields), files };
}

export function draftOf(form: MessageForm, files: readonly Upload[]): Draft {
  return {
    content: form.content === null ? '' : form.content,
    embeds: (form.embeds ?? undefined) as Draft['embeds'],
    components: (form.components ?? undefined) as Draft['components'],
    flags: form.flags ?? undefined,
    replyTo: form.message_reference,
    allowedMentions: form.allowed_mentions ?? undefined,
    files,
  };
}

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new Refusal('invalidJson');
  }
}
