import type { Exchange } from '../../acp.ts';
import { heldTask, LONG_OPENING } from '../../experimental/acp.ts';
import { duration } from '../../experimental/layer.ts';
import { causedBy, type Entry, fail, marker, notVerified, pass, settlesWithin } from '../../layer.ts';
import { scriptedSession } from './conversation.ts';
import { defineScenario, defineTopic, step, stop } from './layer.ts';
import type { SessionV2 } from './session.ts';
import type { Work } from './work.ts';

/** Work whose reply the model holds open, so that stopping it is no race. */
async function hold(session: SessionV2): Promise<{ work: Work; wasDropped(): Promise<boolean> }> {
  const { connection, context } = session.agent;
  const { turn, grace } = context.target.timeouts;
  const work = session.begin(heldTask(LONG_OPENING, marker('unsaid')));
  const { script } = work;
  let held = false;
  const holding = script?.held.then(() => {
    held = true;
  });
  await settlesWithin(Promise.race([holding, work.idle, connection.ended]), turn);
  if (script && held && !work.end) return { work, wasDropped: () => settlesWithin(script.dropped, grace) };
  throw stop(notVerified('The turn was not running when it was to be stopped.', 'Read the transcript of that turn.'));
}

function stillRunning(after: string, work: Work, asked: Entry): Error {
  const limit = duration(work.session.agent.context.target.timeouts.grace);
  const text = `The model request was still open ${limit} after ${after}.`;
  return stop(
    fail(text, 'Abort the request, which the user pays for.', asked, work.script?.lastReply, work.request.entry),
  );
}

interface Cancelling {
  /** The prompt's response, if it came while the reply was held. */
  accepted: { work: Work; early: boolean };
  cancelled: Work;
  next: Work;
}

const cancelling = defineScenario<Cancelling>('cancel', 'v2.cancel', async (context, record) => {
  const { grace } = context.target.timeouts;
  const session = await scriptedSession(context);
  const { work, wasDropped } = await hold(session);
  record('accepted', { work, early: await settlesWithin(work.answer, grace) });
  const cancel = session.cancel();
  await work.finish(grace);
  if (work.stopReason !== 'cancelled') {
    const advice = 'Report `idle` with the stop reason `cancelled`, also when the abort throws.';
    throw stop(
      causedBy(
        work.silentEnd,
        fail(`Cancelled work ended with ${work.ending}.`, advice, cancel.entry, work.outcome.entry),
      ),
    );
  }
  if (!(await wasDropped())) throw stillRunning('the cancel', work, cancel.entry);
  record('cancelled', work);
  record('next', await step('v2.cancel-next-turn', () => session.converse()));
});

const closing = defineScenario<{ closed: Exchange }>('close', 'v2.close', async (context, record) => {
  // Closing cancels, so a broken cancel is not reported twice.
  await context.observation(cancelling, 'cancelled');
  const session = await scriptedSession(context);
  const { work, wasDropped } = await hold(session);
  const closed = session.agent.accepted(await session.agent.request('session/close', { sessionId: session.id }));
  if (!(await wasDropped())) throw stillRunning('the session was closed', work, closed.response.entry);
  record('closed', closed);
});

export const stopping = defineTopic({
  scenarios: [cancelling, closing],
  checks: {
    'v2.prompt-accepted': async ({ observation }) => {
      const { work, early } = await observation(cancelling, 'accepted');
      if (early) return pass('The response came while the reply was open.', (await work.answer).response.entry);
      const advice = "Answer once the user's message is in the conversation. The idle state reports the end.";
      return fail("The prompt had no response while the model's reply was open.", advice, work.request.entry);
    },
    'v2.cancel': async ({ observation }) =>
      pass(
        'The model request was dropped, and the work ended.',
        (await observation(cancelling, 'cancelled')).outcome.entry,
      ),
    'v2.cancel-next-turn': async ({ observation }) =>
      pass('The next turn brought its reply.', (await observation(cancelling, 'next')).outcome.entry),
    'v2.close': async ({ observation }) =>
      pass(
        'The session closed, and its model request was dropped.',
        (await observation(closing, 'closed')).response.entry,
      ),
  },
});
