// Builds dist/ as a mirror of the sources, one file for each, so that every relative path in them stays true.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, posix } from 'node:path';
import { brokenReferences } from './references.mjs';
import { filesBelow, shippedFiles } from './shipped.mjs';

const TYPESCRIPT = /(?<!\.d)\.ts$/;

/** @param {string} root */
export function build(root) {
  const dist = join(root, 'dist');
  const files = shippedFiles(root);
  const sources = new Set(files.filter((file) => TYPESCRIPT.test(file)));
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);

  compile(root, dist, [...sources]);
  for (const file of files) if (!sources.has(file)) cpSync(join(root, file), join(dist, file));
  for (const file of filesBelow(dist).filter((name) => /\.m?js$|\.d\.m?ts$/.test(name))) {
    const path = join(dist, file);
    writeFileSync(path, pointAtCompiled(readFileSync(path, 'utf8'), file, sources));
  }
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const { name, version, description, type } = manifest;
  // The code reads its own name and version, by a relative path.
  writeFileSync(join(dist, 'package.json'), `${JSON.stringify({ name, version, description, type }, null, 2)}\n`);

  const broken = brokenReferences(dist, Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }));
  if (broken.length === 0) return;
  rmSync(dist, { recursive: true });
  throw new Error(`The package would not work once it is installed:\n${broken.join('\n')}`);
}

/** @param {string} root @param {string} dist @param {string[]} sources */
function compile(root, dist, sources) {
  const config = join(dist, 'tsconfig.json');
  const compilerOptions = {
    noEmit: false,
    // `npm run typecheck` does that.
    noCheck: true,
    declaration: true,
    rewriteRelativeImportExtensions: true,
    rootDir: '..',
    outDir: '.',
  };
  const files = sources.map((file) => `../${file}`);
  writeFileSync(config, JSON.stringify({ extends: '../tsconfig.json', compilerOptions, files, include: [] }));
  const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
  execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '--project', config], { cwd: root, stdio: 'inherit' });
  rmSync(config);
}

/**
 * The compiler fixes only imports. This fixes each string that names a source, as in `new URL('x.ts', ...)`.
 * @param {string} code @param {string} file @param {Set<string>} sources
 */
function pointAtCompiled(code, file, sources) {
  return code.replace(/(['"`])([\w./-]+)\.ts\1/g, (whole, quote, stem) =>
    sources.has(posix.join(posix.dirname(file), `${stem}.ts`)) ? `${quote}${stem}.js${quote}` : whole,
  );
}
