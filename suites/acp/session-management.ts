import { Agent, type Exchange, type Turn } from '../../acp.ts';
import { describeAnswer } from '../../experimental/acp.ts';
import { at, duration, listAt, show, stringAt } from '../../experimental/layer.ts';
import { type Finding, fail, fromFindings, pass, settlesWithin } from '../../layer.ts';
import { holdTurn } from './cancel-scenarios.ts';
import { endsLikeAPlainCancel } from './cancellation.ts';
import { conversation, hasCapability, modelWorks, requireCapability } from './conversation.ts';
import { blockedBy, defineScenario, defineTopic, step, stop } from './layer.ts';

const MAX_PAGES = 100;
const IDS_SHOWN = 3;

interface Listing {
  ids: unknown[];
  last: Exchange;
}

/** Every page. */
async function list(agent: Agent, filter: object): Promise<Listing> {
  const sessions: unknown[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const last = await agent.request('session/list', { ...filter, ...(cursor && { cursor }) });
    if (!Array.isArray(at(last.result, 'sessions'))) {
      const text = `session/list gave ${describeAnswer(last)} instead of an array.`;
      throw stop(
        fail(
          text,
          'Answer with `sessions`, which is empty when nothing matches.',
          last.request.entry,
          last.response.entry,
        ),
      );
    }
    sessions.push(...listAt(last.result, 'sessions'));
    cursor = stringAt(last.result, 'nextCursor');
    if (!cursor) return { last, ids: sessions.map((each) => at(each, 'sessionId')) };
  }
  throw stop(fail(`session/list still had a next cursor after ${MAX_PAGES} pages.`, 'Leave it out on the last page.'));
}

function sessionsOf({ ids }: Listing): string {
  const more = ids.length > IDS_SHOWN ? ' and more' : '';
  return ids.length === 0 ? 'none' : `the sessions ${show(ids.slice(0, IDS_SHOWN), 600)}${more}`;
}

interface Catalogue {
  /** A session in the workspace and one in another folder. `used` says whether each has had a turn. */
  made: { here: string; elsewhere: string; used: boolean };
  listings: { here: Listing; nowhere: Listing };
  deleted: { answer: Exchange; listings: Listing[] };
}

const catalogue = defineScenario<Catalogue>('session-list', 'list.sessions', async (context, record) => {
  await requireCapability(context, 'list');
  await context.observation(conversation, 'session');
  const used = await modelWorks(context);
  const deletes = await hasCapability(context, 'delete');
  const here = await Agent.open(context, { shared: true });
  let { agent } = here;
  const { files, paths } = agent.prepared.environment;
  const [other, unused] = [`${paths.home}/other-project`, `${paths.home}/unused-project`];
  await Promise.all([files.mkdir(other), files.mkdir(unused)]);
  const elsewhere = await step('session.new', () => agent.newSession(agent.sessionParams(other)));
  // A session without a turn may never be saved.
  for (const session of used ? [here, elsewhere] : []) await session.converse();
  record('made', { here: here.id, elsewhere: elsewhere.id, used });

  const inWorkspace = { cwd: paths.workspace };
  let listing = await list(agent, inWorkspace);
  if (used && !listing.ids.includes(here.id)) {
    // Listing only the sessions that have been put away is legal.
    agent = await agent.restart('clean');
    listing = await list(agent, inWorkspace);
  }
  record('listings', { here: listing, nowhere: await list(agent, { cwd: unused }) });

  if (!deletes || !listing.ids.includes(here.id)) return;
  await step('delete.unlisted', async () => {
    const answer = agent.accepted(await agent.request('session/delete', { sessionId: here.id }));
    record('deleted', { answer, listings: [await list(agent, {}), await list(agent, inWorkspace)] });
  });
});

const closing = defineScenario<{ answer: Exchange; turn: Turn | undefined }>(
  'session-close',
  'close.cancels',
  async (context, record) => {
    await requireCapability(context, 'close');
    await context.observation(conversation, 'first');
    const session = await Agent.open(context, { shared: true });
    const { running } = await holdTurn(session, false);
    record('answer', session.agent.accepted(await session.agent.request('session/close', { sessionId: session.id })));
    record('turn', (await settlesWithin(running.done, context.target.timeouts.grace)) ? await running.done : undefined);
  },
);

export const sessionManagement = defineTopic({
  scenarios: [catalogue, closing],
  checks: {
    'list.sessions': async ({ observation }) => {
      const { here, nowhere } = await observation(catalogue, 'listings');
      const made = await observation(catalogue, 'made');
      const findings: Finding[] = [];
      if (made.used && !here.ids.includes(made.here)) {
        findings.push({
          text: `A session with a finished turn is not listed under its cwd, even after a restart. session/new gave the session ${show(made.here)}, and the list has ${sessionsOf(here)}.`,
          proof: [here.last.response.entry, here.last.request.entry],
        });
      }
      if (here.ids.includes(made.elsewhere)) {
        findings.push({
          text: `The list for one cwd holds a session of another. It has the session ${show(made.elsewhere)}, which was opened elsewhere.`,
          proof: [here.last.request.entry, here.last.response.entry],
        });
      }
      if (new Set(here.ids).size < here.ids.length) {
        findings.push({
          text: 'The pages of one list hold a session more than once.',
          proof: [here.last.response.entry],
        });
      }
      if (nowhere.ids.length > 0) {
        findings.push({
          text: `The list for a cwd that has no session is not empty. It has ${sessionsOf(nowhere)}.`,
          proof: [nowhere.last.request.entry, nowhere.last.response.entry],
        });
      }
      if (findings.length > 0)
        return fromFindings(
          findings,
          'List every saved session whose cwd is the one asked for, and no other, under the id that session/new gave it.',
        );
      // An empty list obeys any filter, so without a listed session this waits on the turn that would have saved one.
      if (here.ids.length === 0) await observation(conversation, 'first');
      return pass('The list obeyed its cwd filter.', here.last.response.entry, nowhere.last.response.entry);
    },

    'delete.unlisted': async (context) => {
      await requireCapability(context, 'delete');
      const { here } = await context.observation(catalogue, 'listings');
      const made = await context.observation(catalogue, 'made');
      if (!here.ids.includes(made.here)) {
        await context.observation(conversation, 'first');
        return blockedBy('list.sessions');
      }
      const { answer, listings } = await context.observation(catalogue, 'deleted');
      const stale = listings.find(({ ids }) => ids.includes(made.here));
      if (!stale)
        return pass('The deleted session left the list.', answer.response.entry, listings[0]?.last.response.entry);
      const text = `A session was still listed after session/delete had succeeded. It is the session ${show(made.here)}.`;
      return fail(
        text,
        'Remove it from the store that the list reads.',
        answer.request.entry,
        stale.last.response.entry,
      );
    },

    'close.cancels': async (context) => {
      const turn = await context.observation(closing, 'turn');
      const { response } = await context.observation(closing, 'answer');
      const advice = 'Cancel the running turn as session/cancel would, and answer its prompt.';
      if (!turn) {
        return fail(
          `The running prompt had no response ${duration(context.target.timeouts.grace)} after its session was closed.`,
          advice,
          response.entry,
        );
      }
      if (turn.stopReason === 'cancelled')
        return pass('Closing the session cancelled its turn.', response.entry, turn.exchange.response.entry);
      if (await endsLikeAPlainCancel(context, turn.ending)) return blockedBy('cancel.stop-reason');
      return fail(
        `When its session was closed, the running prompt ended with ${turn.ending}.`,
        advice,
        turn.exchange.response.entry,
        response.entry,
      );
    },
  },
});
