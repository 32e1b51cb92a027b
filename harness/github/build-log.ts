// A preview workflow checks out a branch, and its run names neither the pull request nor the commit that it built.
// Its logs do: actions/checkout prints the commit, and buildx prints the digest that it pushed to each tag.

import { type GitHub, isStatus } from './client.ts';
import type { PullRequest } from './pull-request.ts';
import { type Job, jobsOf, runsOf, type WorkflowRun } from './runs.ts';

export const MAX_RUNS_SEARCHED = 30;

// Anchored to the line's start, so that what a build step prints (behind buildx's `#7 1.23`) is not taken for it.
const CHECKOUT = /^\S+Z \[command\].*git(?:\.exe)?"? log -1 --format='?%H'?\r?\n\S+Z '?([0-9a-f]{40})'?\r?$/gm;
const PUSHES = [
  /^\S+Z #\d+ [\d.]+ pushing (?<digest>sha256:[0-9a-f]{64}) to (?<image>\S+)/gm,
  /^\S+Z #\d+ pushing manifest for (?<image>[^\s@]+)@(?<digest>sha256:[0-9a-f]{64})/gm,
];
// The runner lists a step's variables before it runs the step.
const STEP_ENV = /^\S+Z env:\r?\n(?:\S+Z {3}.*\r?\n)+/gm;
const VARIABLE = /^\S+Z {3}(\w+): (.*)/gm;

export interface BuildLog {
  /** Each commit that was checked out, once. */
  commits: string[];
  pushes: { image: string; digest: string }[];
  /** What the steps had in their `env`. */
  variables: { name: string; value: string }[];
}

export function parseBuildLog(text: string): BuildLog {
  const commits = [...text.matchAll(CHECKOUT)].map((match) => match[1] as string);
  const pushes = PUSHES.flatMap((pattern) => [...text.matchAll(pattern)]).map(({ groups }) => ({
    image: groups?.image as string,
    digest: groups?.digest as string,
  }));
  const variables = [...text.matchAll(STEP_ENV)]
    .flatMap(([list]) => [...list.matchAll(VARIABLE)])
    .map(([, name = '', value = '']) => ({ name, value }));
  return { commits: [...new Set(commits)], pushes, variables };
}

/** The variant that a run built, if its steps all name the same one in `variable`. */
export function builtVariant({ variables }: BuildLog, variable: string | undefined): string | undefined {
  const [variant, other] = new Set(variables.filter(({ name }) => name === variable).map(({ value }) => value));
  return other === undefined && variant ? variant : undefined;
}

/** Logs that have expired count as empty. GitHub shows logs only to a token, also for a public repository. */
async function readJobs(github: GitHub, repository: string, jobs: Job[]): Promise<BuildLog> {
  const texts: string[] = [];
  for (const job of jobs) {
    try {
      texts.push(await github.text(`/repos/${repository}/actions/jobs/${job.id}/logs`));
    } catch (error) {
      if (!isStatus(error, 404, 410)) throw error;
    }
  }
  return parseBuildLog(texts.join('\n'));
}

export async function readBuildLog(github: GitHub, repository: string, run: WorkflowRun): Promise<BuildLog> {
  return readJobs(github, repository, await jobsOf(github, repository, run));
}

/** The commits that a run built from. One that also checks out the branch it was started on did not build that. */
export function builtCommits(log: BuildLog, run: WorkflowRun): string[] {
  const others = log.commits.filter((commit) => commit !== run.head_sha);
  return others.length > 0 ? others : log.commits;
}

/** The run that pushed this digest, among the newest successful ones since the pull request was opened. */
export async function findBuild(
  github: GitHub,
  pull: PullRequest,
  workflow: string,
  digest: string,
): Promise<{ run: WorkflowRun; commits: string[]; log: BuildLog } | undefined> {
  let searched = 0;
  for await (const run of runsOf(github, pull.repository, workflow, {
    status: 'success',
    created: `>=${pull.createdAt}`,
  })) {
    const jobs = (await jobsOf(github, pull.repository, run)).filter((job) => job.conclusion === 'success');
    // Build logs run to megabytes. The tag is pushed last, so the last job's log says whether to read the others.
    const last = jobs.toSorted((a, b) => (a.completed_at ?? '').localeCompare(b.completed_at ?? '')).slice(-1);
    const { pushes } = await readJobs(github, pull.repository, last);
    if (pushes.some((push) => push.digest === digest)) {
      const log = await readJobs(github, pull.repository, jobs);
      return { run, commits: builtCommits(log, run), log };
    }
    if (++searched === MAX_RUNS_SEARCHED) break;
  }
  return undefined;
}
