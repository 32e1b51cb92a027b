// The sections for several targets: one table, with a line for each.
import { type Headline, targetHeadline } from '../headline.ts';
import { STANDARD_ROWS } from '../rows.ts';
import type { Report, TargetReport } from '../schema.ts';
import type { SharedCause } from '../shared-causes.ts';
import { resultLabel } from '../wording.ts';
import { leavesModelOpen, MODEL_NOT_PROVEN } from './markdown-conclusion.ts';
import { brief, cut, limited, names, notShown, type Room } from './markdown-room.ts';
import { factLine, reproducer } from './markdown-target.ts';
import { bullets, collapsed, section, table } from './markdown-text.ts';

/** Beyond this, a table is of no use to a reader, and would not fit in a comment. */
const MAX_LINES = 300;
const SHARED_FACTS = ['PR', 'PR head', 'Image', 'Digest', 'Platform and runtime'];

export function matrixSections(report: Report, causes: SharedCause[], room: Room): string[] {
  const targets = report.targets.toSorted((a, b) => Number(!a.blockers.length) - Number(!b.blockers.length));
  return [
    ...section('Test target', testTargets(report, targets, room)),
    ...section('Results', results(report, targets, causes, room)),
    ...section('Conclusion', conclusion(report, targets, room)),
  ];
}

/** What all targets share, and then what tells them apart. */
function testTargets(report: Report, targets: TargetReport[], room: Room): string[] {
  const isShared = (label: string): boolean => new Set(targets.map(({ facts }) => facts[label])).size === 1;
  const shared = SHARED_FACTS.filter((label) => isShared(label) && targets[0]?.facts[label]);
  const own = ({ name, facts, baseline }: TargetReport): string => {
    const labels = ['Agent', 'PR head', 'Image', 'Digest'].filter((label) => facts[label] && !shared.includes(label));
    const parts = [
      ...labels.map((label) => factLine(label, facts[label], room)),
      ...(baseline ? [factLine('Baseline', baseline.name, room)] : []),
    ];
    return [names([name], room), ...parts].join('. ');
  };
  return [
    ...bullets([
      `${targets.length} targets`,
      ...shared.map((label) => factLine(label, targets[0]?.facts[label], room)),
    ]),
    ...collapsed(
      'Each target',
      room.extras ? [...bullets(targets.map(own)), ...reproducer(report, targets, room)] : [],
    ),
  ];
}

function results(report: Report, targets: TargetReport[], causes: SharedCause[], room: Room): string[] {
  const ran = targets.flatMap(({ rows }) => rows.filter((row) => row.ran && !STANDARD_ROWS.has(row.id)));
  const others = [...new Map(ran.map(({ id, title }) => [id, cut(title, room)]))].slice(0, room.items);
  const layers = [...STANDARD_ROWS, ...others];
  const numbersOf = new Map<TargetReport, number[]>();
  for (const [index, sightings] of causes.slice(0, room.causes).entries()) {
    for (const { target } of sightings) numbersOf.set(target, [...(numbersOf.get(target) ?? []), index + 1]);
  }
  const line = (target: TargetReport): string[] => {
    const numbers = numbersOf.get(target) ?? [];
    const cells = layers.map(([id]) => {
      const row = target.rows.find((each) => each.id === id);
      return row ? resultLabel(row) : '';
    });
    const listed = [...numbers, ...notShown(target.causes, numbers.length)].join(', ');
    return [cut(target.name, room), targetHeadline(report, target).label, listed, ...cells];
  };
  const limit = room.items > 0 ? MAX_LINES : MAX_LINES / 10;
  const columns = ['Target', 'Verdict', 'Causes', ...layers.map(([, title]) => title)];
  return [table(columns, targets.slice(0, limit).map(line)), ...notShown(targets, limit)];
}

function conclusion(report: Report, targets: TargetReport[], room: Room): string[] {
  const headlines = targets.map((target) => ({ name: target.name, ...targetHeadline(report, target) }));
  const namesIn = (state: Headline['state']): string[] =>
    headlines.filter((each) => each.state === state).map(({ name }) => name);
  const sentence = (state: Headline['state'], words: string): string[] =>
    namesIn(state).length > 0 ? [`${words}: ${names(namesIn(state), room, room.items * 2)}.`] : [];
  const unready = headlines.filter(({ state }) => state === 'not-ready');
  const why = (detail: string): string => {
    const some = unready.filter((each) => each.detail === detail).map(({ name }) => name);
    return `Not ready: ${names(some, room)}. ${brief(detail, room)}`;
  };
  const isWhole = namesIn('ready').length === targets.length;
  return [
    ...bullets([
      ...sentence('blocked', 'Blocked'),
      ...limited([...new Set(unready.map(({ detail }) => detail))], room.items, why),
      ...sentence('ready-in-part', 'Ready for a gate that needs only the rows that were verified'),
      ...sentence('ready', 'Ready'),
      ...(targets.some(leavesModelOpen) ? [`Not proven: ${MODEL_NOT_PROVEN}`] : []),
    ]),
    `**Ready for the next gate:** ${report.ready ? (isWhole ? 'yes.' : 'yes, if that gate needs only the rows that were verified.') : 'no.'}`,
  ];
}
