import pLimit from 'p-limit';
import { sayTask, type Task } from '../../acp/task.ts';
import { type Changes, duration, QUIET_MS, quietPeriod, settlesWithin } from '../../base/wait.ts';
import type { GatewayAdapter } from '../../config/gateway-adapter.ts';
import type { TargetGateway } from '../../config/target-gateway.ts';
import type { PreparedEnvironment } from '../../engine/prepare-environment.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import type { Entry } from '../../evidence/transcript.ts';
import { fail, notVerified, VerdictError } from '../../evidence/verdict.ts';
import type { ScriptedAgent } from '../../fakes/agent/scripted-agent.ts';
import type { Exit } from '../../runtime/runtime.ts';
import { ChatTurn } from './chat-turn.ts';
import type { Chat } from './chats/chat.ts';
import { Features } from './features.ts';
import { GatewayLog } from './gateway-log.ts';
import type { Host } from './hosts/host.ts';

/** How long an answer may trail the log's word that its turn has ended. */
const TRAILING_MS = 1000;

export interface GatewayDriverParts {
  context: ScenarioContext;
  adapter: GatewayAdapter;
  settings: TargetGateway;
  prepared: PreparedEnvironment;
  chat: Chat;
  host: Host;
  /** Notified by the chat, and by the log. */
  changes: Changes;
  /** Absent when the target's own agent is behind the gateway. */
  agent?: ScriptedAgent | undefined;
  /** Its config names no agent command, so it has to find that by itself. */
  startsDefaultCommand?: boolean;
}

/** One thread that a scenario began, and what the canary did to the gateway meanwhile. */
export interface ThreadLog {
  name: string;
  threads: string[];
  actions: { at: number; text: string }[];
}

/** One gateway. Scenarios that share it take turns, because a log does not say which agent process a line came from. */
export class GatewayDriver {
  readonly context: ScenarioContext;
  readonly adapter: GatewayAdapter;
  readonly settings: TargetGateway;
  readonly prepared: PreparedEnvironment;
  readonly chat: Chat;
  readonly host: Host;
  readonly features: Features;
  readonly agent: ScriptedAgent | undefined;
  readonly startsDefaultCommand: boolean;
  readonly log: GatewayLog;
  readonly threadLogs: ThreadLog[] = [];
  readonly changes: Changes;
  readonly #oneAtATime = pLimit(1);
  #run: { exit?: Exit; ended: Promise<void> } | undefined;

  constructor(parts: GatewayDriverParts) {
    this.context = parts.context;
    this.adapter = parts.adapter;
    this.settings = parts.settings;
    this.prepared = parts.prepared;
    this.chat = parts.chat;
    this.host = parts.host;
    this.changes = parts.changes;
    this.features = new Features(parts.adapter, parts.context.target);
    this.agent = parts.agent;
    this.startsDefaultCommand = parts.startsDefaultCommand ?? false;
    this.log = new GatewayLog(parts.adapter, parts.context.transcript, () => parts.changes.notify());
  }

  get running(): boolean {
    return this.#run !== undefined && this.#run.exit === undefined;
  }

  /** Gives a scenario the running gateway to itself, and then listens for what comes late. */
  async run(name: string, work: () => Promise<void>): Promise<void> {
    await this.#oneAtATime(async () => {
      this.threadLogs.push({ name, threads: [], actions: [] });
      this.context.transcript.add('canary', `scenario ${name}`);
      if (!this.running) await this.start();
      try {
        await work();
      } finally {
        // The live chat goes on to watch other threads, so it has to listen now.
        if (!this.chat.fake) await quietPeriod();
        this.log.provoked = false;
        await this.chat.refresh();
      }
    });
    await quietPeriod();
  }

  /** Says what the canary does, in the transcript and in the thread's. */
  note(text: string): Entry {
    this.threadLogs.at(-1)?.actions.push({ at: Date.now(), text });
    return this.context.transcript.add('canary', text);
  }

  /** Like `note`. From here to the scenario's end, errors in the log are expected. */
  provoke(text: string): Entry {
    this.log.provoked = true;
    return this.note(text);
  }

  /** Whether the condition came true in time. It gives up when the gateway exits. */
  async until(condition: () => unknown, limitMs: number): Promise<boolean> {
    await this.changes.until(() => condition() || !this.running, limitMs);
    return Boolean(condition());
  }

  /** Like `until`, for what should follow at once. */
  soon(condition: () => unknown): Promise<boolean> {
    return this.until(condition, this.context.target.timeouts.grace);
  }

  /** Starts the gateway, and halts unless it connects. Gives the entry that shows that it did. */
  async start(): Promise<Entry> {
    const { log, chat, adapter } = this;
    await this.stop('kill');
    const started = this.context.transcript.add('canary', 'starting the gateway');
    const logins = (): number => chat.fake?.connectionEvents.filter((event) => event === 'identify').length ?? 0;
    const before = logins();
    const { stdout, stderr, exited } = await this.host.start();
    const drained = Promise.all([log.follow(stdout, 'gateway stdout'), log.follow(stderr, 'gateway stderr')]);
    const run: { exit?: Exit; ended: Promise<void> } = {
      ended: exited.then(async (exit) => {
        // Its last words say why it exited. Outside a container, an agent that it left behind can hold the pipes open.
        await settlesWithin(drained, this.host.container ? this.context.target.timeouts.grace : QUIET_MS);
        run.exit = exit;
        this.changes.notify();
      }),
    };
    this.#run = run;

    const said = (): Entry | undefined => log.since(started).find(({ ready }) => ready)?.entry;
    const isReady = (): unknown => (!chat.fake || logins() > before) && (!adapter.readLog || said());
    const { startup } = this.context.target.timeouts;
    if ((await this.until(isReady, startup)) && this.running)
      return said() ?? this.context.transcript.add('canary', 'connected');
    const refusals = chat.fake?.connectionEvents.filter((event) => event.startsWith('refused')) ?? [];
    const what = run.exit
      ? `exited (${describeExit(run.exit)}) before it was ready`
      : `was not ready within ${duration(startup)}`;
    const last = log
      .since(started)
      .slice(-3)
      .map(({ entry }) => entry);
    const text = `The gateway ${what}.${refusals.length > 0 ? ` Discord ${refusals.at(-1)}` : ''}`;
    throw new VerdictError(
      fail(text, "Read its last lines, and check the image's command and the gateway's settings.", ...last),
    );
  }

  /** Ends the gateway and its agents. Gives how it exited by itself, if it was asked to and did so in time. */
  async stop(how: 'clean' | 'kill'): Promise<Exit | undefined> {
    const run = this.#run;
    if (!run) return undefined;
    if (how === 'clean' && this.running) {
      await this.host.terminate();
      await settlesWithin(run.ended, this.context.target.timeouts.grace);
    }
    const { exit } = run;
    await this.host.kill();
    await run.ended;
    this.#run = undefined;
    return exit;
  }

  /** Posts a task in a thread, or as a mention that should start one. It does not wait for the bot. */
  async send(task: Task, thread?: string): Promise<ChatTurn> {
    const script = this.prepared.model?.script(task.trigger, task.steps);
    const entry = this.context.transcript.add('user', task.prompt);
    const posted = await this.chat.post(task.prompt, task.trigger, thread);
    if (!thread) this.threadLogs.at(-1)?.threads.push(posted.id);
    return new ChatTurn(this, task, script, { posted, entry, thread: thread ?? posted.id });
  }

  /**
   * Waits until the gateway has finished with a turn. `arrived` says that the thread shows what it should. Without
   * `waitsForEnd`, that is enough.
   */
  async finish(turn: ChatTurn, arrived = (): boolean => turn.answered, { waitsForEnd = true } = {}): Promise<ChatTurn> {
    const { grace } = this.context.target.timeouts;
    await this.until(() => turn.ended || arrived(), this.#turnLimit);
    if (waitsForEnd && !turn.ended && arrived() && this.adapter.readLog) await this.until(() => turn.ended, grace);
    await this.chat.refresh();
    if (turn.ended) await this.until(arrived, Math.min(TRAILING_MS, grace));
    this.#requireRunning();
    return turn;
  }

  /** A whole turn that asks for a fresh marker. */
  async say(thread?: string): Promise<ChatTurn> {
    return this.finish(await this.send(sayTask(!this.prepared.model), thread));
  }

  /** Like `say`, for a scenario that cannot go on without the answer. */
  async converse(thread?: string): Promise<ChatTurn> {
    const turn = await this.say(thread);
    const [missing] = turn.unanswered('A plain message');
    if (missing)
      throw new VerdictError(fail(missing.text, 'Read the transcript: the first mention was answered.', ...turn.proof));
    return turn;
  }

  /** Waits until the model holds the turn's reply open or, if it is live, until the agent is at work. */
  async underway(turn: ChatTurn): Promise<void> {
    let held = false;
    void turn.script?.held.then(() => {
      held = true;
      this.changes.notify();
    });
    const isUnderway = (): boolean => (turn.script ? held : turn.updates('tool_call').length > 0);
    await this.until(() => isUnderway() || turn.ended, this.#turnLimit);
    this.#requireRunning();
    if (isUnderway() && !turn.ended) return;
    if (!turn.script) {
      const reason = `The live model was not seen running the long command. The thread shows ${turn.shown}.`;
      throw new VerdictError(notVerified(reason, 'Run it again, or with the scripted model.', ...turn.proof));
    }
    const text = `A turn that should have kept running did not. The thread shows ${turn.shown}. ${turn.account}`;
    throw new VerdictError(fail(text.trim(), 'Read the transcript: the first mention was answered.', ...turn.proof));
  }

  /** A thread's first turn also starts the agent. */
  get #turnLimit(): number {
    const { turn, startup, control } = this.context.target.timeouts;
    return this.agent ? control : Math.max(turn, startup);
  }

  #requireRunning(): void {
    const exit = this.#run?.exit;
    if (!exit) return;
    const last = this.log.lines.slice(-3).map(({ entry }) => entry);
    throw new VerdictError(
      fail(`The gateway exited (${describeExit(exit)}) during a turn.`, 'Read its last lines.', ...last),
    );
  }
}

export function describeExit({ code, signal }: Exit): string {
  return signal ?? `code ${code}`;
}
