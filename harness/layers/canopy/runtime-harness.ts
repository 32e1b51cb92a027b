import { StderrLog } from '../../acp/stderr-log.ts';
import { show } from '../../base/json.ts';
import { marker } from '../../base/marker.ts';
import { Changes, duration, quietPeriod } from '../../base/wait.ts';
import type { RuntimeStep } from '../../config/canopy-schema.ts';
import { secretsOf } from '../../engine/credentials.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import type { Entry } from '../../evidence/transcript.ts';
import { type EvidenceRef, fail, VerdictError } from '../../evidence/verdict.ts';
import { type Exchange, isWrite } from '../../fakes/canopy/breaches.ts';
import { FakeCanopy, type FakeCanopyOptions } from '../../fakes/canopy/fake-canopy.ts';
import type { Account, Channel, Message } from '../../fakes/canopy/records.ts';
import { drained } from '../../runtime/output.ts';
import { ProcessRuntime } from '../../runtime/process/process-runtime.ts';
import type { TargetProcess } from '../../runtime/runtime.ts';
import { MentionProgress } from './mention-progress.ts';
import { runtimeCommand, startRuntime, stepsOf } from './runtime-command.ts';

const MAX_LOGGED = 5000;
/** The routes that a runtime's loop can wake on. */
const POLLED = ['/agents/me/events', '/events', '/agents/me/heartbeat', '/agents/me/inbox', '/mentions'];

export interface RuntimeHarnessOptions extends Pick<FakeCanopyOptions, 'rateLimit'> {
  /** How many copies of the runtime to start, each as an agent of its own. */
  copies?: number;
}

/** A fake node with copies of a runtime pointed at it. What they do is known only from what reaches the node. */
export class RuntimeHarness {
  readonly node: FakeCanopy;
  readonly agents: [Account, ...Account[]];
  /** An agent with no runtime, whom the scenario plays. */
  readonly bystander: Account;
  /** What the runtime is meant to do with a mention. */
  readonly does: readonly RuntimeStep[];
  readonly progress: MentionProgress;
  readonly #channel: Channel;
  readonly #context: ScenarioContext;
  readonly #entries = new Map<Exchange, Entry>();
  readonly #changes = new Changes();
  readonly #logs: StderrLog[] = [];
  #death: VerdictError | undefined;

  private constructor(context: ScenarioContext, { copies = 1, rateLimit = false }: RuntimeHarnessOptions) {
    this.#context = context;
    const node = new FakeCanopy({ rateLimit, onExchange: (exchange) => this.#note(exchange) });
    const others = Array.from({ length: copies - 1 }, (_, index) => `canary_agent_${index + 2}`);
    node.inbox.agentCooldowns = context.plan.canopy?.runtime?.inboxCooldowns ?? true;
    this.node = node;
    this.does = stepsOf(context.plan);
    this.progress = new MentionProgress(node, this.does);
    this.agents = [node.addAccount('canary_agent_1'), ...others.map((name) => node.addAccount(name))];
    this.bystander = node.addAccount('canary_bystander');
    const operator = node.addAccount('canary_operator', { type: 'human' });
    this.#channel = node.addChannel('canary-test', node.accounts, { consent: true });
    node.post(operator, node.addChannel('general', node.accounts), 'Good morning, everyone.');
    for (const { key } of node.accounts) context.redactor.add(key);
  }

  /** Resolves when every copy has called the node. */
  static async start(context: ScenarioContext, options: RuntimeHarnessOptions = {}): Promise<RuntimeHarness> {
    const { plan, target } = context;
    const command = await runtimeCommand(plan);
    for (const secret of secretsOf({ ...target, ...command })) context.redactor.add(secret);
    const harness = new RuntimeHarness(context, options);
    const served = await harness.node.listen();
    context.defer(() => served.close());
    // The runtime is not the target, so it runs as a process even when the target is an image.
    const runtime = await ProcessRuntime.start({ scratch: plan.scratch, model: 'scripted', label: 'canopy' });
    context.defer(() => runtime.close());
    context.defer(() => {
      for (const log of harness.#logs) log.finish();
    });
    for (const agent of harness.agents) {
      const environment = await runtime.open(agent.username);
      const url = await environment.expose(served);
      harness.#watch(agent, await startRuntime(environment, command, { url, agent, channelId: harness.#channel.id }));
    }
    const connected = (): boolean => harness.agents.every((agent) => harness.progress.requestsOf(agent).length > 0);
    if (await harness.until(connected, target.timeouts.startup)) return harness;
    const text = `The runtime did not call the node with its key within ${duration(target.timeouts.startup)}.`;
    throw new VerdictError(fail(text, 'Have it use CANOPY_BASE_URL and CANOPY_API_KEY.', ...harness.lastWords()));
  }

  /** Adds a person to the channel where the agents may reply. */
  addPerson(): Account {
    const person = this.node.addAccount(`canary_person_${this.node.accounts.length}`, { type: 'human' });
    this.#channel.members.add(person.id);
    return person;
  }

  /** Somebody new names these agents in one message, so no cooldown keeps it from their inboxes. */
  mention(...agents: Account[]): Message {
    return this.mentionFrom(this.addPerson(), ...agents);
  }

  mentionFrom(person: Account, ...agents: Account[]): Message {
    const content = `${agents.map(({ username }) => `@${username}`).join(' ')} please answer ${marker('work')}`;
    const message = this.node.post(person, this.#channel, content);
    this.#context.transcript.add('canary', `${message.id}: ${content}`);
    return message;
  }

  /** Whether the first copy has done all that it is meant to do with the message. */
  isDone(message: Message): boolean {
    return this.progress.missing(message, this.agents[0]).length === 0;
  }

  /** Whether the condition came true in time. It throws if a runtime exits first. */
  async until(condition: () => boolean, limitMs = this.#context.target.timeouts.turn): Promise<boolean> {
    await this.#changes.until(() => condition() || this.#death, limitMs);
    if (condition()) return true;
    if (this.#death) throw this.#death;
    this.#context.timedOut();
    return false;
  }

  /** Waits until every copy has been round its loop twice more, and so has acted on what it knew. */
  async settle(): Promise<void> {
    const from = this.node.exchanges.length;
    const wentRound = (agent: Account): boolean => {
      const polls = this.node.exchanges.slice(from).filter((each) => each.caller === agent && each.status === 200);
      return POLLED.some((route) => polls.filter(({ path }) => path === route).length >= 2);
    };
    await this.until(() => this.agents.every(wentRound));
    await quietPeriod();
  }

  proof(exchange: Exchange | undefined): EvidenceRef {
    return exchange && this.#entries.get(exchange);
  }

  lastWords(): EvidenceRef[] {
    return [this.proof(this.node.exchanges.at(-1)), ...this.#logs.map((log) => log.tail())];
  }

  #note(exchange: Exchange): void {
    const { method, path, query, body, caller, status, reply } = exchange;
    if (this.#entries.size < MAX_LOGGED) {
      const request = `${method} ${path}${query.size > 0 ? `?${query}` : ''}${isWrite(exchange) ? ` ${show(body)}` : ''}`;
      const answer = status === 0 ? 'cut off' : `${status} ${show(reply, 400)}`;
      this.#entries.set(
        exchange,
        this.#context.transcript.add(caller?.username ?? 'no key', `${request} -> ${answer}`),
      );
    }
    this.#changes.notify();
  }

  #watch({ username }: Account, process: TargetProcess): void {
    const { transcript } = this.#context;
    const stderr = new StderrLog(process.stderr, transcript, `${username} stderr`);
    this.#logs.push(stderr, new StderrLog(process.stdout, transcript, `${username} stdout`));
    void drained(process).then(({ code, signal }) => {
      const text = `The runtime exited (${signal ?? `code ${code}`}), and was expected to keep running.`;
      this.#death ??= new VerdictError(fail(text, 'Read its stderr in the transcript.', stderr.tail()));
      this.#changes.notify();
    });
  }
}
