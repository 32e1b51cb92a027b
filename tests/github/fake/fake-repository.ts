import { createHash } from 'node:crypto';
import { timestamp } from './rest-conventions.ts';

export interface FakeUser {
  /** An app's token has none. */
  login?: string;
  /** For an app's token: the author of what it writes. The default is that of GitHub Actions. */
  bot?: string;
  canWrite: boolean;
}

export interface FakePull {
  number: number;
  head: string;
  branch: string;
  /** The owner of the repository that holds the branch. */
  owner: string;
  state: 'open' | 'closed';
  draft: boolean;
  /** Null while GitHub is still computing it. */
  mergeable: boolean | null;
  createdAt: string;
}

export interface FakeComment {
  id: number;
  pull: number;
  author: string;
  body: string;
}

export interface FakeJob {
  name: string;
  conclusion?: string;
  /** Without timestamps. Undefined is a log that has expired. */
  log?: string[];
}

export interface FakeRun {
  id: number;
  workflow: string;
  event: string;
  headSha: string;
  branch: string;
  actor: string;
  status: 'queued' | 'in_progress' | 'completed';
  conclusion: string | null;
  createdAt: string;
  jobs: FakeJob[];
}

export interface FakeWorkflow {
  name: string;
  /** Its `workflow_dispatch` inputs. Without them it has no such trigger. */
  inputs?: Record<string, { required?: boolean; options?: string[] }>;
  /** Gets each run that a dispatch starts. The run stays queued until something changes it. */
  onDispatch?(run: FakeRun, inputs: Record<string, string>): void;
}

/** The state behind the GitHub fake. Tests change it directly. */
export class FakeRepository {
  readonly name: string;
  isPrivate = false;
  /** Whether a dispatch names its run. Older GitHub Enterprise servers do not. */
  runDetails: 'given' | 'ignored' | 'refused' = 'given';
  /** A larger tree is listed as truncated. */
  maxTreeEntries = 100_000;
  /** By token. */
  readonly users = new Map<string, FakeUser>();
  /** Each commit's files, as content by path. */
  readonly commits = new Map<string, Record<string, string>>();
  readonly pulls: FakePull[] = [];
  /** Oldest first. */
  readonly comments: FakeComment[] = [];
  /** By file name. */
  readonly workflows = new Map<string, FakeWorkflow>();
  /** Oldest first. */
  readonly runs: FakeRun[] = [];
  /** The commit of `main`. */
  readonly main: string;

  constructor(name: string) {
    this.name = name;
    this.main = this.commit({});
  }

  commit(files: Record<string, string>): string {
    const sha = sha1(`commit ${this.commits.size}`);
    this.commits.set(sha, files);
    return sha;
  }

  addPull(fields: Pick<FakePull, 'number' | 'head'> & Partial<FakePull>): FakePull {
    const pull: FakePull = {
      branch: `branch-${fields.number}`,
      owner: 'contributor',
      state: 'open',
      draft: false,
      mergeable: null,
      createdAt: timestamp(),
      ...fields,
    };
    this.pulls.push(pull);
    return pull;
  }

  /** Unless `fields` say otherwise, a dispatch on `main` that has succeeded. */
  addRun(fields: Pick<FakeRun, 'workflow'> & Partial<FakeRun>): FakeRun {
    const run: FakeRun = {
      id: 29_000_000_001 + this.runs.length,
      event: 'workflow_dispatch',
      headSha: this.main,
      branch: 'main',
      actor: 'maintainer',
      status: 'completed',
      conclusion: 'success',
      createdAt: timestamp(),
      jobs: [],
      ...fields,
    };
    this.runs.push(run);
    return run;
  }
}

export function sha1(text: string): string {
  return createHash('sha1').update(text).digest('hex');
}
