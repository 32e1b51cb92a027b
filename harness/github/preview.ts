import { quote } from 'shell-quote';
import { HarnessError, UsageError } from '../base/errors.ts';
import type { Repository } from '../config/preset.ts';
import { builtCommits, builtVariant, readBuildLog } from './build-log.ts';
import { type GitHub, HOW_TO_LOG_IN, isStatus } from './client.ts';
import { type Dispatch, DispatchRefused, dispatchWorkflow } from './dispatch.ts';
import { fillPattern, previewImage, variantsSharingTag } from './preview-image.ts';
import { getPullRequest, type PullRequest } from './pull-request.ts';
import { checkRequiredWorkflows } from './required-workflows.ts';
import { describeEnd, getRun, type Patience, type WorkflowRun, waitForRun } from './runs.ts';
import { evaluateFreshness } from './staleness.ts';

export interface PreviewRequest {
  repository: Repository;
  pull: PullRequest;
  variant: string;
  /** Follow this run, which somebody else started, instead of starting one. */
  runId?: number;
  skipRequired?: boolean;
}

/** Gets the pull request's preview image built. Throws unless that image can stand for the pull request's head. */
export async function buildPreview(github: GitHub, request: PreviewRequest, patience: Patience): Promise<void> {
  const { repository, pull, variant, runId } = request;
  const dispatch = dispatchFor(request);
  patience.log(`Pull request: ${pull.url}\nHead: ${pull.head}\nImage: ${dispatch.image}`);
  const sharing = variantsSharingTag(repository, variant);
  if (sharing.length > 0)
    patience.log(`A build of ${sharing.join(' or ')} has the same tag, and the later one replaces the other.`);

  if (request.skipRequired) patience.log('The required workflows were not checked (--skip-required).');
  else await checkRequiredWorkflows(github, pull, repository, patience);

  const resume = (id: number | string): string =>
    `agent-canary preview ${pull.number} --variant ${variant} --run ${id}${request.skipRequired ? ' --skip-required' : ''}`;
  let started: WorkflowRun;
  if (runId === undefined) {
    // The required workflows can take long, and they say nothing about a commit that came meanwhile.
    const { head } = await getPullRequest(github, pull.repository, pull.number);
    if (head !== pull.head)
      throw new HarnessError(`The head moved to ${head}. Nothing was built; run this command again.`);
    started = await dispatchWorkflow(github, dispatch, patience).catch((error) => {
      throw error instanceof DispatchRefused ? askMaintainer(error, dispatch, pull, resume('<URL>')) : error;
    });
    patience.log(`If you stop this command, the build goes on. Follow it with: ${resume(started.id)}`);
  } else {
    started = await namedRun(github, dispatch, runId);
  }

  const run = await waitForRun(github, pull.repository, started, patience, `follow it with: ${resume(started.id)}`);
  if (run.conclusion !== 'success')
    throw new HarnessError(`The build ${await describeEnd(github, pull.repository, run)}`);
  patience.log(`The build succeeded: ${run.html_url}`);
  await checkWhatWasBuilt(github, request, dispatch.image, run, patience);
}

function dispatchFor({ repository, pull, variant }: PreviewRequest): Dispatch {
  if (!repository.preview) {
    throw new UsageError('The config names no workflow that builds previews. Set `repository.preview.workflow`.');
  }
  const { workflow, ref, inputs, variantVariable } = repository.preview;
  return {
    repository: repository.name,
    workflow,
    ref,
    inputs: Object.fromEntries(
      Object.entries(inputs).map(([name, text]) => [name, fillPattern(text, pull.number, variant)]),
    ),
    image: previewImage(repository, pull.number, variant),
    variant,
    variantVariable,
  };
}

async function namedRun(github: GitHub, { repository, workflow }: Dispatch, id: number): Promise<WorkflowRun> {
  if (!github.hasToken) throw new UsageError(`GitHub shows a run's logs only to a token. ${HOW_TO_LOG_IN}`);
  const run = await getRun(github, repository, id).catch((error) => {
    throw isStatus(error, 404)
      ? new UsageError(`${repository} has no run ${id}. Give --run the run's id or URL.`)
      : error;
  });
  if (run.path.split('@')[0]?.endsWith(`/${workflow}`)) return run;
  throw new UsageError(`${run.html_url} is a run of ${run.path}. Give --run a run of ${workflow}.`);
}

function askMaintainer(refusal: DispatchRefused, dispatch: Dispatch, pull: PullRequest, resume: string): HarnessError {
  const fields = Object.entries(dispatch.inputs).map(([name, value]) => `-f ${name}=${quote([value])}`);
  const { workflow, repository, ref } = dispatch;
  return new HarnessError(
    [
      `Cannot start ${workflow}: ${refusal.message}.`,
      `Ask a maintainer to run this while the head is ${pull.head}, and to post the run's URL on ${pull.url}:`,
      `  ${[quote(['gh', 'workflow', 'run', workflow, '--repo', repository, '--ref', ref]), ...fields].join(' ')}`,
      'Then check that build with:',
      `  ${resume}`,
    ].join('\n'),
  );
}

async function checkWhatWasBuilt(
  github: GitHub,
  { repository, pull, variant, runId }: PreviewRequest,
  image: string,
  run: WorkflowRun,
  { log }: Patience,
): Promise<void> {
  const buildLog = await readBuildLog(github, pull.repository, run);
  const digest = buildLog.pushes.findLast((push) => push.image === image)?.digest;
  const otherTags = buildLog.pushes.map((push) => push.image).filter((name) => /:[^/]+$/.test(name));
  if (digest) log(`Digest: ${digest}`);
  else if (otherTags.length > 0) {
    const tags = [...new Set(otherTags)].join(', ');
    throw new HarnessError(`That run pushed ${tags}, not ${image}. Check the variant and \`repository.image\`.`);
  }
  if (variantsSharingTag(repository, variant).length > 0) {
    const built = builtVariant(buildLog, repository.preview?.variantVariable);
    if (built && built !== variant) {
      throw new HarnessError(
        `That run built the variant ${built}, not ${variant}. Build ${variant}, or give --variant ${quote([built])}.`,
      );
    }
    if (!built && runId !== undefined) {
      throw new HarnessError(`Not verified: The run's logs do not say which variant it built. Build it again.`);
    }
  }

  const now = await getPullRequest(github, pull.repository, pull.number);
  const commits = builtCommits(buildLog, run);
  if (commits.length > 1) {
    throw new HarnessError(`The build's jobs checked out different commits (${commits.join(', ')}). Build it again.`);
  }
  if (!commits[0] || !digest) {
    const unknown = `The run's logs do not say ${commits[0] ? `that it pushed ${image}` : 'which commit it built'}`;
    if (runId !== undefined) throw new HarnessError(`Not verified: ${unknown}. Build it again.`);
    if (now.head !== pull.head) {
      throw new HarnessError(`The head moved to ${now.head} during the build. ${unknown}. Build it again.`);
    }
    log(`The head did not move during the build. ${unknown}, so the image layer needs a revision label to verify it.`);
    return;
  }
  const { state, message } = await evaluateFreshness(github, now, commits[0], repository.docs);
  if (state === 'stale' || state === 'unknown') throw new HarnessError(`${message} Build it again.`);
  log(message);
}
