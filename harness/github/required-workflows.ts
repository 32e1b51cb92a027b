import { HarnessError } from '../base/errors.ts';
import type { GitHub } from './client.ts';
import type { PullRequest } from './pull-request.ts';
import { describeEnd, jobsOf, type Patience, runsOf, waitForRun } from './runs.ts';

/** Throws unless the newest run of each workflow on the pull request's exact head succeeded. Waits for running ones. */
export async function checkRequiredWorkflows(
  github: GitHub,
  pull: PullRequest,
  workflows: readonly string[],
  patience: Patience,
): Promise<void> {
  const problems: string[] = [];
  for (const workflow of workflows) {
    const { value: newest } = await runsOf(github, pull.repository, workflow, { head_sha: pull.head }).next();
    if (!newest) {
      problems.push(`${workflow} has not run on this commit.`);
      continue;
    }
    const run = await waitForRun(github, pull.repository, newest, patience, 'run this command again later.');
    if (run.conclusion !== 'success') {
      const hint = run.conclusion === 'action_required' ? ' (a maintainer has to approve the run)' : '';
      problems.push(`${run.name} ${await describeEnd(github, pull.repository, run)}${hint}`);
      continue;
    }
    const skipped = (await jobsOf(github, pull.repository, run)).filter((job) => job.conclusion === 'skipped');
    const note = skipped.length > 0 ? ` (skipped, so no evidence: ${skipped.map((job) => job.name).join(', ')})` : '';
    patience.log(`${run.name} succeeded on this head: ${run.html_url}${note}`);
  }
  if (problems.length === 0) return;
  throw new HarnessError(
    [
      `The required workflows have not all succeeded on ${pull.head}:`,
      ...problems.map((problem) => `  - ${problem}`),
      'Get them to pass first. If they do not apply to this change, add --skip-required.',
    ].join('\n'),
  );
}
