import { HarnessError } from '../base/errors.ts';
import type { Repository } from '../config/preset.ts';
import type { GitHub } from './client.ts';
import { matchesPathFilter } from './path-filter.ts';
import { listChangedFiles, type PullRequest } from './pull-request.ts';
import { describeEnd, jobsOf, type Patience, runsOf, type WorkflowRun, waitForRun } from './runs.ts';

/**
 * Throws unless each workflow succeeded on the pull request's exact head, or has path filters that leave the change
 * out. Waits for running ones.
 */
export async function checkRequiredWorkflows(
  github: GitHub,
  pull: PullRequest,
  { requiredWorkflows, workflowPaths }: Repository,
  patience: Patience,
): Promise<void> {
  const problems: string[] = [];
  let changed: string[] | undefined;
  for (const workflow of requiredWorkflows) {
    const run = await decidingRun(github, pull, workflow, patience);
    const paths = workflowPaths[workflow];
    if (!run && paths) {
      changed ??= await listChangedFiles(github, pull);
      if (!changed.some((file) => matchesPathFilter(paths, file))) {
        patience.log(`${workflow} does not apply, so it is no evidence: no changed file is in ${paths.join(', ')}.`);
        continue;
      }
    }
    if (!run) {
      const hint = pull.hasConflicts ? ' GitHub starts none until the merge conflicts are resolved.' : '';
      problems.push(`${workflow} has not run on this commit.${hint}`);
    } else if (run.conclusion !== 'success') {
      problems.push(`${run.name} ${await describeEnd(github, pull.repository, run)}${hintFor(run, pull)}`);
    } else {
      const skipped = (await jobsOf(github, pull.repository, run)).filter((job) => job.conclusion === 'skipped');
      const names = skipped.map((job) => job.name).join(', ');
      const note = skipped.length > 0 ? ` (skipped, so no evidence: ${names})` : '';
      patience.log(`${run.name} succeeded on this head: ${run.html_url}${note}`);
    }
  }
  if (problems.length === 0) return;
  throw new HarnessError(
    [
      `The required workflows have not all succeeded on ${pull.head}:`,
      ...problems.map((problem) => `  - ${problem}`),
      'Get them to pass first. To build without them, add --skip-required.',
    ].join('\n'),
  );
}

/** The newest run on the head, once it is over. One that was skipped tested nothing, so it counts only if all were. */
async function decidingRun(
  github: GitHub,
  pull: PullRequest,
  workflow: string,
  patience: Patience,
): Promise<WorkflowRun | undefined> {
  let skipped: WorkflowRun | undefined;
  for await (const listed of runsOf(github, pull.repository, workflow, { head_sha: pull.head })) {
    const run = await waitForRun(github, pull.repository, listed, patience, 'run this command again later.');
    if (run.conclusion !== 'skipped') return run;
    skipped ??= run;
  }
  return skipped;
}

function hintFor({ conclusion }: WorkflowRun, { isDraft }: PullRequest): string {
  if (conclusion === 'action_required') return ' (a maintainer has to approve the run)';
  return conclusion === 'skipped' && isDraft ? ' (the pull request is a draft: mark it ready for review)' : '';
}
