// Plain JavaScript, because programs that start with no loader use it. Inside Vitest, its own loader does this job.
import { pathToFileURL } from 'node:url';

/** Node 20 cannot load TypeScript, and later ones only some of it. @returns {Promise<void>} */
export async function enableTypeScript() {
  await import(/** @type {string} */ ('tsx'));
}

/** @param {string} path Absolute. @returns {Promise<Record<string, any>>} */
export async function importModule(path) {
  if (/\.[cm]?ts$/.test(path)) await enableTypeScript();
  const module = await import(pathToFileURL(path).href);
  // In a project without "type": "module", a .ts file is compiled to CommonJS, which wraps its exports once more.
  return module.default?.__esModule ? module.default : module;
}
