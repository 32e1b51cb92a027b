import { CHANGE_TITLES, CHANGE_TYPES, type Change, type ChangeType } from '../../harness/config/change-types.ts';
import { STANDARD_ROWS } from '../rows.ts';
import type { Check, ChecklistRow, TargetReport } from '../schema.ts';
import { modelsOf, passed } from '../verdict.ts';
import { count } from '../wording.ts';
import { MODEL_OF_A_CLI, type Need, REQUIRED } from './evidence.ts';

type Results = Pick<TargetReport, 'rows' | 'checks' | 'facts' | 'model'>;

interface Standing {
  checks: Check[];
  /** Why it is not proven. An excused one stays so in the report, and does not block. */
  gap?: { result: 'fail' | 'not-verified'; text: string; excused: boolean };
}

const IDS_SHOWN = 3;

/** Undefined when no change type is selected. */
export function buildChecklist(changes: Change[], results: Results): ChecklistRow[] | undefined {
  if (changes.length === 0) return undefined;
  return CHANGE_TYPES.map((id) => {
    const needs = needsOf(id, results);
    const words = needs.flatMap(({ what, extra }) => (extra ? [] : what)).join(', ');
    const row = { id, title: CHANGE_TITLES[id], required: words.replace(/^./, (first) => first.toUpperCase()) };
    const own = changes.filter((change) => change.id === id);
    const change = own.find(({ selected }) => selected === 'named') ?? own[0];
    if (!change) return { ...row, result: 'not-applicable', reason: 'Not selected.', checks: [], blocking: false };

    const standings = needs.map((need) => standingOf(need, results));
    const checks = [...new Set(standings.flatMap((standing) => standing.checks))];
    const gaps = standings.flatMap(({ gap }) => gap ?? []);
    return {
      ...row,
      selected: change.selected,
      because: change.because,
      result: gaps.some(({ result }) => result === 'fail') ? 'fail' : gaps.length > 0 ? 'not-verified' : 'pass',
      reason: gaps.length > 0 ? describeGaps(needs, standings) : describePass(checks, results),
      checks: checks.map((check) => ({ layer: check.layer, id: check.id })),
      blocking: gaps.some(({ excused }) => !excused),
    };
  });
}

/** Whether the evidence for "Model compatibility" is there, selected or not. */
export function provesModel(results: Results): boolean {
  return needsOf('model', results).every((need) => !standingOf(need, results).gap);
}

function needsOf(id: ChangeType, { rows }: Results): Need[] {
  const hasNoAcp = rows.some((row) => row.id === 'acp' && row.result === 'not-applicable');
  return id === 'model' && hasNoAcp ? MODEL_OF_A_CLI : REQUIRED[id];
}

function standingOf(need: Need, results: Results): Standing {
  const rows = results.rows.filter(({ id }) => id in need.checks);
  const related = results.checks.filter((check) => isEvidence(check, need) && !(need.extra && check.skipped));
  const checks = related.filter(({ result }) => result !== 'not-applicable');
  const missing = (text: string, excused = false): Standing => ({
    checks,
    gap: { result: 'not-verified', text, excused },
  });

  if (need.live && !related.some((check) => modelsOf(check, results).includes('live'))) {
    return { ...missing('A scripted turn does not count. Run with CANARY_MODEL=live.'), checks: [] };
  }
  const failed = checks.filter(({ result }) => result === 'fail');
  const unseen = checks.filter(({ result }) => result === 'not-verified');
  const open = unseen.filter(({ excusedBy }) => !excusedBy);
  if (failed.length > 0) {
    const known = failed.every(({ excusedBy }) => excusedBy);
    const isOld = failed.some(({ excusedBy }) => excusedBy === 'already-broken');
    const rest = open.length > 0 ? `, and ${ids(open)} could not be verified` : '';
    const text = `${ids(failed)} failed${known ? ` (${isOld ? 'already broken' : 'known'})` : ''}${rest}.`;
    return { checks, gap: { result: 'fail', text, excused: known && open.length === 0 } };
  }
  const [first] = need.extra ? [] : [...open, ...unseen];
  if (first) {
    const row = rows.find(({ id }) => id === first.layer);
    const text = row?.ran ? `${ids(unseen)} could not be verified. ${first.reason}` : `${row?.title} did not run.`;
    return missing(text, open.length === 0);
  }
  if (checks.some(passed) || need.extra) return { checks: checks.filter(passed) };
  if (related.length > 0 && (need.optional || need.facts?.some((label) => results.facts[label]))) return { checks };
  const [layer = ''] = Object.keys(need.checks);
  return missing(related[0]?.reason ?? rows[0]?.reason ?? `${STANDARD_ROWS.get(layer)} did not run.`);
}

function isEvidence({ layer, id }: Check, need: Need): boolean {
  const patterns = Object.hasOwn(need.checks, layer) ? need.checks[layer] : undefined;
  return patterns?.some((each) => (each.endsWith('*') ? id.startsWith(each.slice(0, -1)) : id === each)) ?? false;
}

/** Needs that lack the same thing share a sentence. */
function describeGaps(needs: Need[], standings: Standing[]): string {
  const byText = new Map<string, string[]>();
  for (const [index, { gap }] of standings.entries()) {
    if (gap) byText.set(gap.text, [...(byText.get(gap.text) ?? []), needs[index]?.what ?? '']);
  }
  return [...byText].map(([text, whats]) => `For ${whats.join(', ')}: ${text}`).join(' ');
}

function describePass(checks: Check[], { rows }: Results): string {
  const basis = new Set(rows.flatMap((row) => (checks.some(({ layer }) => layer === row.id) ? row.basis : [])));
  return `${count(checks.length, 'check')} passed.${basis.size > 0 ? ` Tested against: ${[...basis].join(', ')}.` : ''}`;
}

function ids(checks: Check[]): string {
  const shown = checks.slice(0, IDS_SHOWN).map(({ id }) => `\`${id}\``);
  return shown.join(', ') + (checks.length > IDS_SHOWN ? ` and ${checks.length - IDS_SHOWN} more` : '');
}
