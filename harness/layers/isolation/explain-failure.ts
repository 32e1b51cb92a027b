import { CAUSES, type Cause, type SandboxCause } from './sandbox-causes.ts';
import { parseSandboxError, STEPS } from './sandbox-error.ts';
import type { SandboxFacts } from './sandbox-facts.ts';

export interface Explanation {
  cause: SandboxCause | 'unknown';
  /** What else is likely to stop it, once the cause is fixed. `text` and `fix` cover these too. */
  next: SandboxCause[];
  text: string;
  fix: string;
}

const IDS = Object.keys(CAUSES) as SandboxCause[];
const causeOf = (id: SandboxCause): Cause => CAUSES[id];

/** Why a sandbox gave one of these errors. The first that the facts explain decides. */
export function explainFailure(errors: readonly string[], facts: SandboxFacts, pod: boolean): Explanation {
  const possible = IDS.filter((id) => causeOf(id).holds(facts));
  for (const error of errors.flatMap((text) => parseSandboxError(text) ?? [])) {
    const cause = possible.find((id) => causeOf(id).gives(error, facts));
    if (!cause) continue;
    const next = possible.filter((id) => {
      const { stops } = causeOf(id);
      return id !== cause && stops && STEPS.indexOf(stops) >= STEPS.indexOf(error.step);
    });
    const later = next.map((id) => causeOf(id).text(facts));
    const text = [
      causeOf(cause).text(facts),
      ...(later.length > 0 ? ['More is likely to stop it after that.', ...later] : []),
    ];
    return { cause, next, text: text.join(' '), fix: fixFor([cause, ...next], facts, pod) };
  }
  return {
    cause: 'unknown',
    next: [],
    text: 'No setting that the canary can read explains it.',
    fix: `Start the sandbox by hand ${pod ? 'in a container of the image' : 'on this machine'}, and look for a denial in the system's log.`,
  };
}

function fixFor(ids: readonly SandboxCause[], facts: SandboxFacts, pod: boolean): string {
  // Lifting a protection is of no use where the sandbox still could not start.
  const fixes = (ids.includes('emulation') ? (['emulation'] as const) : ids).map((id) => causeOf(id).fix);
  const options = fixes.flatMap((fix) => (typeof fix === 'function' ? [] : fix.option));
  const sentences = fixes.flatMap((fix) => (typeof fix === 'function' ? fix(pod, facts) : []));
  return [...(options.length > 0 ? [optionsFix(options, pod)] : []), ...sentences].join(' ');
}

function optionsFix(options: readonly string[], pod: boolean): string {
  if (pod) {
    const list = options.map((option) => `'${option}'`).join(' and ');
    return `Add ${list} to the target's \`security.options\`, or what your deployment has instead.`;
  }
  const flags = options.map((option) => `--security-opt ${option}`).join(' ');
  return `The canary itself runs under that confinement. Run it outside, or if it is in a container, start that with \`${flags}\`.`;
}
