// What a worker hands to the reporter. It is JSON, and already redacted.

import type {} from 'vitest';

import type { z } from 'zod';
import type { Versions } from '../base/versions.ts';
import type * as schema from './record-schema.ts';

/** How many findings a check's record holds. One more line then counts the rest. */
export const MAX_FINDINGS = 20;

export type Result = z.infer<typeof schema.result>;
/** A bounded excerpt of untrusted `text`. Its `label` is a transcript's channel, or words such as `workspace`. */
export type Evidence = z.infer<typeof schema.evidence>;
export type CheckRecord = z.infer<typeof schema.checkRecord>;
/** Whose a bug is. The `runtime` is what the target runs on: the machine, the container engine and its options. */
export type Side = z.infer<typeof schema.side>;
export type CauseKeyRecord = NonNullable<CheckRecord['causeKeys']>[number];
export type KnownRecord = NonNullable<CheckRecord['known']>[number];
/** More than fits in a check, such as a matrix or a conversation. Every string is untrusted text. */
export type Section = z.infer<typeof schema.section>;
/** By label, what is compared with a baseline: a value, a set of values, or milliseconds. */
export type Traits = z.infer<typeof schema.traits>;

/** What one layer's evidence stood on, for one target. */
export interface LayerRecord {
  /** Such as "scripted model". */
  basis: string[];
  /** Why even a pass of this layer does not make the target ready. It completes "<row> is interim: ". */
  interim?: string;
  /** Settings that the adapter changed to make the target testable. */
  changes: string[];
  /** Lines for "Test target", by label: `Agent`, `Platform and runtime`, ... */
  facts: Record<string, string>;
  /** The image of a container that the layer attached to, which the run's plan knows nothing of. */
  attachedImageId?: string;
  /** The versions that the target stated by the way. */
  versions?: Versions;
  /** Host names that the target tried to reach and was refused. */
  refusedHosts: string[];
  sections: Section[];
  traits?: Traits;
  /** Relative to the output folder. */
  transcripts: string[];
}

/** Set on a test when it is collected, with `record` added once it has run. */
export interface CheckMeta {
  target: string;
  layer: string;
  id: string;
  record?: CheckRecord;
}

/** Set on the suite that holds one target's checks, with `record` added once they have run and cleanup is done. */
export interface LayerMeta {
  target: string;
  layer: string;
  record?: LayerRecord;
}

/** Set on a layer's file: the checks that were repeated on one target. These records replace those of their tests. */
export interface RepeatMeta {
  target: string;
  layer: string;
  records: CheckRecord[];
  transcripts: string[];
}

declare module 'vitest' {
  interface TaskMeta {
    canaryCheck?: CheckMeta;
    canaryLayer?: LayerMeta;
    /** On the file of a user's own suite, whose tests are not grouped by target. */
    canaryLayers?: LayerMeta[];
    canaryRepeats?: RepeatMeta[];
  }
}

/** What a target may declare that it cannot cover. Such checks stay Not verified, and do not block. */
export type Gap = NonNullable<CheckRecord['gap']>['kind'];
