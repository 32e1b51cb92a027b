import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resolveCommand } from '../../harness/runtime/command/resolve-command.ts';
import { makeFolder, makeProject } from '../support/run-canary.ts';

const PRINT = 'console.log(JSON.stringify({ args: process.argv.slice(2), env: process.env }));';
const PROGRAM = `#!/usr/bin/env node\n${PRINT}`;
const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
const scripts = (entries) => ({ 'package.json': JSON.stringify({ scripts: entries }) });

function resolveIn(root, command, env = {}) {
  return resolveCommand(command, { root, env: { PATH, HOME: root, ...env }, where: 'command' });
}

/** Starts the resolved command as a target is started: in an empty folder and home, with only its own variables. */
async function start(root, written, userEnv = {}) {
  const { command, env } = await resolveIn(root, written, userEnv);
  const empty = makeFolder();
  const options = { cwd: empty, env: { HOME: empty, ...env }, encoding: 'utf8' };
  return JSON.parse(execFileSync(command[0], command.slice(1), options));
}

describe('starts from an empty folder', () => {
  test.for(
    [
      'node dist/index.js acp',
      'node dist acp',
      'node dist/index acp',
      'node . acp',
      'node --no-warnings -r ./hook.cjs --import=./hook.cjs --conditions dev dist/index.js acp',
      './bin/agent acp',
      '"my tools/agent" acp',
      '~/bin/agent acp',
      '$HOME/bin/agent acp',
      'installed acp',
      'npx installed acp',
      'npx -y @scope/tool acp',
      'npm exec -- installed acp',
      'npm start',
      'npm run -s agent -- acp',
      'yarn agent acp',
      'npm --prefix inner start',
      'sh wrapper acp',
      ['my tools/agent', 'acp'],
    ].map((command) => [command]),
  )('%j', async ([command]) => {
    const root = makeFolder({
      'package.json': JSON.stringify({ main: 'dist', scripts: { start: 'npm run agent acp', agent: 'node dist' } }),
      'dist/index.js': PRINT,
      'hook.cjs': '',
      'bin/agent': PROGRAM,
      'my tools/agent': PROGRAM,
      wrapper: 'exec installed "$@"',
      'acp/readme': 'A folder that is named like the subcommand.',
      'inner/package.json': JSON.stringify({ scripts: { start: 'node main.js acp' } }),
      'inner/main.js': PRINT,
      'node_modules/.bin/installed': PROGRAM,
      'node_modules/@scope/tool/package.json': JSON.stringify({ name: '@scope/tool', bin: { installed: 'x.js' } }),
    });
    expect((await start(root, command)).args).toEqual(['acp']);
  });

  test('with paths in its arguments and variables, and other words untouched', async () => {
    const root = makeFolder({ agent: PROGRAM, 'a.toml': '', 'conf/b': '' });
    const line =
      'A=1 env B=./conf C=~/c ./agent --config=./a.toml a.toml conf/b conf vendor/model --log=~/log http://x/y';
    const { args, env } = await start(root, line);
    expect(args).toEqual([
      `--config=${root}/a.toml`,
      `${root}/a.toml`,
      `${root}/conf/b`,
      'conf',
      'vendor/model',
      `--log=${root}/log`,
      'http://x/y',
    ]);
    expect(env).toMatchObject({ A: '1', B: `${root}/conf`, C: `${root}/c` });
  });

  test("through tsx, with the project's tsconfig", async () => {
    const root = makeProject({
      'tsconfig.json': JSON.stringify({ compilerOptions: { paths: { '@/*': ['./src/*'] } } }),
      'src/main.ts': "import '@/print.ts';",
      'src/print.ts': `const typed: number = 1; ${PRINT}`,
    });
    expect((await start(root, 'node --import tsx src/main.ts acp')).args).toEqual(['acp']);
  });

  test('after the script that builds it', async () => {
    const root = makeFolder({ ...scripts({ prestart: 'cp src.js out.js', start: 'node out.js' }), 'src.js': PRINT });
    expect((await start(root, 'npm start')).args).toEqual([]);
  });

  test('after npm has installed its package', async () => {
    const root = makeFolder({
      'package/package.json': JSON.stringify({ name: '@made-up/agent', version: '1.0.0', bin: { other: 'cli.js' } }),
      'package/cli.js': PROGRAM,
      'node_modules/.bin/other': '#!/bin/sh\necho "The project has another version"; exit 1',
    });
    execFileSync('tar', ['czf', 'agent.tgz', 'package'], { cwd: root });
    const env = { npm_config_offline: 'true', npm_config_update_notifier: 'false' };
    expect((await start(root, 'npx -y file:agent.tgz acp', env)).args).toEqual(['acp']);
    expect((await start(root, 'npx -p file:agent.tgz other acp', env)).args).toEqual(['acp']);
    await expect(resolveIn(root, 'npx -y file:gone.tgz', env)).rejects.toThrow('npm could not install file:gone.tgz');
  });

  test.for(['asdf', 'mise', 'nodenv', 'pyenv', 'volta'])('past the shims of %s', async (manager) => {
    const shims = manager === 'volta' ? '.volta/bin' : `.${manager}/shims`;
    const broken = '#!/bin/sh\necho "No version is set" >&2; exit 1';
    const root = makeFolder({
      [`.${manager}/bin/${manager}`]: '#!/bin/sh\n[ "$1" = which ] && echo "$HOME/$(cat .version)/$2"',
      [`.${manager}/bin/${manager}-shim`]: broken,
      '.version': 'chosen',
      'chosen/agent': PROGRAM,
      'chosen/node': `#!/bin/sh\nVERSION=chosen exec '${process.execPath}' "$@"`,
      [`${shims}/.keep`]: '',
    });
    for (const name of ['agent', 'node']) symlinkSync(`../bin/${manager}-shim`, join(root, shims, name));
    const env = { PATH: `${root}/${shims}:${PATH}` };
    expect((await start(root, 'agent', env)).env.VERSION).toBe('chosen');
    expect((await start(root, './chosen/agent', env)).env.VERSION).toBe('chosen');
  });
});

test('lists the files that the command names', async () => {
  const root = makeFolder({ 'main.js': '', 'a.toml': '', 'hook.mjs': '' });
  const { files } = await resolveIn(root, 'node --import ./hook.mjs main.js --config=a.toml --log=./new.log');
  expect(files.slice(1)).toEqual([`${root}/hook.mjs`, `${root}/main.js`, `${root}/a.toml`]);
  expect(existsSync(files[0])).toBe(true);
});

test.for([
  ['no-such-agent', '"no-such-agent" was not found on PATH'],
  ['./gone', 'gone does not exist'],
  ['./plain.js', 'plain.js is not executable. Run chmod +x'],
  ['./folder', 'folder is a folder'],
  ['crlf', 'write ./crlf'],
  ['./crlf', 'ends in CRLF'],
  ['./exotic', 'is a script for "no-such-interpreter"'],
  ['node dist/index.js', 'dist/index.js does not exist. Build it first'],
  ['sh gone.sh', 'gone.sh does not exist'],
  ['node --import no-such-loader plain.js', '--import no-such-loader was not found'],
  ['node -r ./gone.cjs plain.js', '-r ./gone.cjs was not found'],
  ['A=1', 'names no program'],
  ['npx', 'names no package'],
  ['npx --no absent', 'forbids installing'],
  ['npm run strat', 'Did you mean "start"?'],
  ['npm start', 'in the script "start": it uses the shell operator "&&"'],
  ['npm run loop', 'call each other without end'],
  ['npm run broken', 'the script "prebroken" failed'],
  ['uvx agent', 'Install the agent first'],
])('refuses %j', async ([command, message]) => {
  const root = makeFolder({
    ...scripts({ start: 'tsc && node .', loop: 'npm run loop', prebroken: 'exit 1', broken: 'node plain.js' }),
    'plain.js': '',
    'folder/file': '',
    crlf: '#!/usr/bin/env node\r\n',
    exotic: '#!/usr/bin/env -S no-such-interpreter -x\n',
  });
  await expect(resolveIn(root, command)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining(message),
  });
});
