import { reportHeadline } from '../headline.ts';
import type { Report, TargetReport } from '../schema.ts';
import { sharedCauses } from '../shared-causes.ts';
import { title } from '../wording.ts';
import { causeList, problemList } from './markdown-causes.ts';
import { matrixSections } from './markdown-matrix.ts';
import { brief, names, ROOMS, type Room } from './markdown-room.ts';
import { emptySections, targetSections } from './markdown-target.ts';

/** For one target. */
export const MAX_REPORT_LENGTH = 8000;
/** What each further target adds to that. */
const LENGTH_PER_TARGET = 500;
/** GitHub refuses a comment of more than 65,536 characters. This leaves space for what a poster adds. */
export const MAX_COMMENT_LENGTH = 60_000;

/** The pull request comment: the verdict, the causes, and then the guide's sections. `link` is the page's address. */
export function renderMarkdown(report: Report, link?: string): string {
  const more = Math.max(report.targets.length - 1, 0);
  const limit = Math.min(MAX_REPORT_LENGTH + more * LENGTH_PER_TARGET, MAX_COMMENT_LENGTH);
  let text = '';
  for (const room of ROOMS) {
    text = `${blocks(report, link, room).join('\n\n')}\n`;
    if (text.length <= limit) break;
  }
  return text;
}

function blocks(report: Report, link: string | undefined, room: Room): string[] {
  const [first, second] = report.targets;
  const { label, detail } = reportHeadline(report);
  const causes = sharedCauses(report.targets);
  const sections = (): string[] => {
    if (second) return matrixSections(report, causes, room);
    return first ? targetSections(report, first, room) : emptySections();
  };
  return [
    `## ${title(report)}`,
    `**${label}.** ${brief(detail, { ...room, text: room.text * 3 })}`,
    ...(first && !second ? comparedWith(first, room) : []),
    ...problemList(report, detail, room),
    ...causeList(causes, second !== undefined, room),
    ...(link ? [`[The full report, with every check and its evidence](${link})`] : []),
    ...sections(),
    footer(report, link),
  ];
}

/** What "new" is measured against. */
function comparedWith({ name, image, baseline }: TargetReport, room: Room): string[] {
  return baseline?.compared
    ? [`${names([image ?? name], room)} was compared with ${names([baseline.name], room)}.`]
    : [];
}

function footer({ startedAt, durationMs, status }: Report, link: string | undefined): string {
  const took = status === 'unfinished' ? '' : `, took ${(durationMs / 1000).toFixed(1)} s`;
  const more = link ? '' : ' This is a summary: the run also wrote a page with every check and its evidence.';
  return `<sub>Started ${startedAt.slice(0, 19).replace('T', ' ')} UTC${took}.${more}</sub>`;
}
