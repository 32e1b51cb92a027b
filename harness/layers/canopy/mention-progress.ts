import { listAt, stringAt } from '../../base/json.ts';
import type { RuntimeStep } from '../../config/canopy-schema.ts';
import { type Exchange, isWrite } from '../../fakes/canopy/breaches.ts';
import type { FakeCanopy } from '../../fakes/canopy/fake-canopy.ts';
import type { Account, InboxItem, Message, WorkspaceEvent } from '../../fakes/canopy/records.ts';

/** Every runtime has to read a mention. The other steps are those that it is meant to take. */
export type Step = 'read' | RuntimeStep;

/** How far a runtime has got with a mention, by its requests to the node. */
export class MentionProgress {
  /** What it takes for a mention to be dealt with. A claim that leads to a reply is judged where there are rivals. */
  readonly steps: readonly Step[];
  readonly #node: FakeCanopy;
  readonly #replyTexts = new WeakMap<Exchange, string>();

  constructor(node: FakeCanopy, does: readonly RuntimeStep[]) {
    this.#node = node;
    this.steps = ['read', ...new Set(does.filter((step) => step !== 'claim' || !does.includes('reply')))];
  }

  requestsOf(agent: Account): Exchange[] {
    return this.#node.exchanges.filter(({ caller }) => caller === agent);
  }

  /** The accepted posts that reply to the message, or quote its marker. */
  repliesTo({ id, content }: Message): Exchange[] {
    const token = content.slice(content.lastIndexOf(' ') + 1);
    return this.#node.exchanges.filter(
      ({ status, body }) => status === 201 && (body.parent_message_id === id || `${body.content}`.includes(token)),
    );
  }

  /** The claims on the message that the node granted or refused. */
  claimsOn({ id }: Message): Exchange[] {
    return this.#node.exchanges.filter((each) => each.method === 'POST' && each.reply.source_id === id);
  }

  itemFor({ id }: Message, agent: Account): InboxItem | undefined {
    return this.#node.inbox.items.find((item) => item.agent_user_id === agent.id && item.source_id === id);
  }

  /** The request that shows the step, if the agent has taken it. */
  took(step: Step, message: Message, agent: Account): Exchange | undefined {
    const isOwn = ({ caller }: Exchange): boolean => caller === agent;
    switch (step) {
      case 'read':
        return this.requestsOf(agent).find((each) => this.#replyText(each).includes(message.id));
      case 'move-cursor':
        return this.#cursorPast(message, agent);
      case 'mark-seen': {
        const item = this.itemFor(message, agent);
        return item?.seen_at ? this.#writesAbout([item.id], agent).find(({ reply }) => reply.updated) : undefined;
      }
      case 'claim':
        return this.claimsOn(message).find((each) => isOwn(each) && each.status === 200);
      case 'reply':
        return this.repliesTo(message).find(isOwn);
    }
  }

  /** A mention with no inbox item has nothing to mark. */
  missing(message: Message, agent: Account): Step[] {
    const applies = (step: Step): boolean => step !== 'mark-seen' || this.itemFor(message, agent) !== undefined;
    return this.steps.filter((step) => applies(step) && !this.took(step, message, agent));
  }

  /** The agent's first write about the message. For a runtime that is meant to write nothing, its last step. */
  wakeOn(message: Message, agent: Account): Exchange | undefined {
    if (this.steps.every((step) => step === 'read' || step === 'move-cursor')) {
      return this.took(this.steps.at(-1) ?? 'read', message, agent);
    }
    const about = [...this.#node.mentions, ...this.#node.inbox.items].filter((each) => each.source_id === message.id);
    const writes = this.#writesAbout([message.id, ...about.map(({ id }) => id)], agent);
    const replies = this.repliesTo(message);
    return this.requestsOf(agent).find((each) => writes.includes(each) || replies.includes(each));
  }

  #writesAbout(ids: string[], agent: Account): Exchange[] {
    const isAbout = ({ path, body }: Exchange): boolean => ids.some((id) => (path + JSON.stringify(body)).includes(id));
    return this.requestsOf(agent).filter((each) => isWrite(each) && each.status !== 429 && isAbout(each));
  }

  /** A cursor that jumps over an event does not count: the feed has to have delivered it first. */
  #cursorPast({ id }: Message, agent: Account): Exchange | undefined {
    let delivered = Infinity;
    for (const poll of this.requestsOf(agent).filter(({ path }) => path.endsWith('/events'))) {
      if (Number(poll.query.get('after_seq')) >= delivered) return poll;
      for (const event of listAt(poll.reply, 'items') as WorkspaceEvent[]) {
        const messageId = event.message_id ?? stringAt(event.payload, 'message_id');
        if (messageId === id) delivered = Math.min(delivered, event.seq);
      }
    }
    return undefined;
  }

  #replyText(exchange: Exchange): string {
    const text = this.#replyTexts.get(exchange) ?? JSON.stringify(exchange.reply);
    this.#replyTexts.set(exchange, text);
    return text;
  }
}
