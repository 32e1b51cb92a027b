// Module hooks with which the doctor starts from a clone's sources. tsx takes longer to start than the whole probe may
// add. These do far less: our imports name exact files, so only the types have to go.
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

const ROOT = new URL('..', import.meta.url).href;
const CACHE = new URL('../node_modules/.cache/agent-canary/', import.meta.url);
const OWN =
  /^(?:(?:adapters|experimental|harness|presets|reports|suites)\/.*|acp|canopy|discord|index|layer|openclaw|test)\.ts$/;

/** @type {import('node:module').LoadHook} */
export async function load(url, context, nextLoad) {
  if (!url.startsWith(ROOT) || !OWN.test(url.slice(ROOT.length))) return nextLoad(url, context);
  return { format: 'module', source: await withoutTypes(readFileSync(new URL(url), 'utf8'), url), shortCircuit: true };
}

/** @param {string} source @param {string} url @returns {Promise<string>} */
async function withoutTypes(source, url) {
  const entry = new URL(createHash('sha256').update(source).digest('hex'), CACHE);
  try {
    return readFileSync(entry, 'utf8');
  } catch {
    const { transform } = await import('esbuild');
    const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
    const { code } = await transform(source, { loader: 'ts', target: 'node20', sourcefile: url, tsconfigRaw });
    keep(entry, code);
    return code;
  }
}

/** Through a rename, since another run may be reading. @param {URL} entry @param {string} code */
function keep(entry, code) {
  const draft = new URL(randomUUID(), CACHE);
  try {
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(draft, code);
    renameSync(draft, entry);
  } catch {
    // A read-only clone is only slower.
  }
}
