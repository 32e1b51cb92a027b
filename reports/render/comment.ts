// The pull request comment: a hidden stamp, a notice of how the report stands to the head, and the report.

import type { Report } from '../schema.ts';
import { renderMarkdown } from './markdown.ts';

export const COMMENT_MARKER = '<!-- agent-canary report';
const MAX_HEADS = 5;
const END_OF_NOTICE = '<!-- agent-canary body -->';
const COMMIT = /^[0-9a-f]{40,64}$/;

/** What a comment says, apart from the notice, which depends on the head at the time of writing. */
export interface CommentContent {
  /** The commits that the pull request was at when the report's runs began. */
  heads: string[];
  text: string;
}

/** `link` is the address of the report's page, and `footer` is Markdown. */
export function commentOf(report: Report, link: string | undefined, footer: string): CommentContent {
  const recorded = report.targets.flatMap(({ pullRequests = [] }) => pullRequests.flatMap(({ head }) => head ?? []));
  const heads = [...new Set(recorded.filter((head) => COMMIT.test(head)))].slice(0, MAX_HEADS);
  return { heads, text: `${renderMarkdown(report, link)}${footer && `\n${footer}\n`}` };
}

export function renderComment(content: CommentContent, head: string): string {
  const stamp = `${COMMENT_MARKER} heads=${content.heads.join(',')} -->`;
  return `${stamp}\n${notice(content, head)}${END_OF_NOTICE}\n\n${content.text}`;
}

/** Undefined if someone has edited the hidden lines away. */
export function parseComment(body: string): CommentContent | undefined {
  const heads = /^[^\n]* heads=([0-9a-f,]*) -->/.exec(body)?.[1];
  const end = body.indexOf(END_OF_NOTICE);
  if (heads === undefined || end < 0) return undefined;
  return { heads: heads.split(',').filter(Boolean), text: body.slice(end + END_OF_NOTICE.length).trimStart() };
}

export function standingOf({ heads }: CommentContent, head: string): 'current' | 'stale' | 'unknown' {
  if (!heads.length) return 'unknown';
  return heads.every((tested) => tested === head) ? 'current' : 'stale';
}

function notice(content: CommentContent, head: string): string {
  const old = content.heads.filter((tested) => tested !== head).map((tested) => `\`${tested}\``);
  return {
    current: '',
    stale: `> [!WARNING]\n> **Stale.** This report is for ${old.join(' and ')}, and the head has moved to \`${head}\`. What it says of readiness no longer holds. Run the canary again.\n\n`,
    unknown: '> [!NOTE]\n> This report does not record which commit it tested, so it may not be for the head.\n\n',
  }[standingOf(content, head)];
}
