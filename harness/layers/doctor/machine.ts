import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import type { Environment } from '../../base/user-paths.ts';
import type { Adapter } from '../../config/adapter.ts';
import { connectScriptedModel } from '../../engine/connect-scripted-model.ts';
import { Redactor } from '../../evidence/redactor.ts';
import { ProcessRuntime } from '../../runtime/process/process-runtime.ts';
import { type Reaper, startReaper } from '../../runtime/reaper/reaper.ts';
import type { Runtime, TargetEnvironment } from '../../runtime/runtime.ts';
import { discover } from './discover.ts';
import type { DoctorEnvironment, Model, Wiring } from './environment.ts';
import { readOverrides } from './overrides.ts';
import { maskVariables } from './secrets.ts';

export interface MachineOptions {
  root: string;
  env: Environment;
  /** Gets what the user should know, but that is no part of a result. */
  notify(message: string): void;
}

/** This machine, for every CLI that one command examines. It starts nothing until an environment is asked for. */
export class Machine {
  readonly #options: MachineOptions;
  readonly #runtimes = new Map<Model, Promise<Runtime>>();
  #reaper: Promise<Reaper> | undefined;

  constructor(options: MachineOptions) {
    this.#options = options;
  }

  doctorEnv(adapter: Adapter, simulation?: string): DoctorEnvironment {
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
      wire: async (environment, model) =>
        model === 'scripted'
          ? wireScripted(environment, adapter)
          : (await import('./login.ts')).lendLogin(environment, { adapter, root, env, overrides, redactor, notify }),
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

async function wireScripted(environment: TargetEnvironment, adapter: Adapter): Promise<Wiring> {
  const { startScriptedModel } = await import('../../fakes/model/scripted-model.ts');
  const model = await startScriptedModel({ dialect: adapter.dialect });
  const cleanups = [model.close];
  const release = async (): Promise<void> => void (await Promise.all(cleanups.map((cleanup) => cleanup())));
  try {
    const key = `canary${randomBytes(8).toString('hex')}`;
    const { launch } = await connectScriptedModel({
      adapter,
      environment,
      model,
      key,
      log: () => {},
      defer: (cleanup) => cleanups.push(cleanup),
    });
    const { env = {}, files = {} } = launch;
    for (const [path, content] of Object.entries(files)) {
      await environment.files.write(posix.join(environment.paths.home, path), content);
    }
    return { env, model, release };
  } catch (error) {
    await release();
    throw error;
  }
}
