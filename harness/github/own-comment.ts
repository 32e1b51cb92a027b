import { HarnessError, UsageError } from '../base/errors.ts';
import { type GitHub, HOW_TO_LOG_IN, isStatus } from './client.ts';
import type { PullRequest } from './pull-request.ts';

const ACTIONS_BOT = 'github-actions[bot]';

export interface Comment {
  id: number;
  body: string;
  html_url: string;
  /** Null once the account is deleted. */
  user: { login: string } | null;
}

/** Whose comments the token writes. An app's token cannot ask, so the user names it in `app`, unless it is Actions. */
export async function whoAmI(github: GitHub, app: string | undefined, env: NodeJS.ProcessEnv): Promise<string> {
  if (!github.hasToken) throw new UsageError(`A comment needs a token. ${HOW_TO_LOG_IN}`);
  try {
    return (await github.get<{ login: string }>('/user')).login;
  } catch (error) {
    if (!isStatus(error, 403)) throw error;
    if (app) return `${app.trim().replace(/\[bot\]$/i, '')}[bot]`;
    if (env.GITHUB_ACTIONS === 'true') return ACTIONS_BOT;
    throw new UsageError("The token is an app's, and GitHub does not say which. Give the app's name with --app.");
  }
}

/** The oldest comment by `author` that starts with `marker`. Anyone can copy a marker, and a reply may quote one. */
export async function findOwnComment(
  github: GitHub,
  { repository, number }: PullRequest,
  { author, marker }: { author: string; marker: string },
): Promise<Comment | undefined> {
  for await (const comment of github.each<Comment>(`/repos/${repository}/issues/${number}/comments`)) {
    if (isBy(comment, author) && comment.body.startsWith(marker)) return comment;
  }
  return undefined;
}

/** Edits `existing`, or else posts a new comment. */
export async function writeComment(
  github: GitHub,
  pull: PullRequest,
  { author, existing, body }: { author: string; existing: Comment | undefined; body: string },
): Promise<Comment> {
  const issues = `/repos/${pull.repository}/issues`;
  let written: Comment | undefined;
  try {
    written = existing
      ? await github.send('PATCH', `${issues}/comments/${existing.id}`, { body })
      : await github.send('POST', `${issues}/${pull.number}/comments`, { body });
  } catch (error) {
    // It was deleted since it was found.
    if (existing && isStatus(error, 404)) return writeComment(github, pull, { author, existing: undefined, body });
    if (!isStatus(error, 403, 404)) throw error;
    throw new HarnessError(
      `${error.message} The token needs write permission on pull requests. A fork's pull_request run never has it, so comment from a workflow_run workflow (docs/ci.md).`,
    );
  }
  if (written && isBy(written, author)) return written;
  throw new HarnessError(
    `The comment was written as ${written?.user?.login}, not as ${author}, so the next run would not find it. Give the app's name with --app.`,
  );
}

function isBy({ user }: Comment, author: string): boolean {
  return user?.login.toLowerCase() === author.toLowerCase();
}
