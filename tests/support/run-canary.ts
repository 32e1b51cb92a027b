import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { afterAll } from 'vitest';

/** This repository. Inline files import from it: `import { defineCanary } from '${REPO}/index.ts'`. */
export const REPO = join(import.meta.dirname, '../..');

export interface CanaryOptions {
  /** Added to this process's environment, less CANARY_* and VITEST*. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Appended to `vitest run --project acp`. */
  args?: string[];
  /** Replaces `run --project acp`. */
  command?: string[];
  /** Runs under scripts/offline, as a real agent must. Only `env`, HOME and PATH get through. */
  offline?: boolean;
  /** The project to run in. The default is this repository. */
  cwd?: string;
  /** Runs in a throwaway project with these files. See `makeProject`. */
  files?: Record<string, string | Uint8Array>;
  /** Runs in a throwaway project whose canary.config.ts has this source, or exports this object as JSON. */
  config?: string | object;
}

const folders: string[] = [];
const running = new Set<ReturnType<typeof spawn>>();

afterAll(() => {
  for (const child of running) child.kill('SIGKILL');
  for (const folder of folders.splice(0)) fs.rmSync(folder, { recursive: true, force: true });
});

/** A folder with these files, removed when the test file ends. A file that starts with `#!` is executable. */
export function makeFolder(files: CanaryOptions['files'] = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'canary-test-')));
  folders.push(folder);
  for (const [path, content] of Object.entries(files)) {
    const mode = typeof content === 'string' && content.startsWith('#!') ? 0o755 : 0o644;
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), content, { mode });
  }
  return folder;
}

/**
 * Vitest keys its cache of transformed files by each Vitest project's root. With this repository's, a throwaway project
 * starts in half the time. The tests of the package write their own config, and so run as a user's does.
 */
const SHARE_CACHE = `for (const project of config.test.projects) {
  project.root = ${JSON.stringify(REPO)};
  project.test.experimental = { fsModuleCachePath: ${JSON.stringify(join(REPO, 'node_modules/.experimental-vitest-cache'))} };
}`;

/** A user's project. If `files` has a `layers.ts` that exports `LAYERS`, they replace the built-in layers. */
export function makeProject(files: CanaryOptions['files'] = {}) {
  const setup =
    'layers.ts' in files
      ? `import { LAYERS } from './layers.ts';\nexport default canary({ layers: LAYERS });`
      : `const config = await canary();\n${SHARE_CACHE}\nexport default config;`;
  const project = makeFolder({
    'package.json': '{ "type": "module" }',
    'vitest.config.ts': `import { canary } from ${JSON.stringify(join(REPO, 'index.ts'))};\n${setup}\n`,
    ...files,
  });
  fs.mkdirSync(join(project, 'node_modules'), { recursive: true });
  for (const name of fs.readdirSync(join(REPO, 'node_modules'))) {
    const link = join(project, 'node_modules', name);
    if (!name.startsWith('.') && !fs.existsSync(link)) fs.symlinkSync(join(REPO, 'node_modules', name), link);
  }
  return project;
}

function projectFor({ cwd, files, config }: CanaryOptions) {
  if (config === undefined) return files ? makeProject(files) : (cwd ?? REPO);
  const source = typeof config === 'string' ? config : `export default ${JSON.stringify(config)};`;
  return makeProject({ ...files, 'canary.config.ts': source });
}

/** Starts the real Vitest command without waiting. `child` is Vitest's main process, `done` what `runCanary` gives. */
export function startCanary(options: CanaryOptions = {}) {
  const cwd = projectFor(options);
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(CANARY_(?!SIDECAR_)|VITEST|FORCE_COLOR$)/.test(name),
  );
  const out = options.env?.CANARY_OUT ?? join(makeFolder(), 'out');
  const env = { ...Object.fromEntries(inherited), NO_COLOR: '1', CANARY_OUT: out, ...options.env };
  const args = [...(options.command ?? ['run', '--project', 'acp']), ...(options.args ?? [])];
  const passed = Object.entries({ NO_COLOR: '1', CANARY_OUT: out, ...options.env }).filter(([, value]) => value);
  const offline = options.offline ? [join(REPO, 'scripts/offline'), ...passed.map((pair) => pair.join('='))] : [];
  // A run is too short to gain from the optimizing compiler, which costs it a tenth of its CPU time.
  const vitest = [process.execPath, '--no-opt', join(REPO, 'node_modules/vitest/vitest.mjs')];
  const [program, ...words] = [...offline, ...vitest, ...args];
  const child = spawn(program, words, {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  running.add(child);

  let raw = '';
  const output = () => stripVTControlCharacters(raw);
  const listeners = new Set<() => void>();
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      raw += text;
      for (const listener of listeners) listener();
    });
  }

  const done = new Promise<[number | null, string | null]>((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve([code, signal]));
  }).then(([exitCode, signal]) => {
    running.delete(child);
    const file = join(out, 'report.json');
    const report = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined;
    /** One check of the named target, or of the first. Throws, with the run's output, if the report lacks it. */
    const check = (id: string, target?: string) => {
      const checks = report?.targets.find(({ name }) => target === undefined || name === target)?.checks;
      const found = checks?.find((candidate) => candidate.id === id);
      if (!found) throw new Error(`The report has no check ${id}. The run printed:\n${output()}`);
      return found;
    };
    return { exitCode, signal, output: output(), cwd, out, report, check };
  });

  /** Resolves once the output holds this text or pattern, and rejects if the run ends first. */
  const waitForOutput = (wanted: string | RegExp) =>
    new Promise<void>((resolve, reject) => {
      const look = () => {
        if (typeof wanted === 'string' ? output().includes(wanted) : wanted.test(output())) resolve();
      };
      listeners.add(look);
      look();
      done.then(() => reject(new Error(`The run ended without printing ${wanted}:\n${output()}`)), reject);
    });

  return { child, cwd, out, output, waitForOutput, done };
}

/** Runs the real `vitest run --project acp` to its end, with an output folder of its own. */
export function runCanary(options: CanaryOptions = {}) {
  return startCanary(options).done;
}
