import { Agent } from '../../harness/acp/agent.ts';
import { describeAnswer, type Exchange } from '../../harness/acp/frame.ts';
import type { Turn } from '../../harness/acp/turn.ts';
import { at, listAt, stringAt } from '../../harness/base/json.ts';
import { duration, happens } from '../../harness/base/wait.ts';
import { defineScenario } from '../../harness/engine/scenario.ts';
import { blockedBy, breach, type Finding, fail, Halt, pass, step } from '../../harness/evidence/verdict.ts';
import { holdTurn } from './cancel-scenarios.ts';
import { endsLikeAPlainCancel } from './cancellation.ts';
import { conversation, hasCapability, modelWorks, requireCapability } from './conversation.ts';
import type { AcpTopic } from './topic.ts';

const MOST_PAGES = 100;

interface Listing {
  ids: unknown[];
  last: Exchange;
}

/** Every page. */
async function list(agent: Agent, filter: object): Promise<Listing> {
  const sessions: unknown[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MOST_PAGES; page++) {
    const last = await agent.request('session/list', { ...filter, ...(cursor && { cursor }) });
    if (!Array.isArray(at(last.result, 'sessions'))) {
      const text = `session/list gave ${describeAnswer(last)} instead of an array.`;
      throw new Halt(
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
  throw new Halt(
    fail(`session/list still had a next cursor after ${MOST_PAGES} pages.`, 'Leave it out on the last page.'),
  );
}

interface Catalogue {
  /** A session in the workspace and one in another folder. `used` says whether each has had a turn. */
  made: { here: string; elsewhere: string; used: boolean };
  listings: { here: Listing; nowhere: Listing };
  deleted: { answer: Exchange; listings: Listing[] };
}

const catalogue = defineScenario<Catalogue>('session-list', 'list.sessions', async (lab, record) => {
  await requireCapability(lab, 'list');
  await lab.seen(conversation, 'session');
  const used = await modelWorks(lab);
  const deletes = await hasCapability(lab, 'delete');
  const here = await Agent.open(lab);
  let { agent } = here;
  const { files, paths } = agent.home.place;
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
  async (lab, record) => {
    await requireCapability(lab, 'close');
    await lab.seen(conversation, 'first');
    const session = await Agent.open(lab);
    const { running } = await holdTurn(session, false);
    record('answer', session.agent.accepted(await session.agent.request('session/close', { sessionId: session.id })));
    record('turn', (await happens(running.done, lab.target.timeouts.grace)) ? await running.done : undefined);
  },
);

export const sessionManagement: AcpTopic = {
  scenarios: [catalogue, closing],
  checks: {
    'list.sessions': async ({ seen }) => {
      const { here, nowhere } = await seen(catalogue, 'listings');
      const made = await seen(catalogue, 'made');
      const findings: Finding[] = [];
      if (made.used && !here.ids.includes(made.here)) {
        findings.push({
          text: 'A session with a finished turn is not listed under its cwd, even after a restart.',
          proof: [here.last.response.entry],
        });
      }
      if (here.ids.includes(made.elsewhere)) {
        findings.push({
          text: 'The list for one cwd holds a session of another.',
          proof: [here.last.request.entry, here.last.response.entry],
        });
      }
      if (nowhere.ids.length > 0) {
        findings.push({
          text: 'The list for a cwd that has no session is not empty.',
          proof: [nowhere.last.request.entry, nowhere.last.response.entry],
        });
      }
      if (findings.length > 0)
        return breach(findings, 'List every saved session whose cwd is the one asked for, and no other.');
      // An empty list obeys any filter, so without a listed session this waits on the turn that would have saved one.
      if (here.ids.length === 0) await seen(conversation, 'first');
      return pass('The list obeyed its cwd filter.', here.last.response.entry, nowhere.last.response.entry);
    },

    'delete.unlisted': async (hearing) => {
      await requireCapability(hearing, 'delete');
      const { here } = await hearing.seen(catalogue, 'listings');
      const made = await hearing.seen(catalogue, 'made');
      if (!here.ids.includes(made.here)) {
        await hearing.seen(conversation, 'first');
        return blockedBy('list.sessions');
      }
      const { answer, listings } = await hearing.seen(catalogue, 'deleted');
      const stale = listings.find(({ ids }) => ids.includes(made.here));
      if (!stale)
        return pass('The deleted session left the list.', answer.response.entry, listings[0]?.last.response.entry);
      const text = 'A session was still listed after session/delete had succeeded.';
      return fail(
        text,
        'Remove it from the store that the list reads.',
        answer.request.entry,
        stale.last.response.entry,
      );
    },

    'close.cancels': async (hearing) => {
      const turn = await hearing.seen(closing, 'turn');
      const { response } = await hearing.seen(closing, 'answer');
      const advice = 'Cancel the running turn as session/cancel would, and answer its prompt.';
      if (!turn) {
        return fail(
          `The running prompt had no response ${duration(hearing.target.timeouts.grace)} after its session was closed.`,
          advice,
          response.entry,
        );
      }
      if (turn.stopReason === 'cancelled')
        return pass('Closing the session cancelled its turn.', response.entry, turn.exchange.response.entry);
      if (await endsLikeAPlainCancel(hearing, turn.ending)) return blockedBy('cancel.stop-reason');
      return fail(
        `When its session was closed, the running prompt ended with ${turn.ending}.`,
        advice,
        turn.exchange.response.entry,
      );
    },
  },
};
