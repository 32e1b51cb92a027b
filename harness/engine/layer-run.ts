import { setImmediate } from 'node:timers/promises';
import { HarnessError, messageOf } from '../base/errors.ts';
import type { Adapter } from '../config/adapter.ts';
import type { RunPlan, Target } from '../config/target.ts';
import { imageFacts } from '../config/target-image.ts';
import type { LayerRecord } from '../evidence/records.ts';
import { redactLayer } from '../evidence/redact-records.ts';
import { Redactor } from '../evidence/redactor.ts';
import { Transcript } from '../evidence/transcript.ts';
import { listTranscripts } from '../evidence/transcript-list.ts';
import { VerdictError } from '../evidence/verdict.ts';
import { serve } from '../fakes/serve.ts';
import { openRuntime } from '../runtime/open-runtime.ts';
import type { Runtime, TargetEnvironment } from '../runtime/runtime.ts';
import { secretsOf } from './credentials.ts';
import { LiveLog } from './debug/live-log.ts';
import { overload } from './overload.ts';
import { Pool } from './pool.ts';
import { Recording, toVerdictError } from './recording.ts';
import type { AnyScenario, Cleanup, RunContext, ScenarioContext } from './scenario.ts';
import { type Slots, scenarioSlots } from './slots.ts';

export const AFTER_OUTAGE = 'Once the engine is running, run `agent-canary clean`, and then the canary again.';

/** One layer on one target: runs each scenario once, when it is first asked for, and owns what they share. */
export class LayerRun {
  readonly redactor = new Redactor();
  readonly context: Omit<RunContext, 'observation' | 'observationUnless'>;
  readonly layerId: string;
  /** Whether its process runtime or pod could not be opened. */
  hasNoRuntime = false;
  /** Whether a check on all traffic starts only the scenarios that can provoke it. */
  isNarrowed = false;
  readonly #recordings = new Map<AnyScenario, Recording>();
  readonly #replays = new Map<AnyScenario, Recording>();
  readonly #pool = new Pool({
    openEnvironment: (scenario, cleanups) => this.#openEnvironment(scenario, cleanups),
    cleanUp: (cleanups) => this.#cleanUp(cleanups),
  });
  readonly #transcripts: Transcript[] = [];
  readonly #liveLogs: LiveLog[] = [];
  readonly #cleanupErrors: unknown[] = [];
  readonly #lasting: Cleanup[] = [];
  /** The most environments that may be open at once, if the target or its adapter says. */
  readonly #limit: number | undefined;
  readonly #slots: Slots;
  readonly #folder: string;
  #runtime: Promise<Runtime> | undefined;
  #closing = false;
  #outage: string | undefined;

  constructor(plan: RunPlan, target: Target, adapter: Adapter, layerId: string, repeat = 0) {
    this.context = {
      plan,
      target,
      adapter,
      notes: { basis: [], changes: [], facts: imageFacts(target), sections: [] },
    };
    this.layerId = layerId;
    this.#folder = `transcripts/${fileName(target.name)}/${layerId}${repeat > 0 ? `/repeat-${repeat}` : ''}`;
    this.#limit = target.concurrency ?? adapter.concurrency;
    this.#slots = scenarioSlots(this.#limit);
    for (const secret of secretsOf(target)) this.redactor.add(secret);
  }

  /** A run of the same layer and target that has run no scenario yet. `repeat` counts from 1. */
  again(repeat: number): LayerRun {
    const { plan, target, adapter } = this.context;
    return new LayerRun(plan, target, adapter, this.layerId, repeat);
  }

  /** Relative to the output folder. */
  transcriptFile({ name }: AnyScenario, isReplay = false): string {
    return `${this.#folder}/${fileName(name)}${isReplay ? '.alone' : ''}.jsonl`;
  }

  /** A replay is a second run of the scenario, which shares no process. */
  recording(scenario: AnyScenario, isReplay = false): Recording {
    const recordings = isReplay ? this.#replays : this.#recordings;
    let recording = recordings.get(scenario);
    if (!recording) {
      recording = new Recording(scenario, (started) => this.#run(scenario, started, isReplay));
      recordings.set(scenario, recording);
    }
    return recording;
  }

  /** The scenarios that anything has asked for, once they have ended and their end has started no other. */
  async scenariosRun(): Promise<AnyScenario[]> {
    for (let known = -1; known < this.#recordings.size; await setImmediate()) {
      known = this.#recordings.size;
      await Promise.all([...this.#recordings.values()].map(({ finished }) => finished));
    }
    return [...this.#recordings.keys()];
  }

  /** What has gone from under the target, if anything has. To a check, that looks like a target that has died. */
  async outage(): Promise<string | undefined> {
    const engine = this.context.target.image?.resolved?.engine;
    if (!engine || this.#outage || this.#closing) return this.#outage;
    const { outageOf } = await import('../runtime/docker/outage.ts');
    const found = (await outageOf(engine.address)) ?? (await (await this.#runtime?.catch(() => undefined))?.outage?.());
    this.#outage ??= found;
    return this.#outage;
  }

  /** Ends everything, writes the transcripts, and throws if anything could not be cleaned up. */
  async close(): Promise<LayerRecord> {
    this.#closing = true;
    const runtime = await this.#runtime?.catch(() => undefined);
    const refusedHosts = (await runtime?.refusedHosts().catch(() => undefined)) ?? [];
    await Promise.all([this.#cleanUp(this.#lasting), this.#pool.close()]);
    // Closed first, so that scenarios of a cancelled run end now instead of at their time limits.
    await runtime?.close().catch((error: unknown) => this.#cleanupErrors.push(error));
    await Promise.all([...this.#recordings.values(), ...this.#replays.values()].map(({ finished }) => finished));
    for (const live of this.#liveLogs) live.flush();
    listTranscripts(
      this.context.plan.out,
      this.#transcripts.map(({ file }) => file),
    );
    await Promise.all(this.#transcripts.map((transcript) => transcript.save(this.context.plan.out)));
    if (this.#outage) throw new HarnessError(this.redactor.text(`During the run, ${this.#outage}. ${AFTER_OUTAGE}`));
    if (this.#cleanupErrors.length > 0) {
      throw new HarnessError(this.redactor.text(`Cleanup failed: ${this.#cleanupErrors.map(messageOf).join('; ')}`));
    }
    const { notes } = this.context;
    if (runtime?.cleanup) notes.facts.Cleanup = runtime.cleanup;
    if (this.context.adapter.untried)
      notes.facts['Agent adapter'] = 'Untried: it has never been run against this agent';
    if (this.context.plan.debug) notes.interim ??= 'CANARY_DEBUG lifted the time limits.';
    const record = {
      ...notes,
      basis: [...new Set(notes.basis)],
      changes: [...new Set(notes.changes)],
      refusedHosts,
      transcripts: this.#transcripts.map((transcript) => transcript.file).sort(),
    };
    return redactLayer(record, this.redactor);
  }

  async #run(scenario: AnyScenario, recording: Recording, isReplay: boolean): Promise<void> {
    const cleanups: Cleanup[] = [];
    const record = <T>(key: PropertyKey, value: T): T => recording.set(key, value);
    try {
      await scenario.run(this.#context(scenario, recording, cleanups, isReplay), record as never);
      recording.end(undefined);
    } catch (error) {
      const verdictError = toVerdictError(error);
      recording.end(
        verdictError.failed && !verdictError.owner
          ? new VerdictError(verdictError.verdict, scenario.owner)
          : verdictError,
      );
    }
    if (scenario.lasting && !this.#closing) this.#lasting.push(...cleanups);
    else await this.#cleanUp(cleanups);
  }

  async #cleanUp(cleanups: Cleanup[]): Promise<void> {
    for (const cleanup of cleanups.reverse()) {
      try {
        await cleanup();
      } catch (error) {
        this.#cleanupErrors.push(error);
      }
    }
  }

  async #openEnvironment({ name }: AnyScenario, cleanups: Cleanup[]): Promise<TargetEnvironment> {
    if (this.#limit !== undefined) await this.#pool.shrinkTo(this.#limit - this.#slots.taken);
    const environment = await (await this.#openRuntime()).open(name);
    cleanups.push(() => environment.close());
    return environment;
  }

  #context(scenario: AnyScenario, recording: Recording, cleanups: Cleanup[], isReplay: boolean): ScenarioContext {
    const transcripts = this.#transcripts;
    const file = this.transcriptFile(scenario, isReplay);
    const redactor = this.redactor;
    const live = this.#liveLog(scenario);
    let transcript: Transcript | undefined;
    let slot: Promise<void> | undefined;
    const takeSlot = (): Promise<void> => {
      if (!slot) cleanups.unshift(() => slot?.then(() => this.#slots.release()));
      slot ??= this.#slots.take(() => recording.criticalPath);
      return slot;
    };
    const observe = async (other: AnyScenario, ...wanted: Parameters<Recording['get']>): Promise<never> => {
      // Waiting while holding a slot could wait for a scenario that needs that slot.
      if (slot)
        throw new Error(`Scenario "${scenario.name}" asked for "${other.name}" after it opened an environment.`);
      const first = this.recording(other);
      const isReplaced = this.#replays.has(other) || (first.isDoubtful && !first.values.has(wanted[0]));
      const source = isReplay && isReplaced ? this.recording(other, true) : first;
      source.dependents.add(recording);
      try {
        return (await source.get(...wanted)) as never;
      } catch (error) {
        recording.stoppedBy = source;
        throw error;
      } finally {
        source.dependents.delete(recording);
      }
    };
    const context: ScenarioContext = {
      ...this.context,
      redactor,
      get transcript(): Transcript {
        if (!transcript) {
          transcript = new Transcript(file, redactor, live && { whole: true, onEntry: (entry) => live.add(entry) });
          transcripts.push(transcript);
        }
        return transcript;
      },
      observation: observe,
      observationUnless: observe,
      serve: async (handler) => {
        const errors: unknown[] = [];
        const served = await serve([], { onUnknown: handler, onError: (error) => errors.push(error) });
        cleanups.push(async () => {
          await served.close();
          if (errors.length > 0) throw new Error(`the fake of "${scenario.name}" had thrown: ${messageOf(errors[0])}`);
        });
        return served;
      },
      runtime: () => this.#openRuntime(),
      environment: async () => {
        await takeSlot();
        return this.#openEnvironment(scenario, cleanups);
      },
      lease: async (options) => {
        await takeSlot();
        // A debug run keeps each scenario's home, and prints how to start its process.
        const shares = !isReplay && !this.context.plan.debug;
        return this.#pool.lease({ scenario, context, recording, shares }, options);
      },
      timedOut: () => {
        recording.overload ??= overload();
      },
      defer: (cleanup) => void cleanups.push(cleanup),
      keep: (value) => void recording.kept.push(value),
    };
    return context;
  }

  #liveLog({ name }: AnyScenario): LiveLog | undefined {
    const { plan, target } = this.context;
    if (!plan.debug) return undefined;
    const live = new LiveLog(`${target.name}/${this.layerId}/${name}`, this.redactor);
    this.#liveLogs.push(live);
    return live;
  }

  async #openRuntime(): Promise<Runtime> {
    if (this.#closing) throw new HarnessError('The run was cancelled.');
    const { plan, target, notes } = this.context;
    this.#runtime ??= openRuntime(plan, target, this.layerId);
    const runtime = await this.#runtime.catch((error: unknown) => {
      this.hasNoRuntime = true;
      throw error;
    });
    notes.facts['Platform and runtime'] = runtime.description;
    return runtime;
  }
}

function fileName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_-]/gu, (character) => `+${character.codePointAt(0)?.toString(16)}`);
}
