// The files that make a folder a canary project. None is ever overwritten.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HarnessError, messageOf } from '../../base/errors.ts';
import { readText } from '../../base/read-text.ts';
import { CONFIG_FILES } from '../../plan/load-config.ts';
import { VITEST_CONFIGS } from '../../plan/project-root.ts';
import { literal } from './source-text.ts';

const SECOND_CONFIG = 'vitest.canary.config.ts';

export interface ScaffoldFile {
  file: string;
  /** False for a file that was already there. */
  written: boolean;
}

/** A dangling link counts, because a write would follow it. */
export function isTaken(root: string, file: string): boolean {
  return lstatSync(join(root, file), { throwIfNoEntry: false }) !== undefined;
}

export function writeIfAbsent(root: string, file: string, content: string): ScaffoldFile {
  try {
    if (isTaken(root, file)) return { file, written: false };
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), content, { flag: 'wx' });
    return { file, written: true };
  } catch (error) {
    throw new HarnessError(`${file} could not be written (${messageOf(error)}). Fix that, and run init again.`);
  }
}

/** `adapter` is the path of the agent's adapter. Without an agent, the target is the control agent. */
export function scaffoldCanaryConfig(root: string, agent?: { name: string; adapter: string }): ScaffoldFile {
  const target = agent
    ? `${/^[a-z]\w*$/i.test(agent.name) ? agent.name : literal(agent.name)}: { adapter: ${literal(agent.adapter)} },`
    : `// The built-in control agent, which proves the setup. Put your own in its place, such as
    // mine: { command: 'node dist/index.js --acp' },
    control: { adapter: 'control' },`;
  return writeIfAbsent(
    root,
    CONFIG_FILES.find((file) => isTaken(root, file)) ?? 'canary.config.ts',
    `import { defineCanary } from 'agent-canary';

// What to test. Every key is described in node_modules/agent-canary/docs/configuration.md.
export default defineCanary({
  targets: {
    ${target}
  },
});
`,
  );
}

/** `theirs` names a config of the user's that does not run the canary. Ours is then a second one, for `--config`. */
export function scaffoldVitestConfig(root: string): ScaffoldFile & { theirs?: string; sharedWithTests?: boolean } {
  const theirs = VITEST_CONFIGS.find((file) => isTaken(root, file));
  const source = (options: string): string => vitestConfigSource(options, isModuleProject(root));
  if (!theirs) {
    // Any config ends Vitest's search for the tests that ran without one.
    const sharedWithTests = /\bvitest\b/.test(scriptsOf(root)) || hasVitestTests(root);
    return {
      ...writeIfAbsent(root, 'vitest.config.ts', source(sharedWithTests ? '{ beside: {} }' : '')),
      sharedWithTests,
    };
  }
  if (/^(?!\s*(\/\/|\*)).*\bcanary\(/m.test(textOf(join(root, theirs)))) return { file: theirs, written: false };
  return { ...writeIfAbsent(root, SECOND_CONFIG, source('')), theirs };
}

/** Vite warns about `import` and `export` in a config that Node would load as CommonJS. */
function vitestConfigSource(options: string, isModule: boolean): string {
  const entry = literal('agent-canary/vitest');
  const purpose = '// One Vitest project per layer. What to test is in canary.config.ts.';
  if (isModule) return `import { canary } from ${entry};\n\n${purpose}\nexport default canary(${options});\n`;
  return `${purpose}
// This is CommonJS, as the project is. With "type": "module", import canary and write: export default canary(${options})
module.exports = import(${entry}).then(({ canary }) => canary(${options}));
`;
}

/** The nearest package.json decides, as it does for Node. */
function isModuleProject(folder: string): boolean {
  const manifest = join(folder, 'package.json');
  if (existsSync(manifest)) return manifestAt(manifest).type === 'module';
  return dirname(folder) !== folder && isModuleProject(dirname(folder));
}

/** One that is damaged is for npm to report. */
function manifestAt(path: string): { type?: unknown; scripts?: unknown } {
  try {
    return JSON.parse(readText(path)) ?? {};
  } catch {
    return {};
  }
}

function textOf(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

function scriptsOf(root: string): string {
  return JSON.stringify(manifestAt(join(root, 'package.json')).scripts ?? {});
}

function hasVitestTests(folder: string): boolean {
  try {
    return readdirSync(folder, { withFileTypes: true }).some((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return !/^(\.|node_modules$)/.test(entry.name) && hasVitestTests(path);
      return /\.(test|spec)\.[cm]?[jt]sx?$/.test(entry.name) && /['"]vitest['"]/.test(textOf(path));
    });
  } catch {
    // Vitest could not read it either.
    return false;
  }
}
