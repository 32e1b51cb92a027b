import { rules as peopleRules } from '../../suites/discord/people/rules.ts';
import { rules } from '../../suites/discord/scripted-rules.ts';
import { startCanary } from '../support/run-canary.ts';

export function startLayer(options = {}) {
  return startCanary({ command: ['run', '--project', 'discord'], ...options });
}

/** `outcomes` is the result of each check of the layer that did not pass and is not Not applicable. */
export async function runLayer(options = {}) {
  return withOutcomes(await startLayer(options).done);
}

export function withOutcomes(run) {
  const [target] = run.report?.targets ?? [];
  if (!target) throw new Error(`The run wrote no results:\n${run.output}`);
  const checks = target.checks.filter(({ layer }) => layer === 'discord');
  const notable = checks.filter(({ result }) => result !== 'pass' && result !== 'not-applicable');
  return {
    ...run,
    checks,
    row: target.rows.find(({ id }) => id === 'discord'),
    outcomes: Object.fromEntries(notable.map(({ id, result }) => [id, result])),
    /** For the message of a failed expectation. */
    why: notable.flatMap(({ id, reason }) => (/filtered out/.test(reason) ? [] : `${id}: ${reason}`)).join('\n'),
  };
}

/** The ids that are Not applicable, among the checks on the layer's main gateway. */
export function notApplicable({ checks }) {
  const isElsewhere = ({ id }) => id in rules || id in peopleRules;
  return checks.filter((check) => check.result === 'not-applicable' && !isElsewhere(check)).map(({ id }) => id);
}

/** A config whose one target is the control agent behind the control bridge. */
export function bridged(more = {}, gateway = {}) {
  return { targets: { bridged: { adapter: 'control', gateway: { adapter: 'control', ...gateway }, ...more } } };
}
