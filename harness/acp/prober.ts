import type { ScenarioContext } from '../engine/scenario.ts';
import { Agent, type StartOptions } from './agent.ts';
import { NoAnswer } from './connection.ts';
import { advertises } from './offer.ts';
import type { Session } from './session.ts';

export interface GoodRequest {
  method: string;
  params: object;
}

/** Runs probes that may hang or kill the agent. After such a one, the next gets a new process, so that it stands alone. */
export class Prober {
  readonly #context: ScenarioContext;
  readonly #options: StartOptions;
  #session: Session | undefined;
  #spent = false;
  #good: GoodRequest | undefined;

  constructor(context: ScenarioContext, options: StartOptions = {}) {
    this.#context = context;
    this.#options = options;
  }

  async attempt<T>(probe: (session: Session) => Promise<T>): Promise<T | NoAnswer> {
    const session = await this.#current();
    const outcome = await answerOf(probe(session));
    if (outcome instanceof NoAnswer) this.discard();
    return outcome;
  }

  /** The process is in no state for another probe. */
  discard(): void {
    this.#spent = true;
  }

  /** A valid request that this agent was seen to accept, and that is cheap where possible: a session may cost a process. */
  async goodRequest(): Promise<GoodRequest> {
    if (this.#good) return this.#good;
    const { agent } = await this.#current();
    const list = { method: 'session/list', params: { cwd: agent.prepared.environment.paths.workspace } };
    const listed =
      advertises('list', agent.initialized) && (await this.attempt(() => agent.request(list.method, list.params)));
    const works = listed && !(listed instanceof NoAnswer) && !listed.error;
    this.#good = works ? list : { method: 'session/new', params: agent.sessionParams() };
    return this.#good;
  }

  async #current(): Promise<Session> {
    const old = this.#session?.agent;
    if (this.#session && !this.#spent && old?.connection.alive) return this.#session;
    old?.connection.detach();
    await old?.prepared.environment.endProcesses('kill');
    this.#spent = false;
    this.#session = await Agent.open(this.#context, { ...this.#options, ...(old && { prepared: old.prepared }) });
    return this.#session;
  }
}

/** Turns a hang or a crash into a value, for a scenario that records it and goes on. */
export async function answerOf<T>(work: Promise<T>): Promise<T | NoAnswer> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof NoAnswer) return error;
    throw error;
  }
}
