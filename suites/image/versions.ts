import { inRange } from '../../experimental/image.ts';
import { type Check, fail, notApplicable, notVerified, pass } from '../../layer.ts';
import { type Component, contents } from './contents.ts';
import { blockedBy, defineTopic } from './layer.ts';

/** `unknown` says why there may be no program to ask. */
function versionCheck(component: Component, label: string, unknown: string): Check {
  return async ({ observation, target, notes }) => {
    const found = (await observation(contents, 'versions'))[component];
    if (found?.version) notes.facts[label] = `${found.program} ${found.version}`;
    const key = `\`expect.image.versions.${component}\``;
    const range = target.expect.image?.versions?.[component];
    if (!range) return notApplicable(`${found?.version ? `It is ${found.version}. ` : ''}No range is set in ${key}.`);

    const byCommand = 'Ask for its version in `expect.image.commands` instead.';
    if (!found) return notVerified(unknown, byCommand);
    const { program, version, ran } = found;
    if (version) {
      return inRange(version, range)
        ? pass(`${program} is ${version}, which is in ${range}.`, ran.entry)
        : fail(
            `${program} is ${version}, which is not in ${range}.`,
            `Check the version that the Dockerfile pins, and ${key}.`,
            ran.entry,
          );
    }
    if (ran.code !== 126 && ran.code !== 127) {
      return notVerified(`\`${program} --version\` ${ran.ending}, and named no version.`, byCommand, ran.entry);
    }
    const { agent } = await observation(contents, 'programs');
    if (agent.some((each) => each.name === program && each.ran.code !== 0)) return blockedBy('image.agent-binary');
    return fail(`${program} ${range} is expected, but ${program} cannot be run.`, 'Install it on the PATH.', ran.entry);
  };
}

export const versions = defineTopic({
  scenarios: [contents],
  checks: {
    'image.gateway-version': versionCheck(
      'gateway',
      'Gateway version',
      'The image has no gateway that a preset knows.',
    ),
    'image.adapter-version': versionCheck(
      'adapter',
      'Adapter version',
      "The agent command names no program that is the agent's own.",
    ),
    'image.cli-version': versionCheck('cli', 'CLI version', 'The adapter names no `cli`.'),
  },
});
