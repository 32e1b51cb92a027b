import type { ResolvedImage } from '../config/image.ts';
import type { Repository } from '../config/preset.ts';
import type { Provenance } from '../config/target-pull-request.ts';
import { builtVariant, findBuild, MAX_RUNS_SEARCHED } from './build-log.ts';
import { type GitHub, HOW_TO_LOG_IN } from './client.ts';
import { variantsSharingTag } from './preview-image.ts';
import type { PullRequest } from './pull-request.ts';
import { evaluateFreshness } from './staleness.ts';

const REVISION_LABEL = 'org.opencontainers.image.revision';

type Build = Awaited<ReturnType<typeof findBuild>>;

/** `variant` is the one whose preview the image is taken for. */
export async function traceImage(
  github: GitHub,
  repository: Repository,
  pull: PullRequest,
  image: ResolvedImage,
  variant?: string,
): Promise<Provenance> {
  const { digest } = image;
  const { workflow, variantVariable } = repository.preview ?? {};
  let search: Promise<Build> | undefined;
  const findOnce = async (): Promise<Build> => {
    if (digest && workflow && github.hasToken) search ??= findBuild(github, pull, workflow, digest);
    return search;
  };
  const traced = await traceCommit(github, repository, pull, image, findOnce);
  const sharing = variant ? variantsSharingTag(repository, variant) : [];
  if (sharing.length === 0) return traced;

  const build = await findOnce();
  const built = build && builtVariant(build.log, variantVariable);
  const rebuild = `Build it again with \`agent-canary preview --variant ${variant}\``;
  if (build && built) {
    const source = [traced.source, `${build.run.html_url} built the variant ${built}`].filter(Boolean).join('. ');
    if (built === variant) return { ...traced, source };
    const message = `The image is the variant ${built}, not ${variant}. They share a tag, which holds the later build.`;
    return { ...traced, state: 'other-variant', message, source, advice: `${rebuild}, or test it as ${built}.` };
  }
  if (traced.state === 'stale' || traced.state === 'unknown') return traced;
  const message = `${traced.message} But ${sharing.join(' and ')} can have the same tag, and no build's log says that this is ${variant}.`;
  const advice = variantVariable
    ? `${rebuild}.`
    : 'Set `repository.preview.variantVariable`, or give each its own tag.';
  return { ...traced, state: 'unknown', message, advice: github.hasToken ? advice : HOW_TO_LOG_IN };
}

async function traceCommit(
  github: GitHub,
  repository: Repository,
  pull: PullRequest,
  { digest, config }: ResolvedImage,
  findItsBuild: () => Promise<Build>,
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
  const build = await findItsBuild();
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
