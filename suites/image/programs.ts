import { type Check, type Finding, fromFindings, notApplicable, pass } from '../../layer.ts';
import { contents, type Lookup } from './contents.ts';
import { defineTopic } from './layer.ts';

/** In `curl ... || wget ...`, one of the two is enough. */
function hasStandIn(programs: Lookup[], index: number): boolean {
  const isInstalled = (program?: Lookup): boolean => program?.ran.code === 0 && program.ran.output.includes('/');
  const next = programs[index + 1];
  const isRealFallback = next?.isFallback && isInstalled(next);
  return Boolean(isRealFallback || (programs[index]?.isFallback && isInstalled(programs[index - 1])));
}

export function missingPrograms(programs: Lookup[], subject: string): Finding[] {
  return programs.flatMap(({ name, ran }, index) => {
    const text = `${subject} runs ${name}, which is not installed, or not executable for the image's user.`;
    return ran.code === 0 ? [] : [{ text, proof: [ran.entry], minor: hasStandIn(programs, index) }];
  });
}

function installed(which: 'agent' | 'entrypoint' | 'healthcheck', subject: string, none: string): Check {
  return async ({ observation }) => {
    const programs = (await observation(contents, 'programs'))[which];
    const [first, ...others] = programs;
    if (!first) return notApplicable(none);
    const findings = missingPrograms(programs, subject);
    if (findings.length > 0)
      return fromFindings(findings, 'Install it in the final stage of the Dockerfile, or name the right program.');
    const paths = new Set(programs.map(({ ran }) => ran.output).filter((path) => path.includes('/')));
    return pass(`${subject} runs ${[...paths].join(', ')}.`, first.ran.entry, ...others.map(({ ran }) => ran.entry));
  };
}

export const programs = defineTopic({
  scenarios: [],
  checks: {
    'image.agent-binary': installed(
      'agent',
      'The agent command',
      'Neither the image nor the adapter has an agent command.',
    ),
    'image.entrypoint': installed('entrypoint', 'The entrypoint', 'The image has no ENTRYPOINT and no CMD.'),
    'image.healthcheck': installed('healthcheck', 'The healthcheck', 'The image has no healthcheck.'),
  },
});
