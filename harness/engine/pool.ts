import type { Transcript } from '../evidence/transcript.ts';
import type { TargetEnvironment } from '../runtime/runtime.ts';
import type { Recording } from './recording.ts';
import type { AnyScenario, Cleanup, LeaseOptions, ScenarioContext } from './scenario.ts';

interface Pooled {
  kind: string;
  value: unknown;
  /** The scenario that has it, or had it last. Whatever it logs goes into that one's transcript. */
  holder: ScenarioContext;
  served: AnyScenario[];
  cleanups: Cleanup[];
}

interface Lessee {
  scenario: AnyScenario;
  context: ScenarioContext;
  recording: Recording;
  /** If not, it gets a new one and passes nothing on. */
  shares: boolean;
}

interface PoolHost {
  openEnvironment(scenario: AnyScenario, cleanups: Cleanup[]): Promise<TargetEnvironment>;
  cleanUp(cleanups: Cleanup[]): Promise<void>;
}

/** Holds what is costly to start, such as a process, so that it can serve one scenario after another. */
export class Pool {
  readonly #host: PoolHost;
  readonly #idle: Pooled[] = [];
  #closed = false;

  constructor(host: PoolHost) {
    this.#host = host;
  }

  async lease<T>(
    { scenario, context, recording, shares }: Lessee,
    { kind, takesUsed, open, passesOn }: LeaseOptions<T>,
  ): Promise<T> {
    const index = shares && takesUsed ? this.#idle.findIndex((each) => each.kind === kind) : -1;
    const [used] = index < 0 ? [] : this.#idle.splice(index, 1);
    const pooled: Pooled = used ?? { kind, value: undefined, holder: context, served: [], cleanups: [] };
    if (used) context.transcript.add('canary', `in the process of ${used.served.map(({ name }) => name).join(', ')}`);
    recording.after.push(...pooled.served);
    pooled.holder = context;
    pooled.served.push(scenario);
    context.defer(async () => {
      const isSound = shares && !this.#closed && pooled.value !== undefined && !recording.verdictError;
      if (isSound && passesOn(pooled.value as T)) this.#idle.push(pooled);
      else await this.#host.cleanUp(pooled.cleanups);
    });
    pooled.value ??= await open({
      ...context,
      get transcript(): Transcript {
        return pooled.holder.transcript;
      },
      environment: () => this.#host.openEnvironment(scenario, pooled.cleanups),
      defer: (cleanup) => void pooled.cleanups.push(cleanup),
    });
    return pooled.value as T;
  }

  /** Closes the oldest until only `room` are left waiting. */
  async shrinkTo(room: number): Promise<void> {
    const surplus = this.#idle.splice(0, Math.max(this.#idle.length - room, 0));
    await Promise.all(surplus.map(({ cleanups }) => this.#host.cleanUp(cleanups)));
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.shrinkTo(0);
  }
}
