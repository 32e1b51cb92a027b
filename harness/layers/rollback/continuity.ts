// The critical flow, on Docker and on Kubernetes: a turn, and its session taken up by another process.
import type { Agent } from '../../acp/agent.ts';
import { firstTurn } from '../../acp/first-turn.ts';
import { advertises } from '../../acp/offer.ts';
import type { Turn } from '../../acp/turn.ts';
import { fail, notApplicable, observed, pass, type Verdict } from '../../evidence/verdict.ts';

/** One session, over all the processes that have had it. */
export class Conversation {
  readonly #turns: Turn[] = [];

  get begun(): boolean {
    return this.#turns.length > 0;
  }

  /** Opens the session, and completes a turn in it. */
  async begin(agent: Agent): Promise<Verdict> {
    const turn = await firstTurn(agent.context, await agent.newSession());
    this.#turns.push(turn);
    return pass('A new session completed a turn.', turn.exchange.response.entry);
  }

  /** Takes the session up in a new process of the agent that began it. */
  async surviveRestart(agent: Agent, restart: () => Promise<Agent>): Promise<Verdict> {
    if (!advertises('loadSession', agent.initialized))
      return notApplicable('The agent does not advertise `loadSession`.');
    return this.resume(await restart(), 'its own session', 'Run the `acp` layer on this image.');
  }

  /** Loads the session and asks for one more turn, which must know the earlier ones. `whose` names it for a sentence. */
  async resume(agent: Agent, whose: string, advice: string): Promise<Verdict> {
    const [first] = this.#turns;
    if (!first) throw new Error('The conversation has not begun.');
    if (!advertises('loadSession', agent.initialized)) {
      return fail(`The agent cannot load ${whose}: it does not advertise \`loadSession\`.`, advice);
    }
    const session = await agent.restoreSession('session/load', first.session.id);
    const turn = await session.recall();
    const { request, response } = turn.exchange;
    if (!turn.replied)
      return fail(`After the agent loaded ${whose}, a turn ${turn.shortfall}.`, advice, response.entry);
    // A live model is asked only for the code word, which the first turn has.
    const markers = turn.script ? this.#turns.flatMap((each) => each.markers) : first.markers;
    const lost = markers.filter((marker) => !turn.knows(marker));
    if (lost.length > 0) {
      const text = `The agent loaded ${whose}, but the next ${turn.script ? 'model request' : 'reply'} lacks earlier turns.`;
      return fail(text, advice, observed('lost', lost.join(', ')), request.entry);
    }
    this.#turns.push(turn);
    return pass(
      `The agent loaded ${whose}, and the next turn remembered it.`,
      session.opened.response.entry,
      response.entry,
    );
  }
}
