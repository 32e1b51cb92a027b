import { HarnessError, UsageError } from '../base/errors.ts';
import { type Checkout, currentBranch } from './checkout.ts';
import { type GitHub, HOW_TO_LOG_IN, isStatus } from './client.ts';

const MAX_FILES = 3000;

export interface PullRequest {
  /** `owner/name`. */
  repository: string;
  number: number;
  url: string;
  /** The full SHA of its newest commit. */
  head: string;
  createdAt: string;
  isDraft: boolean;
  /** False too while GitHub has not said. */
  hasConflicts: boolean;
}

interface ApiPull {
  number: number;
  html_url: string;
  created_at: string;
  draft?: boolean;
  /** Null until it is computed, and absent from a list. */
  mergeable?: boolean | null;
  head: { sha: string; ref: string };
}

/** The pull request that the user named at `source`. With no name, or the word `current`, the current branch's. */
export async function choosePullRequest(
  github: GitHub,
  repository: string,
  { text = '', source }: { text?: string; source: string },
  checkout: Checkout,
): Promise<PullRequest> {
  if (!isCurrent(text)) return getPullRequest(github, repository, parsePullNumber(text, repository, source));
  const pull = await findCurrentPullRequest(github, repository, checkout);
  if (pull) return pull;
  throw new UsageError(
    `No branch with an open pull request in ${repository} is checked out here. Set CANARY_PR to the number.`,
  );
}

export function isCurrent(text: string): boolean {
  return /^(current)?$/i.test(text.trim());
}

/** Takes `1353`, `#1353` and the pull request's URL. `source` is where the user wrote it. */
export function parsePullNumber(text: string, repository: string, source: string): number {
  const url = /^https?:\/\/[^/]+\/([^/]+\/[^/]+)\/pull\/(\d+)(?:[/?#].*)?$/i.exec(text.trim());
  if (url?.[1] && url[1].toLowerCase() !== repository.toLowerCase()) {
    throw new UsageError(
      `${source} names a pull request of ${url[1]}, but the configured repository is ${repository}.`,
    );
  }
  const number = Number(url?.[2] ?? /^#?(\d+)$/.exec(text.trim())?.[1]);
  if (Number.isSafeInteger(number) && number > 0) return number;
  throw new UsageError(
    `${source} must be a pull request's number or URL, such as 1353. It is ${JSON.stringify(text)}.`,
  );
}

export async function getPullRequest(github: GitHub, repository: string, number: number): Promise<PullRequest> {
  try {
    return fromApi(repository, await github.get(`/repos/${repository}/pulls/${number}`));
  } catch (error) {
    if (!isStatus(error, 404)) throw error;
    const access = github.hasToken
      ? 'If it is private, the token needs access to it.'
      : `If it is private: ${HOW_TO_LOG_IN}`;
    throw new UsageError(
      `GitHub has no pull request ${number} in ${repository}. Check the number and the repository. ${access}`,
    );
  }
}

/** The open pull requests from `owner:branch`. */
export async function pullRequestsFrom(github: GitHub, repository: string, head: string): Promise<PullRequest[]> {
  const open = await github.list<ApiPull>(`/repos/${repository}/pulls`, { state: 'open', head });
  return open.map((pull) => fromApi(repository, pull));
}

/** Every path that the pull request adds, changes, removes or renames. */
export async function listChangedFiles(github: GitHub, { repository, number }: PullRequest): Promise<string[]> {
  const files = await github.list<{ filename: string; previous_filename?: string }>(
    `/repos/${repository}/pulls/${number}/files`,
  );
  if (files.length >= MAX_FILES) throw new HarnessError(`GitHub lists only the first ${MAX_FILES} changed files.`);
  return files.flatMap(({ filename, previous_filename: previous }) => (previous ? [filename, previous] : filename));
}

/** The open pull request of the branch that is checked out in `cwd`, or of the GitHub Actions run that this is. */
async function findCurrentPullRequest(
  github: GitHub,
  repository: string,
  checkout: Checkout,
): Promise<PullRequest | undefined> {
  const numberIn = (ref: string | undefined, of: string | undefined): number | undefined =>
    (of?.toLowerCase() === repository.toLowerCase() && Number(/^refs\/pull\/(\d+)\//.exec(ref ?? '')?.[1])) ||
    undefined;
  const ofRun = numberIn(checkout.env.GITHUB_REF, checkout.env.GITHUB_REPOSITORY);
  if (ofRun) return getPullRequest(github, repository, ofRun);
  const branch = await currentBranch(checkout);
  if (!branch) return undefined;
  // `gh pr checkout` leaves this for a fork that the user cannot push to.
  const tracked = numberIn(branch.upstream.ref, branch.upstream.repository);
  if (tracked) return getPullRequest(github, repository, tracked);

  for (const head of branch.heads) {
    const open = await github.list<ApiPull>(`/repos/${repository}/pulls`, { state: 'open', head });
    // A branch may track one of another name that it was only started from.
    const pulls = open.filter((pull) => pull.head.ref === branch.name || pull.head.sha === branch.commit);
    if (pulls.length > 1) {
      const numbers = pulls.map((pull) => pull.number).join(', ');
      throw new UsageError(
        `The branch ${branch.name} has several open pull requests (${numbers}). Name one in CANARY_PR.`,
      );
    }
    if (pulls[0]) return fromApi(repository, pulls[0]);
  }
  return undefined;
}

function fromApi(repository: string, pull: ApiPull): PullRequest {
  return {
    repository,
    number: pull.number,
    url: pull.html_url,
    head: pull.head.sha,
    createdAt: pull.created_at,
    isDraft: pull.draft === true,
    hasConflicts: pull.mergeable === false,
  };
}
