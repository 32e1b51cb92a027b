// What a worker hands to the reporter. It is JSON, and already redacted.

import type {} from 'vitest';

export type Result = 'pass' | 'fail' | 'warn' | 'not-verified' | 'not-applicable';

export interface Evidence {
  /** What this shows: a transcript channel such as `agent 1 stdout`, or words such as `workspace`. */
  label: string;
  /** A bounded excerpt. Untrusted text. */
  text: string;
  /** The transcript that holds it, relative to the output folder, and its line there (from 1). */
  transcript?: string;
  line?: number;
}

export interface CheckRecord {
  id: string;
  layer: string;
  result: Result;
  /** What was seen, or why nothing was. */
  reason: string;
  evidence: Evidence[];
  /** On fail and warn: each breach on its own. A known failure has to match every one. */
  findings?: string[];
  /** On fail, warn and not-verified: what to try next, or what would make the check run. */
  advice?: string;
  /** On not-verified: the check whose failure kept this one from running. */
  blockedBy?: string;
  /** On not-applicable: the agent lacks the feature. That is a regression if a baseline passed the check. */
  notOffered?: boolean;
  /** On not-verified: what the target lacked, and whether it declared so in `cannotCover`. */
  gap?: { kind: 'model' | 'login'; declared: boolean };
  /** On not-verified: the gap kept the target from completing any turn in this layer. */
  noTurn?: boolean;
  /** On not-verified: it was lost to trouble in the engine, the harness or the image. */
  trouble?: boolean;
  /** On fail: the known failures that cover it. On pass and warn: the user's own that no longer occur. */
  known?: KnownRecord[];
  /** Set when it was repeated: how many of its runs, the first included, had each result. */
  runs?: { failed: number; passed: number };
  /** On fail: it passed in another of its runs. */
  intermittent?: boolean;
}

export interface KnownRecord {
  source: 'adapter' | 'config';
  reason: string;
  version?: string;
  /** Its ranges, in words. */
  versions?: string;
  /** It applies only because a version that it names could not be read. */
  versionUnread?: boolean;
}

/** More than fits in a check, such as a matrix or a conversation. Every string is untrusted text. */
export type Section =
  | { kind: 'table'; view?: 'matrix'; title: string; columns: string[]; rows: string[][] }
  /**
   * A `chat` has one `who: text` a line, with a message's further lines indented by four spaces. `label` is that of
   * the evidence that quotes this section.
   */
  | { kind: 'text'; view?: 'chat' | 'screen'; label?: string; title: string; text: string };

/** By label, what is compared with a baseline: a value, a set of values, or milliseconds. */
export type Traits = Record<string, string | string[] | number>;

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
export type Gap = 'model' | 'login';
