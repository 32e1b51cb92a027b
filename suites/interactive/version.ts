import type { Topic } from '../../harness/engine/describe-layer.ts';
import { excerpt } from '../../harness/evidence/excerpt.ts';
import { fail, observed, pass } from '../../harness/evidence/verdict.ts';
import type { InteractiveCheck } from './layer.ts';
import { cliVersion } from './scenarios.ts';

export const version: Topic<InteractiveCheck> = {
  scenarios: [cliVersion],
  checks: {
    async 'interactive.version'({ observation }) {
      const { line, ending, output } = await observation(cliVersion, 'version');
      const proof = observed('--version', excerpt(output) || '(nothing)');
      if (line) return pass(`The CLI is ${line}.`, proof);
      return fail(
        `With --version, the CLI ${ending} and stated no version.`,
        'Check that it is installed whole.',
        proof,
      );
    },
  },
};
