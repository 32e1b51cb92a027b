import fs from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { comment } from '../../harness/cli/comment.ts';
import { writeJobSummary } from '../../reports/job-summary.ts';
import { COMMENT_MARKER } from '../../reports/render/comment.ts';
import { renderMarkdown } from '../../reports/render/markdown.ts';
import { CONTRIBUTOR, MAINTAINER, makeWorld } from '../github/world.ts';
import { plan, reportOf, target } from '../reports/sample-run.ts';
import { makeFolder } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';
import { tool } from '../support/tools.ts';

const REPOSITORY = 'openabdev/openab';
const ACTIONS = 'made-up-actions-token';
const saved = (report) => makeFolder({ 'canary-report/report.json': JSON.stringify(report) });

async function pullRequest(context) {
  const world = await makeWorld(context);
  const { comments, users } = world.repository;
  users.set(ACTIONS, { canWrite: true });
  const report = (checks = { a: 'pass' }, name = `${REPOSITORY}#1353`) =>
    reportOf(checks, { plan: plan(target('agent', { pullRequest: { name, head: world.pull.head, provenance: {} } })) });
  async function post(given = report(), { token = MAINTAINER, env = {}, ...options } = {}) {
    const [printed, logged] = [[], []];
    await comment(
      undefined,
      { repo: REPOSITORY, ...options },
      {
        cwd: saved(given),
        env: { ...world.env(token), PATH: '/none', ...env },
        print: (text) => printed.push(text),
        log: (line) => logged.push(line),
      },
    );
    return { printed: printed.join('\n'), logged: logged.join('\n') };
  }
  const say = (author, body) => comments.push({ id: comments.length + 1, pull: 1353, author, body });
  const writes = () => world.fake.requests.filter((request) => !request.startsWith('GET'));
  return { ...world, comments, report, post, say, writes };
}

test('posts once, then edits, and writes nothing when nothing changed', async (context) => {
  const { comments, post, report, writes } = await pullRequest(context);
  const [passing, failing] = [report(), report({ a: 'fail' })];
  expect((await post(passing)).logged).toMatch(/^Posted: https:.*pull\/1353#issuecomment-/);
  expect((await post(failing)).logged).toMatch(/^Updated/);
  expect((await post(failing)).logged).toMatch(/^Up to date/);
  expect(comments).toHaveLength(1);
  expect(comments[0].body).toContain(renderMarkdown(failing));
  expect(comments[0].body).not.toContain('Stale');
  expect(writes()).toHaveLength(2);
});

test("leaves another's copy and its author's other comments alone, and finds its own on a later page", async (context) => {
  const { comments, post, report, say } = await pullRequest(context);
  await post(report(), { token: CONTRIBUTOR });
  say('maintainer', `> ${comments[0].body}`);
  for (let count = 0; count < 230; count++) say('maintainer', `Remark ${count}`);
  const before = structuredClone(comments);
  await post();
  await post(report({ b: 'fail' }));
  expect(comments.slice(0, -1)).toEqual(before);
  expect(comments.at(-1)).toMatchObject({ author: 'maintainer', body: expect.stringContaining('Saw b.') });
});

test('a comment that is deleted just before the edit is posted again', async (context) => {
  const { comments, fake, post, report } = await pullRequest(context);
  await post();
  fake.before = ({ method }) => void (method === 'PATCH' && comments.pop());
  expect((await post(report({ b: 'fail' }))).logged).toMatch(/^Posted/);
  expect(comments).toHaveLength(1);
});

test('a report is stale once the head moves, and current if it moves back', async (context) => {
  const { comments, post, pull, push, report } = await pullRequest(context);
  const [tested, old] = [pull.head, report()];
  await post(old);
  const current = comments[0].body;
  push({ 'src/main.rs': 'changed' });
  await post(old, { refresh: true, pr: '1353' });
  expect(comments[0].body).toContain(
    `**Stale.** This report is for \`${tested}\`, and the head has moved to \`${pull.head}\``,
  );
  expect(comments[0].body).toContain(renderMarkdown(old));
  expect((await post(old)).logged).toMatch(/^Up to date.*marked as stale/);
  pull.head = tested;
  await post(old, { refresh: true, pr: '1353' });
  expect(comments.map(({ body }) => body)).toEqual([current]);
});

test('a slow run on an old head does not replace the report of the new one', async (context) => {
  const { post, push, report, writes } = await pullRequest(context);
  const old = report();
  push({ 'src/main.rs': 'changed' });
  await post(report({ a: 'fail' }));
  expect((await post(old)).logged).toContain('so that one stays');
  expect(writes()).toHaveLength(1);
});

test('a report that records no head says so', async (context) => {
  const { comments, post } = await pullRequest(context);
  await post(reportOf({ a: 'pass' }), { pr: '1353' });
  expect(comments[0].body).toContain('does not record which commit it tested');
});

test("200 failing targets fit in GitHub's limit, also with the stale notice", async (context) => {
  const { comments, post, push, report } = await pullRequest(context);
  const one = report({ a: { result: 'fail', reason: '😀'.repeat(3000) } });
  const targets = Array.from({ length: 200 }, (_, index) => ({ ...one.targets[0], name: `variant-${index}` }));
  push({ 'src/main.rs': 'changed' });
  await post({ ...one, targets }, { link: `https://example.com/${'x'.repeat(480)}` });
  expect(comments[0].body.length).toBeLessThanOrEqual(65_536);
  for (const text of ['Stale', 'variant-199', 'The full report']) expect(comments[0].body).toContain(text);
});

test('a dry run prints what would be posted, needs no token and writes nothing', async (context) => {
  const { comments, post, report, writes } = await pullRequest(context);
  const given = report();
  const { printed, logged } = await post(given, { dryRun: true, token: '' });
  expect(logged).toMatch(/^Dry run. This would be posted/);
  expect(writes()).toEqual([]);
  await post(given);
  expect(comments[0].body).toBe(printed);
  expect((await post(report({ b: 'fail' }), { dryRun: true })).logged).toMatch(/would replace .*issuecomment/);
  expect(writes()).toHaveLength(1);
});

test("an app's token keeps one comment too", async (context) => {
  const { comments, post, report, repository } = await pullRequest(context);
  repository.users.set('app', { bot: 'tester[bot]', canWrite: true });
  for (const result of ['pass', 'fail']) {
    await post(report({ a: result }), { token: ACTIONS, env: { GITHUB_ACTIONS: 'true' } });
    await post(report({ a: result }), { token: 'app', app: 'Tester' });
  }
  expect(comments.map(({ author }) => author)).toEqual(['github-actions[bot]', 'tester[bot]']);
  await expect(post(report(), { token: 'app' })).rejects.toThrow(/--app/);
});

test("a fork's report lands only on the pull request from its branch", async (context) => {
  const { comments, post, pull, report, repository } = await pullRequest(context);
  repository.addPull({ number: 7, head: pull.head, owner: 'other' });
  const branch = 'contributor:fix-codex';
  await expect(post(report(undefined, `${REPOSITORY}#7`), { branch })).rejects.toThrow(/is not posted on/);
  expect((await post(report(), { branch: 'contributor:closed' })).logged).toContain('no open pull request');
  expect(comments).toEqual([]);
  await post(report(), { branch });
  expect(comments).toMatchObject([{ pull: 1353, body: expect.stringContaining("a fork's run") }]);
});

test('refuses a self-test, another pull request, no token and a token that cannot write', async (context) => {
  const { comments, post, pull, report, repository } = await pullRequest(context);
  repository.addPull({ number: 7, head: pull.head });
  repository.users.set('reader', { canWrite: false });
  await expect(post({ ...report(), selfTest: true })).rejects.toThrow(/is a self-test/);
  await expect(post(report(), { pr: '7' })).rejects.toThrow(/not posted on openabdev\/openab#7/);
  await expect(post(report(), { token: '' })).rejects.toThrow(/needs a token/);
  await expect(post(report(), { token: 'reader', env: { GITHUB_ACTIONS: 'true' } })).rejects.toThrow(/workflow_run/);
  expect(comments).toEqual([]);
});

test('the executable and the real gh see the same comments', async (context) => {
  const program = tool(context, 'gh');
  const { comments, env, fake, report, say } = await pullRequest(context);
  const quiet = { GH_NO_UPDATE_NOTIFIER: '1', GH_TELEMETRY: 'false', DO_NOT_TRACK: '1' };
  const options = { extendEnv: false, env: { HOME: makeFolder(), GH_ENTERPRISE_TOKEN: MAINTAINER, ...quiet } };
  const gh = (path, ...args) =>
    execa(program, ['api', `${fake.url}/repos/${REPOSITORY}/issues/${path}`, ...args], options);
  for (let count = 0; count < 120; count++) say('contributor', `Remark ${count}`);
  const { stdout: id } = await gh('1353/comments', '-f', `body=${COMMENT_MARKER} heads= -->`, '--jq', '.id');

  const cwd = saved(report());
  const run = await runCli(['comment'], { cwd, env: { ...env(), GITHUB_REPOSITORY: REPOSITORY } });
  expect(run).toMatchObject({ exitCode: 0, stdout: '', stderr: expect.stringMatching(`^Updated: .*-${id}$`) });
  const listed = await gh('1353/comments', '--paginate', '--jq', '.[] | select(.user.login == "maintainer") | .body');
  expect(listed.stdout).toBe(comments.at(-1).body);
  expect(listed.stdout).toContain('## Canary report');
  await expect(gh(`comments/${id}`, '-X', 'PATCH', '-f', `body=${'x'.repeat(65_537)}`)).rejects.toThrow(/HTTP 422/);
});

test('the job summary gets the report after what is there, and never passes 1 MiB', () => {
  const report = reportOf({ a: 'fail' });
  const folder = makeFolder({ small: 'Earlier.', full: 'x'.repeat(1024 * 1024 - 10) });
  for (const name of ['small', 'full']) writeJobSummary(report, { GITHUB_STEP_SUMMARY: join(folder, name) });
  expect(fs.readFileSync(join(folder, 'small'), 'utf8')).toBe(`Earlier.\n${renderMarkdown(report)}`);
  expect(fs.statSync(join(folder, 'full')).size).toBe(1024 * 1024 - 10);
});
