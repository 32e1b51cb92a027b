import { excerpt } from '../../experimental/layer.ts';
import { fail, observed, pass } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { cliVersion } from './scenarios.ts';

export const version = defineTopic({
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
});
