// A stand-in for an agent's device login: it prints a link and a code in colour, and waits for the user.
import { joinWords } from '../../../experimental/layer.ts';
import type { TargetEnvironment } from '../../../layer.ts';

export const LOGIN = {
  link: 'https://login.invalid/device?flow=7',
  code: 'WDJB-MJHT',
  trouble: 'no route to the provider',
};

/** `runs` gets a line at each start. Text in `broken` makes it exit at once, and text in `done` ends its wait. */
export function loginFile({ paths }: TargetEnvironment, name: 'runs' | 'broken' | 'done'): string {
  return `${paths.temp}/login-${name}`;
}

export function loginScript(environment: TargetEnvironment): string {
  const file = (name: 'runs' | 'broken' | 'done'): string => joinWords([loginFile(environment, name)]);
  // The link and the code come on different streams, and what follows them is too long for one message.
  return [
    `echo started >>${file('runs')}`,
    `if [ -s ${file('broken')} ]; then echo '${LOGIN.trouble}' >&2; exit 3; fi`,
    `printf 'Your code is \\033[1m%s\\033[0m\\n' '${LOGIN.code}'`,
    `printf 'Sign in to your account\\033[94m%s\\033[0m\\n' '${LOGIN.link}' >&2`,
    'sleep 0.2',
    `printf '%s\\n' '${'🔑 待 '.repeat(600)}' >&2`,
    `until [ -s ${file('done')} ]; do sleep 0.2; done`,
  ].join('\n');
}
