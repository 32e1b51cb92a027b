import { HarnessError, messageOf, UsageError } from '../base/errors.ts';
import { builtVariant, readBuildLog } from './build-log.ts';
import { type GitHub, isStatus } from './client.ts';
import { getRun, type Patience, poll, runsOf, type WorkflowRun, workflowPath } from './runs.ts';

/** How long after a dispatch its run may be created. */
const CREATION_WINDOW_MS = 120_000;
const CLOCK_SLACK_MS = 5000;

export interface Dispatch {
  repository: string;
  workflow: string;
  ref: string;
  inputs: Record<string, string>;
  /** The tag that the run will push. */
  image: string;
  variant: string;
  /** Where the run's log shows the variant. */
  variantVariable: string | undefined;
}

/** GitHub would not let this user start the workflow. */
export class DispatchRefused extends HarnessError {}

/** Starts the workflow, and gives the run that this call started and no other. */
export async function dispatchWorkflow(github: GitHub, dispatch: Dispatch, patience: Patience): Promise<WorkflowRun> {
  if (!github.hasToken) throw new DispatchRefused('there is no token (set GITHUB_TOKEN, or run `gh auth login`)');
  const since = new Date(github.serverTime - CLOCK_SLACK_MS).toISOString().replace(/\.\d+/, '');
  const query = { event: 'workflow_dispatch', branch: dispatch.ref, created: `>=${since}` };
  const earlier = new Set((await listRuns(github, dispatch, query)).map((run) => run.id));

  const id = await send(github, dispatch);
  if (id === undefined) return identifyRun(github, dispatch, query, earlier, patience);
  // The run can be named a moment before it can be read.
  return poll(patience, `GitHub started run ${id}, but does not show it. Try again with --run ${id}.`, () =>
    getRun(github, dispatch.repository, id).catch((error) =>
      isStatus(error, 404) ? undefined : Promise.reject(error),
    ),
  );
}

/** The id of the new run. Older GitHub Enterprise servers ignore the request for it, or refuse it. */
async function send(github: GitHub, { repository, workflow, ref, inputs }: Dispatch): Promise<number | undefined> {
  const post = (extra: object): Promise<{ workflow_run_id?: number } | undefined> =>
    github.send('POST', `${workflowPath(repository, workflow)}/dispatches`, { ref, inputs, ...extra });
  try {
    const answer = await post({ return_run_details: true }).catch((error) => {
      if (isStatus(error, 422) && error.message.includes('return_run_details')) return post({});
      throw error;
    });
    return answer?.workflow_run_id;
  } catch (error) {
    // The workflow's runs were just read, so a 404 is GitHub's way of hiding what the token may not do.
    if (isStatus(error, 403, 404)) throw new DispatchRefused(`that needs write permission on Actions in ${repository}`);
    if (!isStatus(error, 422)) throw error;
    throw new UsageError(
      `${messageOf(error)} Check \`ref\` and \`inputs\` in \`repository.preview\`, and the variant.`,
    );
  }
}

/**
 * A run does not show its inputs, and the first new one to be listed may be somebody else's. So this waits until all
 * of this user's new runs are over. If there are several, their logs say which pushed the tag.
 */
async function identifyRun(
  github: GitHub,
  dispatch: Dispatch,
  query: Record<string, string>,
  earlier: Set<number>,
  patience: Patience,
): Promise<WorkflowRun> {
  const latest = github.serverTime + CREATION_WINDOW_MS;
  patience.log('This server does not say which run it started. Waiting for the runs that it could be.');
  // An app's token has no user.
  const actor = await github.get<{ login: string }>('/user').then(
    ({ login }) => ({ actor: login }),
    (error) => (isStatus(error, 403, 404) ? undefined : Promise.reject(error)),
  );
  const howToName = 'Find the right one on the Actions page, and name it with --run.';
  const runs = await poll(patience, `The run has not finished within --timeout. ${howToName}`, async () => {
    const listed = await listRuns(github, dispatch, { ...query, ...actor });
    const fresh = listed.filter((run) => !earlier.has(run.id) && Date.parse(run.created_at) <= latest);
    if (fresh.length === 0 && github.serverTime > latest) {
      throw new HarnessError(`GitHub accepted the dispatch, but no run of ${dispatch.workflow} appeared. ${howToName}`);
    }
    return fresh.length > 0 && fresh.every((run) => run.status === 'completed') ? fresh : undefined;
  });
  if (runs.length === 1) return runs[0] as WorkflowRun;

  const pushed: WorkflowRun[] = [];
  for (const run of runs) {
    const log = await readBuildLog(github, dispatch.repository, run);
    const variant = builtVariant(log, dispatch.variantVariable) ?? dispatch.variant;
    if (variant === dispatch.variant && log.pushes.some((push) => push.image === dispatch.image)) pushed.push(run);
  }
  if (pushed.length === 1) return pushed[0] as WorkflowRun;
  const list = (pushed.length > 1 ? pushed : runs).map((run) => `  - ${run.html_url} (${run.conclusion})`);
  const why = `${pushed.length > 1 ? 'each' : 'none'} of these pushed ${dispatch.image} as the variant ${dispatch.variant}`;
  throw new HarnessError(
    [`Cannot tell which run this command started, because ${why}:`, ...list, howToName].join('\n'),
  );
}

async function listRuns(github: GitHub, dispatch: Dispatch, query: Record<string, string>): Promise<WorkflowRun[]> {
  const runs = new Map<number, WorkflowRun>();
  // By id, because a run that starts between two pages moves another onto both.
  for await (const run of runsOf(github, dispatch.repository, dispatch.workflow, query)) runs.set(run.id, run);
  return [...runs.values()];
}
