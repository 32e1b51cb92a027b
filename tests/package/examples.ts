import fs from 'node:fs';
import { join } from 'node:path';
import { REPO } from '../support/run-canary.ts';

/** The agent that the manual speaks of: the control agent, with its model's address in a file of its own. */
export const MY_AGENT = `#!/usr/bin/env node
const file = require('node:path').join(process.env.HOME, '.my-agent/config.json');
const fs = require('node:fs');
for (const name of Object.keys(process.env)) if (name.startsWith('OPENAI_')) delete process.env[name];
const url = process.env.MY_URL ?? (fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')).baseUrl : undefined);
if (url) Object.assign(process.env, { OPENAI_BASE_URL: url, OPENAI_API_KEY: process.env.MY_AGENT_KEY });
process.argv.splice(2);
import(${JSON.stringify(join(REPO, 'fixtures/control-agent/main.mjs'))});
`;

export function example(path) {
  return fs.readFileSync(join(REPO, 'examples', path), 'utf8');
}

/** A Vitest config in which this clone stands for the installed package. */
export function fromClone(config) {
  return config.replace("'agent-canary/vitest'", JSON.stringify(join(REPO, 'index.ts')));
}

/** The example Vitest config, and the folder that has its suites. */
export function exampleSuites() {
  const names = fs.readdirSync(join(REPO, 'examples/canary')).map((name) => `canary/${name}`);
  return {
    ...Object.fromEntries(names.map((name) => [name, example(name)])),
    'vitest.config.ts': fromClone(example('vitest.config.ts')),
  };
}
