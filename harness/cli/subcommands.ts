import type { Command } from 'commander';

export interface Subcommand {
  /** One line for `agent-canary --help`. */
  summary: string;
  /** The file's `define` adds the options and the action. It throws a UsageError or sets `process.exitCode` to fail. */
  load(): Promise<{ define(command: Command): void }>;
}

/** Only the subcommand that is asked for gets loaded, so none pays for another's imports. */
export const SUBCOMMANDS: Record<string, Subcommand> = {
  init: { summary: 'Set up this project, and draft an adapter for an agent', load: () => import('./init/command.ts') },
  preview: {
    summary: "Build a pull request's preview image, and check that it is current",
    load: () => import('./preview.ts'),
  },
  accept: {
    summary: "Make a report's failures known failures, in a file to commit",
    load: () => import('./accept/command.ts'),
  },
  model: {
    summary: 'Serve the scripted model to an agent that you start by hand',
    load: () => import('./model.ts'),
  },
  login: { summary: "Log an image's agent in, and keep the login for live mode", load: () => import('./login.ts') },
  interactive: {
    summary: "Work the agent's own CLI yourself, and record the steps for the next report",
    load: () => import('./interactive.ts'),
  },
  doctor: {
    summary: 'Say why an installed agent CLI, or the container engine, cannot do real work',
    load: () => import('./doctor.ts'),
  },
  probe: { summary: 'Find one agent CLI and ask for its version', load: () => import('./probe.ts') },
  test: { summary: "Give one agent CLI the doctor's task, and show its output", load: () => import('./test.ts') },
  'shadow-selftest': {
    summary: 'Read from a Canopy node as one agent, and print the evidence pack',
    load: () => import('./shadow-selftest.ts'),
  },
  comment: {
    summary: 'Post the report on its pull request, or update the comment',
    load: () => import('./comment.ts'),
  },
  matrix: { summary: 'Print the nightly jobs: one for each variant and platform', load: () => import('./matrix.ts') },
  rollout: {
    summary: 'Set a released image in one Kubernetes deployment, verify it, and roll back if it fails',
    load: () => import('./rollout/command.ts'),
  },
  rollback: {
    summary: 'Put back the image that a rollout recorded, and verify it',
    load: () => import('./rollback.ts'),
  },
  merge: { summary: 'Join the reports of several runs or jobs into one', load: () => import('./merge.ts') },
  clean: {
    summary: 'Remove the containers and volumes that runs have left, and saved logins',
    load: () => import('./clean.ts'),
  },
};
