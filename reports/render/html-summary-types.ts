// What the page is handed. It is apart from html-summary.ts, whose imports need Node and so cannot be checked with the page.

import type { Cause } from '../schema.ts';

export interface Headline {
  state: 'no-verdict' | 'blocked' | 'not-ready' | 'self-test' | 'ready-in-part' | 'ready';
  label: string;
  detail: string;
}

/** One cause, with each target that has it. */
export interface CauseLine extends Pick<Cause, 'id' | 'summary' | 'side' | 'status' | 'blocking' | 'advice'> {
  statusLabel: string;
  /** The target whose summary this is, if another's differs. */
  quotes?: string;
  seen: { target: string; checks: { layer: string; id: string }[]; unverified: number; intermittent?: boolean }[];
}

export interface TargetSummary {
  headline: Headline;
  causes: CauseLine[];
  /** What blocks and is no cause. */
  problems: string[];
  comparison?: string;
}

export interface Summary {
  title: string;
  headline: Headline;
  causes: CauseLine[];
  problems: { message: string; targets: string[] }[];
  /** In the order of the report's. */
  targets: TargetSummary[];
}
