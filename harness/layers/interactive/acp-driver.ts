import { Agent, BARE_CLIENT } from '../../acp/agent.ts';
import type { RunningTurn, Session } from '../../acp/session.ts';
import type { Turn } from '../../acp/turn.ts';
import { duration, pollUntil, quietPeriod, settlesWithin } from '../../base/wait.ts';
import type { PreparedEnvironment } from '../../engine/prepare-environment.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { CAUSES } from '../../evidence/causes.ts';
import type { Evidence } from '../../evidence/records.ts';
import { causedBy, fail, VerdictError } from '../../evidence/verdict.ts';
import type { Driver, Reply, Request } from './driver.ts';
import { modeOf } from './mode.ts';

/** The client offers no files and no terminals, so that the agent's own tools do the work, as they do in its CLI. */
export class AcpDriver implements Driver {
  readonly prepared: PreparedEnvironment;
  readonly mode: string | undefined;
  readonly #context: ScenarioContext;
  #session: Session | undefined;
  #last: Turn | undefined;

  constructor(context: ScenarioContext, prepared: PreparedEnvironment) {
    this.#context = context;
    this.prepared = prepared;
    this.mode = modeOf(context).id;
  }

  get asks(): boolean {
    return this.mode !== undefined;
  }

  async send(request: Request): Promise<Reply> {
    this.#last = undefined;
    const session = await this.#open();
    const running = session.begin({ ...request, permission: request.answer === 'allow' ? 'allow' : 'reject' });
    const cancelled = await this.#cancelIfDue(session, running, request);
    const turn = await running.done;
    this.#last = turn;
    if (!cancelled && request.answer !== 'deny') {
      session.agent.accepted(turn.exchange);
      // The reply may trail its response, which the acp layer reports.
      if (!turn.reply.includes(request.expected)) await quietPeriod();
    }
    return {
      script: running.script,
      choices: turn.permissions.map(() => request.answer ?? 'deny'),
      cancelled,
      shows: (text) => turn.reply.includes(text),
    };
  }

  evidence(): Evidence | undefined {
    const entry = this.#last?.exchange.response.entry;
    return entry?.transcript.quote(entry);
  }

  async reset(): Promise<void> {
    this.#session?.agent.connection.detach();
    this.#session = undefined;
    await this.prepared.environment.endProcesses('kill');
  }

  async #open(): Promise<Session> {
    if (this.#session) return this.#session;
    this.#session = await Agent.open(this.#context, { prepared: this.prepared, client: BARE_CLIENT });
    if (this.mode !== undefined) await this.#session.enterMode(this.mode);
    return this.#session;
  }

  async #cancelIfDue(session: Session, running: RunningTurn, { cancelWhen }: Request): Promise<boolean> {
    if (!cancelWhen) return false;
    const { turn, grace } = this.#context.target.timeouts;
    const due = await pollUntil(async () => running.over || (await cancelWhen(running.script)), turn);
    if (!due || running.over) return false;
    const { entry } = session.cancel();
    if (await settlesWithin(running.done, grace)) return true;
    const verdict = fail(`The prompt had no response ${duration(grace)} after the cancel.`, '', entry);
    throw new VerdictError(causedBy(CAUSES.cancelUnanswered, verdict));
  }
}
