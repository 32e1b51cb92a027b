import type { z } from 'zod';
import type { ground } from './record-schema.ts';

/** Why a check may demand what it does: a section of a specification or guide, or the harm that it prevents. */
export type Ground = z.infer<typeof ground>;
