import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { makeFolder } from '../support/run-canary.ts';
import { tool } from '../support/tools.ts';
import { action, read, stepsOf, workflows } from './runner.ts';

const REFERENCE = 'OWNER/agent-canary@REF';
const isCheckout = ({ uses }) => uses?.startsWith('actions/checkout');

/** With the action as a submodule, where actionlint checks its inputs and outputs too. */
function actionlint(context, sources) {
  const files = Object.entries(sources).flatMap(([name, source]) => [
    [`.github/workflows/${name}`, source],
    [`.github/workflows/submodule-${name}`, source.replaceAll(REFERENCE, './tools/agent-canary')],
  ]);
  const cwd = makeFolder({
    '.git/HEAD': '',
    'tools/agent-canary/action.yml': read('action.yml'),
    ...Object.fromEntries(files),
  });
  return execa(tool(context, 'actionlint'), ['-shellcheck', tool(context, 'shellcheck')], { cwd, reject: false });
}

test('the workflows pass actionlint, which sees a wrong input of the action', async (context) => {
  expect(await actionlint(context, workflows)).toMatchObject({ stdout: '', stderr: '', exitCode: 0 });
  const wrong = await actionlint(context, { 'a.yml': workflows['canary-nightly.yml'].replace('command:', 'comand:') });
  expect(wrong.stdout).toContain('input "comand" is not defined');
});

test("the action's scripts pass shellcheck", async (context) => {
  const input = action.runs.steps.flatMap(({ run }) => run ?? []).join('\n');
  await execa(tool(context, 'shellcheck'), ['--shell=bash', '-'], { input });
});

test("what runs a fork's code can write nothing, and what can write runs none", () => {
  for (const [name, source] of Object.entries(workflows)) {
    const { on, permissions, jobs } = parse(source);
    expect(source, name).not.toMatch(/pull_request_target|secrets\./);
    expect(Object.values(jobs).filter((job) => job.permissions)).toEqual([]);
    const writes = Object.values(permissions).includes('write');
    expect(writes, name).toBe(Boolean(on.workflow_run));
    for (const step of stepsOf(source)) {
      if (step.uses?.startsWith('actions/checkout')) expect(step.with['persist-credentials']).toBe(false);
      if (step.uses?.startsWith('actions/download')) expect(step.with.path).toContain('runner.temp');
      if (writes) expect(step.with?.ref ?? step.with?.repository ?? step.run).toBeUndefined();
    }
  }
  const steps = [...action.runs.steps, ...Object.values(workflows).flatMap(stepsOf)];
  expect(steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
});

test("the image is built from the pull request's head, and the config is that of its merge with the base", () => {
  const steps = stepsOf(workflows['canary-pr.yml']);
  const checkedOutFor = (isStep) => steps.slice(0, steps.findIndex(isStep)).findLast(isCheckout).with;
  expect(checkedOutFor(({ run }) => run?.startsWith('docker build')).ref).toContain('pull_request.head.sha');
  expect(checkedOutFor(({ uses }) => uses === REFERENCE)).toEqual({ submodules: true, 'persist-credentials': false });
});

test.for(['canary-pr.yml', 'canary-nightly.yml'])('%s logs in before anything pulls an image', (name) => {
  const { permissions, jobs } = parse(workflows[name]);
  expect(permissions.packages).toBe('read');
  const pulls = (step) => step.run?.includes('docker') || (step.uses === REFERENCE && !step.with?.command);
  const [{ steps }, ...others] = Object.values(jobs).filter((job) => job.steps.some(pulls));
  expect(others).toEqual([]);
  const login = steps.slice(0, steps.findIndex(pulls)).find(({ uses }) => uses?.startsWith('docker/login-action'));
  expect(login.with).toMatchObject({ registry: 'ghcr.io', password: expect.stringContaining('github.token') });
});
