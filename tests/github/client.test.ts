import { expect, test } from 'vitest';
import { GitHub } from '../../harness/github/client.ts';
import { makeFolder } from '../support/run-canary.ts';
import { failure, secondaryLimit } from './fake/rest-conventions.ts';
import { MAINTAINER, makeWorld } from './world.ts';

const PULLS = '/repos/openabdev/openab/pulls';
const once = (fake, ...responses) => (fake.before = () => responses.shift());

test('follows every page', async (context) => {
  const { repository, connect, fake } = await makeWorld(context);
  for (let number = 1; number <= 230; number++) repository.addPull({ number, head: repository.main });
  const pulls = await (await connect()).list(PULLS);
  expect(new Set(pulls.map((pull) => pull.number)).size).toBe(231);
  expect(fake.requests).toHaveLength(3);
});

test('takes the token to no other server', async (context) => {
  const [{ connect, fake }, other] = [await makeWorld(context), await makeWorld(context)];
  once(fake, Response.json([], { headers: { link: `<${other.fake.url}${PULLS}?page=2>; rel="next"` } }));
  await expect((await connect()).list(PULLS)).rejects.toThrow('gets no token');
  expect(other.fake.requests).toEqual([]);
});

test('sits out a short rate limit, primary or secondary', async (context) => {
  const { connect, fake } = await makeWorld(context);
  const lines = [];
  const github = await connect(MAINTAINER, { log: (line) => lines.push(line) });
  const reset = String(Math.floor(Date.now() / 1000) - 1);
  once(
    fake,
    secondaryLimit(0),
    failure(429, 'API rate limit exceeded', { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset }),
  );
  expect(await github.get(`${PULLS}/1353`)).toMatchObject({ number: 1353 });
  expect(lines).toEqual([expect.stringContaining('Waiting 0 s'), expect.stringContaining('Waiting 1 s')]);
});

test('says when a long rate limit ends, and asks no more', async (context) => {
  const { connect, fake } = await makeWorld(context);
  fake.limits.anonymous.remaining = 0;
  await expect((await connect('')).get(PULLS)).rejects.toThrow(
    /Try again after \d{4}-.*Z\. A token has a far higher limit/,
  );
  once(fake, secondaryLimit());
  await expect((await connect(MAINTAINER, { maxWaitMs: 59_000 })).get(PULLS)).rejects.toThrow('rate limit is used up');
  expect(fake.requests).toHaveLength(2);
});

test('reads again after a server error or a cut connection, but never writes twice', async (context) => {
  const { connect, fake } = await makeWorld(context);
  const github = await connect();
  once(fake, new Response('<html>', { status: 502 }), Response.error());
  expect(await github.get(PULLS)).toHaveLength(1);
  once(fake, failure(502, 'Server Error'));
  await expect(github.send('POST', PULLS, {})).rejects.toThrow('502');
  expect(fake.requests.filter((request) => request.startsWith('POST'))).toHaveLength(1);
});

test('names where a bad token came from, and never its value', async (context) => {
  const { connect, fake } = await makeWorld(context);
  await expect((await connect('expired-token')).get(PULLS)).rejects.toThrow('The token from GITHUB_TOKEN was refused');
  once(fake, failure(400, `Cannot use ${MAINTAINER}`));
  await expect((await connect()).get(PULLS)).rejects.toThrow('Cannot use [redacted]');
  await expect(connect('first-half\nsecond-half')).rejects.toThrow(/^GITHUB_TOKEN has a space(?!.*half)/);
});

test('finds the token in GH_TOKEN, or asks gh for this host', async (context) => {
  const { fake } = await makeWorld(context);
  const gh = `#!/bin/sh\n[ "$*" = "auth token --hostname ${new URL(fake.url).host}" ] && echo ${MAINTAINER}\n`;
  for (const env of [{ GH_TOKEN: ` ${MAINTAINER}\r\n` }, { PATH: makeFolder({ gh }) }]) {
    const github = await GitHub.connect({ env: { GITHUB_API_URL: `${fake.url}/api/v3/`, ...env } });
    expect(await github.get('/user')).toEqual({ login: 'maintainer' });
  }
});

test('explains an address that is not GitHub', async (context) => {
  const { connect, fake } = await makeWorld(context);
  await expect(GitHub.connect({ env: { GITHUB_API_URL: 'not a url' } })).rejects.toThrow(
    'GITHUB_API_URL must be a URL',
  );
  once(fake, new Response('<html>'));
  await expect((await connect()).get(PULLS)).rejects.toThrow("does not answer like GitHub's API");
});
