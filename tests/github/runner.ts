import fs from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { execa } from 'execa';
import { parse } from 'yaml';
import { makeFolder, REPO } from '../support/run-canary.ts';

/** What a script may count on, on macOS too. A step's PATH has nothing else, so it cannot reach `sudo` either. */
const PROGRAMS = ['bash', 'sh', 'node', 'env', 'grep', 'mktemp', 'ps', 'tail', 'tee'];

export const read = (path) => fs.readFileSync(join(REPO, path), 'utf8');
export const action = parse(read('action.yml'));
export const workflows = Object.fromEntries(
  fs.readdirSync(join(REPO, 'examples/workflows')).map((name) => [name, read(`examples/workflows/${name}`)]),
);
export const stepsOf = (source) => Object.values(parse(source).jobs).flatMap(({ steps }) => steps);

/** The action as a runner downloads it: outside the project, with no .git and no build. */
export function downloadAction() {
  const copy = join(makeFolder({}), '_actions/some owner/agent-canary/v1');
  const filter = (path) =>
    !/^(\.git|\.agent-canary|dist|tests|canary-report)$|(^|\/)node_modules$/.test(relative(REPO, path));
  fs.cpSync(REPO, copy, { recursive: true, filter });
  fs.symlinkSync(join(REPO, 'node_modules'), join(copy, 'node_modules'));
  return copy;
}

/** Runs a step of the action as a runner would, and under `set -u`. `programs` are stand-ins, as scripts by name. */
export async function runStep(id, inputs, { cwd = makeFolder({}), env = {}, actionPath = REPO, programs = {} } = {}) {
  const temp = makeFolder({ output: '', summary: '' });
  const bin = makeFolder({});
  for (const name of PROGRAMS) {
    const found = process.env.PATH.split(delimiter)
      .map((folder) => join(folder, name))
      .find(fs.existsSync);
    if (found) fs.symlinkSync(found, join(bin, name));
  }
  for (const [name, script] of Object.entries(programs)) {
    fs.writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755, flag: 'wx' });
  }
  const step = action.runs.steps.find((each) => each.id === id);
  const given = Object.entries(step.env ?? {}).map(([name, text]) => [
    name,
    inputs[/inputs\.(\S+)/.exec(text)[1]] ?? '',
  ]);
  const run = await execa(join(bin, 'bash'), ['--noprofile', '--norc', '-euo', 'pipefail', '-c', step.run], {
    cwd,
    reject: false,
    all: true,
    extendEnv: false,
    env: {
      PATH: bin,
      GITHUB_ACTIONS: 'true',
      GITHUB_ACTION_PATH: actionPath,
      RUNNER_TEMP: temp,
      GITHUB_OUTPUT: join(temp, 'output'),
      GITHUB_STEP_SUMMARY: join(temp, 'summary'),
      ...Object.fromEntries(given),
      ...env,
    },
  });
  const lines = fs.readFileSync(join(temp, 'output'), 'utf8').matchAll(/^(\w+)=(.*)$/gm);
  const outputs = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  return { ...run, outputs, summary: fs.readFileSync(join(temp, 'summary'), 'utf8') };
}
