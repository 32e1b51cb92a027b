import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { PRESETS } from '../../presets/index.ts';
import { readReport } from '../../reports/read-report.ts';
import {
  COMMENT_MARKER,
  type CommentContent,
  commentOf,
  parseComment,
  renderComment,
  standingOf,
} from '../../reports/render/comment.ts';
import type { Report } from '../../reports/schema.ts';
import { UsageError } from '../base/errors.ts';
import { show } from '../base/json.ts';
import { userPath } from '../base/user-paths.ts';
import { asLink, reportLink, requireLink } from '../config/report-link.ts';
import { outputFolder } from '../config/variables.ts';
import { GitHub } from '../github/client.ts';
import { findOwnComment, whoAmI, writeComment } from '../github/own-comment.ts';
import {
  choosePullRequest,
  getPullRequest,
  type PullRequest,
  parsePullNumber,
  pullRequestsFrom,
} from '../github/pull-request.ts';
import { repositoryOf } from '../plan/repository.ts';
import { loadProjectConfig } from './project-config.ts';

export interface CommentOptions {
  pr?: string;
  branch?: string;
  repo?: string;
  link?: string;
  app?: string;
  refresh?: boolean;
  dryRun?: boolean;
}

interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Takes the comment of a dry run, which is all that goes to stdout. */
  print(text: string): void;
  log(line: string): void;
}

export function define(command: Command): void {
  const branch = new Option('--branch <owner:branch>', 'comment only on the pull request from this branch');
  command
    .argument('[report]', 'a report.json, or its folder (default: CANARY_OUT, or canary-report)')
    .option('--pr <number-or-url>', "the pull request (default: CANARY_PR, the report's, or the current branch's)")
    .addOption(branch.argParser(matching(/^[^:\s]+:\S+$/, 'Give it as owner:branch.')).conflicts('pr'))
    .option(
      '--repo <owner/name>',
      "default: the config's repository",
      matching(/^[\w.-]+\/[\w.-]+$/, 'Give it as owner/name.'),
    )
    .option('--link <url>', 'where the full report is kept (default: CANARY_LINK)', parseLink)
    .option('--app <name>', 'the GitHub App whose token this is, if it is not that of GitHub Actions')
    .option('--refresh', 'post no report, and only mark the comment as stale if the head has moved')
    .option('--dry-run', 'print the comment, and change nothing')
    .action((path: string | undefined, options: CommentOptions) =>
      comment(path, options, { cwd: process.cwd(), env: process.env, print: console.log, log: console.error }),
    );
}

export async function comment(path: string | undefined, options: CommentOptions, around: Surroundings): Promise<void> {
  const { env, print, log } = around;
  if (!options.link) requireLink(env);
  const report = options.refresh ? undefined : await reportAt(path, around);
  const repository = options.repo ?? (await defaultRepository(env));
  const github = await GitHub.connect({ env, log });
  const pull = await pullRequestFor(github, repository, report, options, around);
  if (!pull) return log(`${repository} has no open pull request from ${options.branch}, so there is nothing to do.`);

  // A dry run can do without a token, but then cannot tell which comment is its own.
  const author = options.dryRun && !github.hasToken ? '' : await whoAmI(github, options.app, env);
  const existing = author ? await findOwnComment(github, pull, { author, marker: COMMENT_MARKER }) : undefined;
  const posted = existing && parseComment(existing.body);
  const content = report ? commentOf(report, options.link ?? reportLink(env), footerOf(repository, options)) : posted;
  if (!content) return log(`${pull.url} has no report to refresh.`);
  const is = (state: string, some?: CommentContent): boolean => Boolean(some && standingOf(some, pull.head) === state);
  if (is('stale', content) && is('current', posted)) {
    return log(
      `This report is stale, and the one that is posted is for the head, so that one stays: ${existing?.html_url}`,
    );
  }

  const body = renderComment(content, pull.head);
  const stale = is('stale', content) ? ' It is marked as stale, because the head has moved.' : '';
  if (options.dryRun) {
    print(body);
    return log(
      `Dry run. This would ${existing ? `replace ${existing.html_url}` : `be posted on ${pull.url}`}.${stale}`,
    );
  }
  if (existing?.body.trimEnd() === body.trimEnd()) return log(`Up to date: ${existing.html_url}${stale}`);
  const written = await writeComment(github, pull, { author, existing, body });
  log(`${written.id === existing?.id ? 'Updated' : 'Posted'}: ${written.html_url}${stale}`);
}

async function reportAt(path: string | undefined, { cwd, env }: Surroundings): Promise<Report> {
  const given = path === undefined ? outputFolder(env, cwd) : userPath(path, cwd, env);
  const isFolder = statSync(given, { throwIfNoEntry: false })?.isDirectory() ?? !given.endsWith('.json');
  const report = await readReport(isFolder ? join(given, 'report.json') : given);
  if (!report.selfTest) return report;
  throw new UsageError(
    'This report is a self-test: it ran on the control agent, and says nothing about a pull request. Run the canary on your own agent or image, such as with CANARY_PR.',
  );
}

async function defaultRepository(env: NodeJS.ProcessEnv): Promise<string> {
  const config = await loadProjectConfig();
  if (config.repository === undefined && env.GITHUB_REPOSITORY) return env.GITHUB_REPOSITORY;
  return repositoryOf(config, PRESETS, '`agent-canary comment` without --repo').name;
}

/** A report is posted only on the pull request that it names. With `--branch`, a fork's report cannot pick another. */
async function pullRequestFor(
  github: GitHub,
  repository: string,
  report: Report | undefined,
  { pr, branch }: CommentOptions,
  { cwd, env }: Surroundings,
): Promise<PullRequest | undefined> {
  const tested = report?.targets.flatMap(({ pullRequests = [] }) => pullRequests) ?? [];
  const names = [...new Set(tested.map(({ name }) => name.toLowerCase()))];
  const isNamed = (number: number): boolean => names.every((name) => name === `${repository}#${number}`.toLowerCase());
  const refuse = (where: string): UsageError =>
    new UsageError(
      `The report is for ${show(names.join(', '))}, so it is not posted on ${where}. Run the canary for that pull request.`,
    );

  if (branch) {
    const pulls = await pullRequestsFrom(github, repository, branch);
    const pull = pulls.find(({ number }) => isNamed(number));
    if (pulls.length && !pull) throw refuse(`the pull request from ${branch}`);
    return pull;
  }
  const text = pr ?? env.CANARY_PR?.trim();
  const recorded = /#\d+$/.exec(names[0] ?? '')?.[0];
  const pull =
    !text && recorded
      ? await getPullRequest(github, repository, parsePullNumber(recorded, repository, 'The report'))
      : await choosePullRequest(github, repository, { text, source: pr ? '--pr' : 'CANARY_PR' }, { cwd, env });
  if (!isNamed(pull.number)) throw refuse(`${repository}#${pull.number}`);
  return pull;
}

function footerOf(repository: string, { branch }: CommentOptions): string {
  const owner = (name: string): string | undefined => name.toLowerCase().split(/[:/]/)[0];
  const isFork = branch && owner(branch) !== owner(repository);
  return isFork ? "<sub>It comes from a fork's run, which the fork's code could alter.</sub>" : '';
}

function parseLink(text: string): string {
  const link = asLink(text);
  if (link) return link;
  throw new InvalidArgumentError('Give an http or https URL.');
}

function matching(pattern: RegExp, advice: string): (text: string) => string {
  return (text) => {
    if (pattern.test(text.trim())) return text.trim();
    throw new InvalidArgumentError(advice);
  };
}
