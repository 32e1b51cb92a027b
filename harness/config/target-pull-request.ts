import type { Target } from './target.ts';

/** The pull request that a target is tested for, as it was when the run began. A self-test has none. */
export interface TargetPullRequest {
  /** Such as `owner/name#12`. */
  name: string;
  /** Absent when GitHub could not be asked. */
  head?: string;
  /** How the target's image stands to the head. */
  provenance: Provenance;
}

const STATES = {
  current: 'current',
  'docs-only': 'only documentation changed since',
  stale: 'STALE',
  'other-variant': 'ANOTHER VARIANT',
  unknown: 'not verified',
};

/** The report's lines about it. */
export function pullRequestFacts(target: Target | undefined): Record<string, string> {
  if (!target?.pullRequest) return {};
  const { name, head = 'Not resolved', provenance } = target.pullRequest;
  const built = provenance.commit ? `${provenance.commit} (${STATES[provenance.state]})` : 'Not verified';
  return { PR: name, 'PR head': head, 'Built from': built };
}

export interface Freshness {
  state: 'current' | 'docs-only' | 'stale' | 'unknown';
  /** One sentence for the user. */
  message: string;
}

/** Which commit an image was built from, and how that stands to a pull request's head. */
export interface Provenance extends Omit<Freshness, 'state'> {
  /** `other-variant`: the tag is shared, and holds the build of a variant that was not asked for. */
  state: Freshness['state'] | 'other-variant';
  commit?: string;
  /** What says so. */
  source?: string;
  /** What to do, if that is not simply to build it again. */
  advice?: string;
}
