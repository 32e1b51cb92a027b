import { http } from 'msw/core/http';
import { serve } from '../../../harness/fakes/serve.ts';
import { ACTIONS_ROUTES, downloadLog } from './actions-routes.ts';
import { CODE_ROUTES } from './code-routes.ts';
import { COMMENT_ROUTES } from './comment-routes.ts';
import type { FakeRepository, FakeUser } from './fake-repository.ts';
import { failure, notFound, RateLimit } from './rest-conventions.ts';
import type { Route } from './route.ts';

const ROUTES: Route[] = [...CODE_ROUTES, ...ACTIONS_ROUTES, ...COMMENT_ROUTES];

export interface FakeGitHub {
  /** The value for `GITHUB_API_URL`. */
  readonly url: string;
  /** Each request's method, path and query. */
  readonly requests: string[];
  readonly limits: { user: RateLimit; anonymous: RateLimit };
  /** Runs before each request, to change the state as time would. A response from it is sent instead. */
  before?(request: Request): Response | undefined;
  close(): Promise<void>;
}

/** GitHub's REST API for one repository, with its paging, errors and rate limits. */
export async function startFakeGitHub(repository: FakeRepository): Promise<FakeGitHub> {
  const requests: string[] = [];
  const limits = { user: new RateLimit(5000), anonymous: new RateLimit(60) };

  async function admit(request: Request, answer: (user?: FakeUser) => Response | Promise<Response>): Promise<Response> {
    const { pathname, search } = new URL(request.url);
    requests.push(`${request.method} ${pathname}${search}`);
    const instead = fake.before?.(request);
    if (instead) return instead;
    if (!request.headers.get('user-agent')) return failure(403, 'Request forbidden by administrative rules.');
    const token = request.headers.get('authorization')?.replace(/^(bearer|token) /i, '');
    const user = token === undefined ? undefined : repository.users.get(token);
    if (token !== undefined && !user) return failure(401, 'Bad credentials');
    const limit = user ? limits.user : limits.anonymous;
    return limit.stamp(limit.take() ? await answer(user) : failure(403, 'API rate limit exceeded.'));
  }

  const served = await serve(
    [
      ...ROUTES.map(({ method, path, answer }) =>
        http[method]<Record<string, string>>(`*/repos/:owner/:repo${path}`, ({ request, params }) =>
          admit(request, (user) => {
            const isThisOne = `${params.owner}/${params.repo}`.toLowerCase() === repository.name.toLowerCase();
            if (!isThisOne || (repository.isPrivate && !user)) return notFound();
            return answer({ request, query: new URL(request.url).searchParams, params, user, repository });
          }),
        ),
      ),
      http.get('*/user', ({ request }) =>
        admit(request, (user) => {
          if (!user) return failure(401, 'Requires authentication');
          return user.login
            ? Response.json({ login: user.login })
            : failure(403, 'Resource not accessible by integration');
        }),
      ),
      http.get('*/logs/:job', ({ params }) => downloadLog(repository, Number(params.job))),
    ],
    { onUnknown: (request) => admit(request, notFound) },
  );
  const fake: FakeGitHub = { url: `http://127.0.0.1:${served.port}`, requests, limits, close: served.close };
  return fake;
}
