import { posix } from 'node:path';
import { type FakePull, type FakeRepository, sha1 } from './fake-repository.ts';
import { notFound, page } from './rest-conventions.ts';
import { type Route, webUrl } from './route.ts';

export const CODE_ROUTES: Route[] = [
  {
    method: 'get',
    path: '/pulls',
    answer({ request, query, repository }): Response {
      const state = query.get('state') ?? 'open';
      // GitHub ignores a `head` with no owner.
      const [owner, branch] = query.get('head')?.split(':') ?? [];
      const pulls = repository.pulls
        .filter((pull) => state === 'all' || pull.state === state)
        .filter((pull) => !branch || (pull.owner.toLowerCase() === owner?.toLowerCase() && pull.branch === branch));
      return page(
        request,
        pulls.toReversed().map((pull) => pullJson(repository, pull)),
      );
    },
  },
  {
    method: 'get',
    path: '/pulls/:number',
    answer({ params, repository }): Response {
      const pull = repository.pulls.find(({ number }) => number === Number(params.number));
      return pull ? Response.json({ ...pullJson(repository, pull), mergeable: pull.mergeable }) : notFound();
    },
  },
  {
    method: 'get',
    path: '/pulls/:number/files',
    answer({ request, params, repository }): Response {
      const pull = repository.pulls.find(({ number }) => number === Number(params.number));
      if (!pull) return notFound();
      const [base = {}, head = {}] = [repository.main, pull.head].map((sha) => repository.commits.get(sha));
      const changed = Object.keys({ ...base, ...head }).filter((path) => base[path] !== head[path]);
      return page(
        request,
        changed.map((filename) => ({ filename })),
      );
    },
  },
  {
    method: 'get',
    path: '/git/trees/:sha',
    answer({ params, query, repository }): Response {
      const files = repository.commits.get(params.sha ?? '');
      if (!files) return notFound();
      const entries = new Map<string, { path: string; mode: string; type: string; sha: string }>();
      for (const [path, content] of Object.entries(files)) {
        entries.set(path, { path, mode: '100644', type: 'blob', sha: sha1(content) });
        for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
          const sha = sha1(`${entries.get(folder)?.sha} ${path} ${content}`);
          entries.set(folder, { path: folder, mode: '040000', type: 'tree', sha });
        }
      }
      const tree = [...entries.values()].filter(({ path }) => query.has('recursive') || !path.includes('/'));
      const limit = repository.maxTreeEntries;
      return Response.json({ sha: params.sha, tree: tree.slice(0, limit), truncated: tree.length > limit });
    },
  },
];

function pullJson(repository: FakeRepository, pull: FakePull): object {
  return {
    number: pull.number,
    state: pull.state,
    draft: pull.draft,
    html_url: webUrl(repository, `pull/${pull.number}`),
    created_at: pull.createdAt,
    head: { sha: pull.head, ref: pull.branch, label: `${pull.owner}:${pull.branch}` },
    base: { sha: repository.main, ref: 'main' },
  };
}
