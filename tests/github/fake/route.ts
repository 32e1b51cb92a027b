import type { FakeRepository, FakeUser } from './fake-repository.ts';

/** A request that has passed authentication and the rate limit, for a repository that its caller can see. */
export interface Call {
  request: Request;
  query: URLSearchParams;
  params: Record<string, string>;
  user: FakeUser | undefined;
  repository: FakeRepository;
}

export interface Route {
  method: 'get' | 'post' | 'patch';
  /** Below `/repos/:owner/:repo`. */
  path: string;
  answer(call: Call): Response | Promise<Response>;
}

export function webUrl(repository: FakeRepository, path: string): string {
  return `https://github.com/${repository.name}/${path}`;
}
