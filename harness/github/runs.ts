import { HarnessError, UsageError } from '../base/errors.ts';
import { runningTime } from '../base/running-time.mjs';
import { pollUntil } from '../base/wait.ts';
import { type GitHub, isStatus } from './client.ts';

export interface WorkflowRun {
  id: number;
  name: string;
  /** The workflow's file, from the repository's root. */
  path: string;
  html_url: string;
  head_sha: string;
  status: string;
  conclusion: string | null;
  created_at: string;
}

export interface Job {
  id: number;
  name: string;
  conclusion: string | null;
  completed_at: string | null;
}

/** How to wait for GitHub, which has no events for a client to listen to. */
export interface Patience {
  intervalMs: number;
  /** By `runningTime()`. */
  deadline: number;
  log(line: string): void;
}

/** A workflow's runs, newest first. */
export async function* runsOf(
  github: GitHub,
  repository: string,
  workflow: string,
  query: Record<string, string | number>,
): AsyncGenerator<WorkflowRun> {
  try {
    yield* github.each<WorkflowRun>(`${workflowPath(repository, workflow)}/runs`, query, 'workflow_runs');
  } catch (error) {
    if (!isStatus(error, 404)) throw error;
    throw new UsageError(
      `${repository} has no workflow ${workflow}. Give its file name under \`repository\` in the config.`,
    );
  }
}

export function workflowPath(repository: string, workflow: string): string {
  return `/repos/${repository}/actions/workflows/${encodeURIComponent(workflow)}`;
}

export function getRun(github: GitHub, repository: string, id: number): Promise<WorkflowRun> {
  return github.get(`/repos/${repository}/actions/runs/${id}`);
}

export function jobsOf(github: GitHub, repository: string, run: WorkflowRun): Promise<Job[]> {
  return github.list(`/repos/${repository}/actions/runs/${run.id}/jobs`, {}, 'jobs');
}

/** Asks until `look` gives something. `gaveUp` is the message for when the time is over. */
export async function poll<T>(patience: Patience, gaveUp: string, look: () => Promise<T | undefined>): Promise<T> {
  const found = await pollUntil(look, patience.deadline - runningTime(), { intervalMs: patience.intervalMs });
  if (found) return found;
  throw new HarnessError(gaveUp);
}

export async function waitForRun(
  github: GitHub,
  repository: string,
  run: WorkflowRun,
  patience: Patience,
  howToResume: string,
): Promise<WorkflowRun> {
  if (run.status === 'completed') return run;
  let shown: string | undefined;
  return poll(patience, `${run.html_url} has not finished within --timeout. It goes on; ${howToResume}`, async () => {
    const now = await getRun(github, repository, run.id);
    if (now.status === 'completed') return now;
    if (now.status !== shown) patience.log(`${run.name} is ${now.status.replaceAll('_', ' ')}: ${run.html_url}`);
    shown = now.status;
    return undefined;
  });
}

/** Such as `ended as failure in build (arm64): <url>`. */
export async function describeEnd(github: GitHub, repository: string, run: WorkflowRun): Promise<string> {
  const failed = (await jobsOf(github, repository, run)).filter((job) => job.conclusion === 'failure');
  const where = failed.length > 0 ? ` in ${failed.map((job) => job.name).join(', ')}` : '';
  return `ended as "${run.conclusion}"${where}: ${run.html_url}`;
}
