import type { Freshness } from '../config/target-pull-request.ts';
import { type GitHub, isStatus } from './client.ts';
import type { PullRequest } from './pull-request.ts';

const FILES_SHOWN = 5;

interface Tree {
  truncated: boolean;
  tree: { path: string; type: string; mode: string; sha: string }[];
}

/** How an image that was built from the commit `built` stands to the pull request's head. */
export async function evaluateFreshness(
  github: GitHub,
  pull: PullRequest,
  built: string,
  docs: readonly string[],
): Promise<Freshness> {
  if (built === pull.head) return { state: 'current', message: `The image was built from the head, ${built}.` };
  const moved = `The image was built from ${built}, not from the head, ${pull.head}.`;
  const changed = await changedFiles(github, pull.repository, built, pull.head);
  if (typeof changed === 'string') return { state: 'unknown', message: `${moved} ${changed}` };
  if (changed.length === 0) return { state: 'current', message: `${moved} The two commits have the same files.` };

  // This file is bundled into the Vitest config, where a static import would be paid for by every run.
  const { default: picomatch } = await import('picomatch');
  const isDocs = picomatch([...docs], { dot: true });
  const runtime = changed.filter((path) => !isDocs(path));
  return runtime.length === 0
    ? { state: 'docs-only', message: `${moved} Only documentation differs: ${listFiles(changed)}.` }
    : { state: 'stale', message: `${moved} It is stale, because these differ: ${listFiles(runtime)}.` };
}

/**
 * The paths that differ, or why they cannot be told. GitHub's own comparison stops at 300 files and starts from the
 * merge base, which after a force push hides what was dropped and shows what was not changed. Trees are exact.
 */
async function changedFiles(github: GitHub, repository: string, ...commits: string[]): Promise<string[] | string> {
  const sides: Map<string, string>[] = [];
  for (const commit of commits) {
    let answer: Tree;
    try {
      answer = await github.get(`/repos/${repository}/git/trees/${encodeURIComponent(commit)}`, { recursive: 1 });
    } catch (error) {
      if (!isStatus(error, 404, 422)) throw error;
      return `What differs is unknown, because ${repository} has no commit ${commit}.`;
    }
    if (answer.truncated) return 'What differs is unknown, because the repository has more files than GitHub lists.';
    const files = answer.tree.filter((entry) => entry.type !== 'tree');
    sides.push(new Map(files.map((entry) => [entry.path, `${entry.mode} ${entry.sha}`])));
  }
  const paths = new Set(sides.flatMap((side) => [...side.keys()]));
  return [...paths].filter((path) => sides[0]?.get(path) !== sides[1]?.get(path)).sort();
}

function listFiles(paths: string[]): string {
  const shown = paths.slice(0, FILES_SHOWN).map((path) => JSON.stringify(path));
  return shown.join(', ') + (paths.length > FILES_SHOWN ? ` and ${paths.length - FILES_SHOWN} more` : '');
}
