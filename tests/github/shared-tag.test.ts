import { expect, test } from 'vitest';
import { previewImage, variantsSharingTag } from '../../harness/github/preview-image.ts';
import { traceImage } from '../../harness/github/provenance.ts';
import { getPullRequest } from '../../harness/github/pull-request.ts';
import { repositoryOf } from '../../harness/plan/repository.ts';
import { PRESETS } from '../../presets/index.ts';
import { buildJobs, digestOf, MAINTAINER, makeWorld } from './world.ts';

const configured = (repository) => repositoryOf({ file: 'canary.config.ts', repository }, PRESETS, 'The test');
const withoutVariable = { ...configured('openab'), preview: { workflow: 'pr-preview.yml' } };

test.for([
  ['current', 'the same variant', { built: 'unified' }, 'built the variant unified'],
  ['other-variant', 'the other variant', { built: 'default' }, 'is the variant default, not unified'],
  ['other-variant', "the other, with the head's label", { built: 'default', labelled: true }, '--variant unified'],
  ['unknown', 'only a label', { labelled: true }, "no build's log says that this is unified"],
  ['unknown', 'no token', { built: 'unified', labelled: true, token: '' }, 'Set GITHUB_TOKEN'],
  ['unknown', 'no variable to read', { built: 'unified', repository: withoutVariable }, 'variantVariable'],
  ['stale', 'an old commit, whatever the variant', { labelled: true, moved: true }, 'It is stale'],
  ['current', 'a label, for a tag of its own', { labelled: true, asked: 'codex' }, 'built from the head'],
])('%s: %s', async ([state, , given, said], context) => {
  const { built, labelled, moved, asked = 'unified', token = MAINTAINER, repository = configured('openab') } = given;
  const world = await makeWorld(context);
  const [commit, digest] = [world.pull.head, digestOf('image')];
  const jobs = buildJobs({ commits: [commit], variant: built, digest });
  if (built) world.repository.addRun({ workflow: 'pr-preview.yml', jobs });
  if (moved) world.push({ 'src/main.rs': '' });
  const github = await world.connect(token);
  const pull = await getPullRequest(github, repository.name, 1353);
  const labels = labelled ? { 'org.opencontainers.image.revision': commit } : {};
  const traced = await traceImage(github, repository, pull, { digest, config: { labels } }, asked);
  expect(traced).toMatchObject({ state, commit });
  expect([traced.message, traced.source, traced.advice].join()).toContain(said);
});

test.for([
  ['openab', 'ghcr.io/openabdev/openab:pr7', ['default']],
  [{ preset: 'openab', name: 'Acme/OpenAB' }, 'ghcr.io/acme/openab:pr7', ['default']],
  [{ preset: 'openab', image: 'registry.test/bot:{pr}-{variant}' }, 'registry.test/bot:7', ['default']],
  [{ preset: 'openab', image: 'registry.test/bot:{variant}-{pr}' }, 'registry.test/bot:unified-7', []],
  [{ name: 'acme/bot', image: 'registry.test/bot:{pr}-{variant}' }, 'registry.test/bot:7-unified', []],
  [{ name: 'acme/bot', image: 'registry.test/bot:{pr}' }, 'registry.test/bot:7', []],
  [{ name: 'acme/bot', imageByVariant: { unified: 'registry.test/bot:{pr}' } }, 'registry.test/bot:7', []],
])('the unified preview of %j is %s', ([written, image, sharing]) => {
  const repository = configured(written);
  expect([previewImage(repository, 7, 'unified'), variantsSharingTag(repository, 'unified')]).toEqual([image, sharing]);
});
