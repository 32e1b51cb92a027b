import type { FakeComment } from './fake-repository.ts';
import { failure, notFound, page } from './rest-conventions.ts';
import { type Call, type Route, webUrl } from './route.ts';

const MAX_BODY_CHARACTERS = 65_536;
let nextId = 3_000_000_001;

export const COMMENT_ROUTES: Route[] = [
  {
    method: 'get',
    path: '/issues/:number/comments',
    answer(call): Response {
      const comments = call.repository.comments.filter(({ pull }) => pull === Number(call.params.number));
      return page(
        call.request,
        comments.map((comment) => commentJson(call, comment)),
      );
    },
  },
  {
    method: 'post',
    path: '/issues/:number/comments',
    async answer(call): Promise<Response> {
      const { comments, pulls } = call.repository;
      const pull = Number(call.params.number);
      if (!pulls.some(({ number }) => number === pull)) return notFound();
      const body = await bodyOf(call);
      if (body instanceof Response) return body;
      const comment = { id: nextId++, pull, author: authorOf(call), body };
      comments.push(comment);
      return Response.json(commentJson(call, comment), { status: 201 });
    },
  },
  {
    method: 'patch',
    path: '/issues/comments/:id',
    async answer(call): Promise<Response> {
      const comment = call.repository.comments.find(({ id }) => id === Number(call.params.id));
      if (!comment) return notFound();
      const body = await bodyOf(call);
      if (body instanceof Response) return body;
      // Write access is enough to edit anyone's comment.
      if (!call.user?.canWrite && comment.author !== authorOf(call)) return failure(403, 'Must have admin rights.');
      comment.body = body;
      return Response.json(commentJson(call, comment));
    },
  },
];

/** The text to write, or the refusal. Any person may comment, but an app needs write access. */
async function bodyOf({ request, user }: Call): Promise<string | Response> {
  if (!user) return failure(401, 'Requires authentication');
  if (!user.login && !user.canWrite) return failure(403, 'Resource not accessible by integration');
  const { body } = (await request.json()) as { body?: unknown };
  const isValid = typeof body === 'string' && body !== '' && [...body].length <= MAX_BODY_CHARACTERS;
  return isValid ? body : failure(422, 'Validation Failed');
}

function authorOf({ user }: Call): string {
  return user?.login ?? user?.bot ?? 'github-actions[bot]';
}

function commentJson({ repository }: Call, { id, pull, author, body }: FakeComment): object {
  return { id, body, user: { login: author }, html_url: webUrl(repository, `pull/${pull}#issuecomment-${id}`) };
}
