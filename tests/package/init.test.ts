import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { draftAdapter } from '../../harness/cli/init/draft.ts';
import { scriptedWith } from '../../harness/cli/init/model-variables.ts';
import { scaffoldCanaryConfig, scaffoldVitestConfig } from '../../harness/cli/init/scaffold.ts';
import { makeFolder, REPO } from '../support/run-canary.ts';
import { runCli } from '../support/run-cli.ts';
import { example, MY_AGENT } from './examples.ts';

const read = (folder, file) => fs.readFileSync(join(folder, file), 'utf8');
const evaluate = (source) =>
  new Function('defineAdapter', source.replace(/^import .*/, '').replace('\nexport default', '\nreturn'))((it) => it);
const WORLD = { url: 'http://model', key: 'made-up' };

describe('the files', () => {
  test('a second run changes nothing, and a config under another extension counts', () => {
    const folder = makeFolder({ 'canary.config.mjs': 'mine' });

    expect(scaffoldCanaryConfig(folder)).toEqual({ file: 'canary.config.mjs', written: false });
    expect(scaffoldVitestConfig(folder)).toMatchObject({ file: 'vitest.config.ts', written: true });
    expect(scaffoldVitestConfig(folder)).toEqual({ file: 'vitest.config.ts', written: false });
    expect(fs.readdirSync(folder).sort()).toEqual(['canary.config.mjs', 'vitest.config.ts']);
    expect(read(folder, 'canary.config.mjs')).toBe('mine');
  });

  test.for(['vitest.config.ts', 'vitest.config.mjs', 'vite.config.js'])(
    '%s is neither changed nor hidden',
    (theirs) => {
      const folder = makeFolder({ [theirs]: '// Later: canary()\nexport default {};' });

      expect(scaffoldVitestConfig(folder)).toEqual({ file: 'vitest.canary.config.ts', written: true, theirs });
      expect(fs.readdirSync(folder).sort()).toEqual([theirs, 'vitest.canary.config.ts'].sort());
      expect(read(folder, theirs)).toContain('Later');
    },
  );

  test.for([
    [{ 'src/a.test.ts': "import { test } from 'vitest';" }, true],
    [{ 'package.json': '\uFEFF{ "scripts": { "test": "vitest --globals" } }' }, true],
    [{ 'package.json': '{ "scripts": { "a": "b" }, "devDependencies": { "vitest": "4" } }' }, false],
    [{ 'package.json': '{ "scripts": {}, "devDependencies": { "vitest": "4" } }' }, false],
    [{ 'node_modules/x/a.test.ts': "import 'vitest';", 'a.test.js': "require('node:test');" }, false],
  ])('tests that ran with no config still run: %j', ([files, shared]) => {
    const folder = makeFolder(files);
    scaffoldVitestConfig(folder);

    expect(read(folder, 'vitest.config.ts')).toContain(shared ? 'canary({ beside: {} })' : 'canary()');
  });

  test.for([
    [{ 'package.json': '{ "type": "module" }' }, /^export default canary\(\);$/m],
    [{ 'package.json': '{ "type": "module" }', 'app/package.json': '{}' }, /^module\.exports = /m],
    [{ 'app/package.json': '{ "type": "commonjs" }' }, /^module\.exports = /m],
  ])("the Vitest config has the syntax of the nearest package's type: %j", ([files, syntax]) => {
    const folder = join(makeFolder(files), 'app');
    scaffoldVitestConfig(folder);

    expect(read(folder, 'vitest.config.ts')).toMatch(syntax);
    expect(scaffoldVitestConfig(folder)).toEqual({ file: 'vitest.config.ts', written: false });
  });

  test('a dangling link is not written through', () => {
    const folder = makeFolder();
    fs.symlinkSync('elsewhere.ts', join(folder, 'canary.config.ts'));

    expect(scaffoldCanaryConfig(folder).written).toBe(false);
    expect(fs.readdirSync(folder)).toEqual(['canary.config.ts']);
  });
});

test("an agent's words stay words in the draft", () => {
  const pieces = [
    "'",
    '"',
    '`',
    '\\',
    '${',
    '$&',
    '}',
    '\n',
    '\r',
    '\u2028',
    '*/',
    '{url}',
    '{key}',
    'é',
    '\ud800',
    'a',
  ];
  const text = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(''));
  const holds = fc.property(text, (word) => {
    const variables = { A: word };
    const source = draftAdapter(
      { name: 'x', command: [word], from: 'agent-canary' },
      {
        agent: word,
        variables,
        capabilities: [],
        model: { api: 'chat', hosts: [word], chosen: { read: word } },
        renamedModel: { select: word, onWire: word },
        conduct: [{ mode: word, write: 'asks', command: 'runs' }],
      },
    );
    const adapter = evaluate(source);
    expect(adapter).toMatchObject({ command: [word], modes: { asks: word, permitsMost: [word] } });
    expect(adapter.model).toEqual({ select: word, onWire: word });
    expect(adapter.scripted(WORLD)).toEqual(scriptedWith(variables)(WORLD));
  });
  fc.assert(holds, { seed: 10, numRuns: 300 });
});

describe.concurrent('init --agent', () => {
  const project = (files = {}) => makeFolder({ 'node_modules/.bin/my-agent': MY_AGENT, ...files });

  test('drafts what it observed, with only the variables of the API that was called', async () => {
    const cwd = makeFolder();
    const command = ['node', join(REPO, 'fixtures/control-agent/main.mjs')];
    const run = await runCli(['init', '--agent', 'new-one', '--', ...command], { cwd, env: { CANARY_MODEL: 'live' } });

    expect(run.exitCode, run.stderr).toBe(0);
    expect(run.stdout).toContain('Models offered control-small, control-large');
    expect(run.stdout).toContain('read-only: a write has no effect, a command has no effect');
    const source = read(cwd, 'canary/new-one.ts');
    expect(source).toContain(
      'OpenAI Chat Completions. Tools for read: read_file, write: write_file, shell: run_command',
    );
    const adapter = evaluate(source);
    expect(adapter).toEqual({
      name: 'new-one',
      command,
      scripted: expect.any(Function),
      loggedOut: {},
      capabilities: expect.arrayContaining(['loadSession', 'modes']),
      modes: { asks: 'ask', permitsMost: ['full-access'] },
    });
    expect(Object.keys(adapter.scripted(WORLD).env)).toEqual(['OPENAI_BASE_URL', 'OPENAI_API_BASE', 'OPENAI_API_KEY']);
    expect(read(cwd, 'canary.config.ts')).toContain("'new-one': { adapter: './canary/new-one.ts' }");
    expect(run.stdout).toMatch(/run --project acp --project isolation\n.*--project interactive +once.*rollback/s);
  });

  test('drafts interception and `onWire` for an agent that keeps its own provider', async () => {
    const cwd = makeFolder();
    const command = ['node', join(REPO, 'tests/interception/provider-agent.mjs'), 'asks-for-model'];
    const run = await runCli(['init', '--agent', 'own', '--', ...command], { cwd });

    expect(run.stdout, run.stderr).toContain('OpenAI Chat Completions at api.provider.test, asking for small');
    const adapter = evaluate(read(cwd, 'canary/own.ts'));
    expect(adapter).toEqual({
      name: 'own',
      command,
      intercept: {},
      scripted: expect.any(Function),
      model: { select: 'large(provider)', onWire: 'large' },
    });
    expect(adapter.scripted(WORLD).env).toEqual({
      PROVIDER_API_KEY: WORLD.key,
      PROVIDER_AGENT_API_KEY: WORLD.key,
      OWN_MODEL: 'gpt-4o',
    });
  });

  test('says when the model was not reached, and observes again through the mended adapter', async () => {
    const cwd = project();
    const first = await runCli(['init', '--agent', 'my-agent', '--', 'my-agent', '--acp'], { cwd });

    expect(first.stdout, first.stderr).toMatch(/never called the scripted model.*Trouble +The agent is not logged in/s);
    expect(evaluate(read(cwd, 'canary/my-agent.ts')).generic).toBe(true);

    const mended = example('canary/my-agent.ts').replace("'agent-canary'", JSON.stringify(join(REPO, 'index.ts')));
    fs.writeFileSync(join(cwd, 'canary/my-agent.ts'), mended);
    const second = await runCli(['init', '--agent', 'my-agent'], { cwd });

    expect(second.stdout, second.stderr).toContain("modes: { asks: 'ask', permitsMost: ['full-access'] },");
    expect(read(cwd, 'canary/my-agent.ts')).toBe(mended);
  });

  test('quotes the reply of an agent that calls no model', async () => {
    const agent = `import { createInterface } from 'node:readline';
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Run /setup first.' } };
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (method === 'session/prompt') send({ method: 'session/update', params: { sessionId: 's', update } });
  send({ id, result: { protocolVersion: 1, sessionId: 's', stopReason: 'end_turn' } });
}`;
    const cwd = makeFolder({ 'package.json': '{}', 'agent.mjs': agent });
    const run = await runCli(['init', '--agent', 'unset', '--', 'node', 'agent.mjs'], { cwd });

    expect(run.stdout, run.stderr).toMatch(/Trouble +The turn ended with .*, and the reply "Run \/setup first."\.\n/);
  });

  test('takes variables of its own, and a command quoted as one word', async () => {
    const cwd = project();
    const env = ['--env', 'MY_URL={url}/v1', '--env', 'MY_AGENT_KEY={key}'];
    const run = await runCli(['init', '--agent', 'a', ...env, '--', 'my-agent --acp'], { cwd });

    expect(run.exitCode, run.stderr).toBe(0);
    expect(evaluate(read(cwd, 'canary/a.ts')).scripted(WORLD).env).toEqual({
      MY_URL: 'http://model/v1',
      MY_AGENT_KEY: 'made-up',
    });
  });

  test.for([
    [['--agent', '../up', '--', 'my-agent'], 2, 'Use letters, digits'],
    [['--agent', 'a'], 2, 'Give the command that speaks ACP after --'],
    [['--', 'my-agent'], 2, 'need --agent'],
    [['--agent', 'a', '--', 'API_KEY=hunter2', 'my-agent'], 2, 'would be written into the adapter'],
    [['--agent', 'a', '--', 'no-such-agent'], 2, /^error: The command.*no-such-agent/],
    [['--agent', 'a', '--', 'sh', '-c', 'echo no such flag >&2'], 1, /No adapter was drafted.*no such flag/],
  ])('%j writes no file', async ([args, exitCode, message]) => {
    const cwd = project();
    const run = await runCli(['init', ...args], { cwd });

    expect(run.stderr).toMatch(message);
    expect(run.exitCode).toBe(exitCode);
    expect(fs.readdirSync(cwd).filter((name) => name !== 'canary-report')).toEqual(['node_modules']);
  });
});
