// Runs a backend module in a process of its own, so that its crashes, its handles and its logging stay out of Vitest.
// Calls arrive on stdin. Lines for the harness go to stdout behind a prefix, since the backend may print there too.

import { createInterface } from 'node:readline';
import { enableTypeScript, importModule } from '../../../base/import-module.mjs';

const [prefix] = process.argv.slice(2);
const write = process.stdout.write.bind(process.stdout);
/** @param {object} message */
const tell = (message) => write(`\n${prefix}${JSON.stringify(message)}\n`);

/** @type {import('../a2a.ts').BackendFactory} */
let factory;
/** @type {import('../a2a.ts').Backend} */
let backend;
/** @type {Map<string, AbortController>} */
const cancels = new Map();

const calls = {
  /** @param {string} path @param {string[]} faults */
  async load(path, faults) {
    // A backend in JavaScript may import TypeScript.
    await enableTypeScript();
    const module = await importModule(path);
    factory = [
      module.createOpenclawBackend,
      module.default,
      module.default?.createOpenclawBackend,
      module.default?.default,
    ].find((exported) => typeof exported === 'function');
    if (!factory) throw new Error('it exports no function, as its default or as createOpenclawBackend');
    if (faults.length > 0) factory = (await import('../fake/faulty-backend.ts')).withFaults(factory, faults);
  },

  /** @param {import('../a2a.ts').BackendOptions} options */
  async create(options) {
    backend = await factory(options);
    if (typeof backend?.handle !== 'function')
      throw new Error('what its function returned has no handle(task, emit, signal)');
  },

  /** @param {import('../a2a.ts').Task} task @param {boolean} canceled */
  async handle(task, canceled) {
    const { taskId } = task;
    const controller = new AbortController();
    cancels.set(taskId, controller);
    if (canceled) controller.abort();
    await backend.handle(task, (frame) => tell({ taskId, frame }), controller.signal);
  },

  /** @param {string} taskId */
  cancel: (taskId) => cancels.get(taskId)?.abort(),
  close: async () => void (await backend.close?.()),
};

createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const { id, call, args } = JSON.parse(line);
    try {
      await /** @type {any} */ (calls)[call](...args);
      tell({ id });
    } catch (error) {
      tell({ id, error: error instanceof Error ? error.message : String(error) });
    }
  })
  .on('close', () => process.exit());
