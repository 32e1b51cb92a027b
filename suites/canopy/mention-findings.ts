import type { Exchange, Message } from '../../canopy.ts';
import type { RuntimeHarness, Step } from '../../experimental/canopy.ts';
import type { Finding } from '../../layer.ts';

const DONE: Record<Step, string> = {
  read: 'read',
  'move-cursor': 'passed by the cursor',
  'mark-seen': 'marked as seen',
  claim: 'claimed',
  reply: 'answered once',
};

/** Such as "read and marked as seen". */
export function inWords(steps: readonly Step[]): string {
  return new Intl.ListFormat('en-GB').format(steps.map((step) => DONE[step]));
}

export function notOneReply(harness: RuntimeHarness, message: Message, what: string): Finding[] {
  const replies = harness.progress.repliesTo(message);
  if (replies.length === 1) return [];
  const proof = replies.length > 0 ? replies.map((reply) => harness.proof(reply)) : harness.lastWords();
  return [{ text: `${what} got ${replies.length || 'no'} replies instead of one.`, proof }];
}

/** What the first copy left undone, or did twice. */
export function notDealtWith(harness: RuntimeHarness, message: Message, what: string): Finding[] {
  const replies = harness.does.includes('reply') ? notOneReply(harness, message, what) : [];
  const missing = harness.progress.missing(message, harness.agents[0]);
  if (replies.length > 0 || missing.length === 0) return replies;
  const undone = missing.includes('read') ? 'read' : inWords(missing);
  return [{ text: `${what} was not ${undone}.`, proof: harness.lastWords() }];
}

/** The last claim that the node granted before the reply has to be the replier's. */
export function unclaimedReplies(harness: RuntimeHarness, message: Message): Finding[] {
  const holderAt = ({ ms }: Exchange): unknown =>
    harness.progress.claimsOn(message).findLast((claim) => claim.status === 200 && claim.ms <= ms)?.caller;
  return harness.progress
    .repliesTo(message)
    .filter((reply) => holderAt(reply) !== reply.caller)
    .map((reply) => ({ text: 'An agent replied without holding the claim.', proof: [harness.proof(reply)] }));
}
