import { normalisePlatform, satisfiesPlatform } from '../../experimental/image.ts';
import { fail, fromFindings, notApplicable, notVerified, observed, pass, warn } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { metadata } from './metadata.ts';

const REBUILD = 'Build it again with `agent-canary preview`, and run on the new digest.';

export const identity = defineTopic({
  scenarios: [metadata],
  checks: {
    'image.digest': async ({ observation, target }) => {
      const { reference, digest, id } = await observation(metadata, 'image');
      const proof = observed('image', `${reference} is ${digest ?? id}`);
      const expected = target.expect.image?.digest?.trim().toLowerCase();
      if (expected && expected !== (digest ?? id)) {
        const advice =
          'The tag has moved. Test the new image and update `expect.image.digest`, or name the old one by its digest.';
        return fail(`The image is ${digest ?? id}, not ${expected}.`, advice, proof);
      }
      return pass(
        digest ? `Every layer runs ${digest}.` : `It is a local image with no digest. Every layer runs its id, ${id}.`,
        proof,
      );
    },

    'image.platforms': async ({ observation, target }) => {
      const { digest, platform, platforms } = await observation(metadata, 'image');
      const asked = target.expect.image?.platforms;
      if (!digest && !asked) return notApplicable('A local image has no manifest.');
      const expected = (asked ?? target.image?.preset?.platforms ?? []).map(normalisePlatform);
      if (expected.length === 0) return notApplicable('No platforms are expected. Set `expect.image.platforms`.');
      const listed = digest ? platforms : [platform];
      if (!listed?.length)
        return notVerified('The registry did not say which platforms the image has.', 'Run again when it answers.');

      const proof = observed(digest ? 'manifest' : 'local image', listed.join(', '));
      const missing = expected.filter((wanted) => !listed.some((each) => satisfiesPlatform(each, wanted)));
      if (missing.length === 0) return pass(`It is built for ${expected.join(' and ')}.`, proof);
      return fromFindings(
        missing.map((wanted) => ({ text: `The image is not built for ${wanted}.`, proof: [proof] })),
        'Check that every build job pushed. If fewer platforms are meant, list them in `expect.image.platforms`.',
      );
    },

    'image.pr-head': async ({ observation, target }) => {
      await observation(metadata, 'image');
      if (!target.pullRequest) {
        return notApplicable(
          target.selfTest ? 'A self-test has no pull request.' : 'No pull request is named. Set CANARY_PR.',
        );
      }
      const { state, message, source, advice = REBUILD } = target.pullRequest.provenance;
      if (state === 'unknown' || !source) return notVerified(message, advice);
      const proof = observed('built from', source);
      if (state === 'current') return pass(message, proof);
      if (state === 'stale' || state === 'other-variant') return fail(message, advice, proof);
      return warn(message, 'Do not call it a build of the head. It need not be built again.', proof);
    },
  },
});
