import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import type { Environment } from '../../base/user-paths.ts';
import type { Adapter } from '../../config/adapter.ts';
import { Redactor } from '../../evidence/redactor.ts';
import { ProcessRuntime } from '../../runtime/process/process-runtime.ts';
import { type Reaper, startReaper } from '../../runtime/reaper/reaper.ts';
import type { Place, Runtime } from '../../runtime/runtime.ts';
import { discover } from './discover.ts';
import { readOverrides } from './overrides.ts';
import { maskVariables } from './secrets.ts';
import type { Model, Site, Wiring } from './site.ts';

export interface MachineOptions {
  root: string;
  env: Environment;
  /** Gets what the user should know, but that is no part of a result. */
  notify(message: string): void;
}

/** This machine, as the site of every CLI that one command examines. It starts nothing until a place is asked for. */
export class Machine {
  readonly #options: MachineOptions;
  readonly #runtimes = new Map<Model, Promise<Runtime>>();
  #reaper: Promise<Reaper> | undefined;

  constructor(options: MachineOptions) {
    this.#options = options;
  }

  site(adapter: Adapter, simulation?: string): Site {
    const { root, env, notify } = this.#options;
    const overrides = readOverrides(adapter.name, env, root);
    const simulated = adapter.doctor?.simulations?.[simulation ?? '']?.command;
    const redactor = new Redactor();
    maskVariables(env, redactor);
    return {
      adapter,
      redactor,
      simulation,
      local: true,
      locate: () =>
        discover(adapter, { root, env, command: simulated ?? (overrides.command ? [overrides.command] : undefined) }),
      // A probe has no more need of the network than a scripted run.
      open: async (purpose) => (await this.#runtime(purpose === 'live' ? 'live' : 'scripted')).open(adapter.name),
      wire: async (place, model) =>
        model === 'scripted'
          ? wireScripted(place, adapter)
          : (await import('./login.ts')).lendLogin(place, { adapter, root, env, overrides, redactor, notify }),
    };
  }

  /** Tries once more to remove whatever a check found left, and says what still is. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.#runtimes.values()].map(async (runtime) => (await runtime).close()));
    const reaper = await this.#reaper?.catch(() => undefined);
    await reaper?.finish().catch((error: unknown) => this.#options.notify(messageOf(error)));
  }

  #runtime(model: Model): Promise<Runtime> {
    this.#reaper ??= startReaper('doctor');
    const runtime =
      this.#runtimes.get(model) ??
      this.#reaper.then(({ scratch }) => ProcessRuntime.start({ scratch, model, label: 'dr' }));
    this.#runtimes.set(model, runtime);
    return runtime;
  }
}

async function wireScripted(place: Place, adapter: Adapter): Promise<Wiring> {
  const { startScriptedModel } = await import('../../fakes/model/scripted-model.ts');
  const model = await startScriptedModel({ dialect: adapter.dialect });
  try {
    const key = `canary${randomBytes(8).toString('hex')}`;
    const { env = {}, files = {} } =
      adapter.scripted?.({ url: await place.expose(model), key, paths: place.paths }) ?? {};
    for (const [path, content] of Object.entries(files)) {
      await place.files.write(posix.join(place.paths.home, path), content);
    }
    return { env, model, release: () => model.close() };
  } catch (error) {
    await model.close();
    throw error;
  }
}
