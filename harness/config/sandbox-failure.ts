import type { Sandbox } from './policy.ts';

/**
 * What sandboxes say when they fail to set themselves up. None of it is what they say when they refuse an action.
 * None starts at a word boundary, because in JSON a line follows the n of an escaped line end.
 */
const START_FAILURES = [
  /bwrap: (?!execvp)/,
  /bubblewrap is (?:unavailable|not installed)/i,
  /sandbox-exec: sandbox_apply/,
  /unshare: (?:unshare failed|write failed|cannot)/,
  /error (?:running|applying) (?:landlock|seccomp)/i,
  /sandbox (?:failed to|could not|cannot) (?:start|initiali[sz]e)/i,
  /failed to (?:start|initiali[sz]e|create|set up) (?:the )?sandbox/i,
];
const MAX_QUOTED = 300;

/** The sandbox's own words, if this output says that it could not start. The output may be JSON, escaped or not. */
export function startFailureIn(output: string, sandbox?: Sandbox): string | undefined {
  const find = (sign: string | RegExp): number =>
    typeof sign === 'string' ? output.indexOf(sign) : output.search(sign);
  const signs = sandbox?.startFailure ? [sandbox.startFailure, ...START_FAILURES] : START_FAILURES;
  const start = signs.map(find).find((index) => index >= 0);
  if (start === undefined) return undefined;
  return output
    .slice(start, start + MAX_QUOTED)
    .split(/[\r\n]|\\+[rn"]|"[,}]/)[0]
    ?.trim();
}
