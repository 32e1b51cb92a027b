import type { ResolvedImage } from '../config/image.ts';
import type { Repository } from '../config/preset.ts';
import type { Provenance } from '../config/target-pull-request.ts';
import { findBuild, MAX_RUNS_SEARCHED } from './build-log.ts';
import { type GitHub, HOW_TO_LOG_IN } from './client.ts';
import type { PullRequest } from './pull-request.ts';
import { evaluateFreshness } from './staleness.ts';

const REVISION_LABEL = 'org.opencontainers.image.revision';

export async function traceImage(
  github: GitHub,
  repository: Repository,
  pull: PullRequest,
  { digest, config }: ResolvedImage,
): Promise<Provenance> {
  const evaluate = async (commit: string, source: string): Promise<Provenance> => ({
    ...(await evaluateFreshness(github, pull, commit, repository.docs)),
    commit,
    source,
  });
  const label = config.labels[REVISION_LABEL]?.trim().toLowerCase() ?? '';
  const labelled = /^[\da-f]{7,40}$/.test(label) ? label : undefined;
  const labelSource = `The image's label ${REVISION_LABEL} is ${label}`;
  if (labelled && pull.head.startsWith(labelled)) return evaluate(pull.head, labelSource);

  // Any other label may be inherited from a base image, so the build's own log comes first.
  const workflow = digest && repository.preview?.workflow;
  const build = workflow && github.hasToken ? await findBuild(github, pull, workflow, digest) : undefined;
  if (build?.commits.length) {
    const source = `${build.run.html_url} checked out ${build.commits.join(' and ')}, and pushed ${digest}`;
    // A push between the platforms' checkouts gives each its own commit. The worst of them counts.
    const each = await Promise.all(build.commits.map((commit) => evaluate(commit, source)));
    const rank = ({ state }: Provenance): number => ['stale', 'unknown', 'docs-only', 'current'].indexOf(state);
    return each.sort((a, b) => rank(a) - rank(b))[0] as Provenance;
  }
  if (labelled) return evaluate(labelled, labelSource);

  const unlabelled = `The commit that the image was built from is unknown. It has no label ${REVISION_LABEL}`;
  const unknown = (why: string, advice: string): Provenance => ({
    state: 'unknown',
    message: `${unlabelled}${why}.`,
    advice,
  });
  if (!workflow) return unknown('', `Build it with \`--label ${REVISION_LABEL}=<commit>\`.`);
  if (!github.hasToken) return unknown(", and GitHub shows a build's logs only to a token", HOW_TO_LOG_IN);
  return unknown(
    `, and the logs of the last ${MAX_RUNS_SEARCHED} successful runs of ${workflow} do not name it`,
    'Build it again with `agent-canary preview`.',
  );
}
