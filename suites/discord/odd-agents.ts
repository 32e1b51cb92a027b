import type { ChatTurn, Question } from '../../experimental/discord.ts';
import { at, show } from '../../experimental/layer.ts';
import { causedBy, fail, marker, observed, pass, type Verdict } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { defineScriptedScenario } from './scripted-gateway.ts';
import { ask, close, judge, open, plainly } from './scripted-turns.ts';

/** The ids say nothing of their kinds, and the refusals come first. */
const OPTIONS = { first: 'reject_once', second: 'reject_always', third: 'allow_once' };
/** More than a pipe holds, so an agent whose stderr nobody reads stops there. */
const STDERR = `${'a line of chatter '.repeat(100)}\n`.repeat(60);

interface Asked {
  asked: { turn: ChatTurn; sameId: Question; stringId: Question; unknown: Question };
}

const asking = defineScriptedScenario<Asked>('requests', 'agent.permission', {}, async (gateway, record) => {
  const opened = await open(gateway);
  const { turn, prompt } = opened;
  // Each side counts its own ids, so a request may have the id of the prompt that is open.
  const sameId = prompt.askPermission(OPTIONS, prompt.id as number);
  const stringId = prompt.askPermission({ allow: 'allow_once' }, 'request-1');
  const unknown = prompt.process.ask('_scripted/question', { sessionId: prompt.session.id }, 1000);
  await gateway.soon(() => sameId.answer && stringId.answer && unknown.answer);
  await close(opened);
  record('asked', { turn, sameId, stringId, unknown });
});

const noisy = defineScriptedScenario<{ turn: ChatTurn }>('noise', 'agent.noise', {}, async (gateway, record) => {
  const turn = await ask(gateway, (prompt, answer) => {
    const { process } = prompt;
    for (const line of ['Loaded cached credentials.', '', '\u001b[32mready\u001b[0m', '{"level":"info"}'])
      process.print(line);
    process.send({ method: '_scripted/progress', params: {} });
    prompt.update({ sessionUpdate: 'a_later_kind_of_update', content: 7 });
    prompt.update({ sessionUpdate: 'plan', entries: [{ content: 'Answer', priority: 'high', status: 'pending' }] });
    prompt.update({
      sessionUpdate: 'agent_message_chunk',
      content: { type: 'resource_link', uri: 'file:///a', name: 'a' },
    });
    process.printError(STDERR);
    plainly(prompt, answer);
  });
  record('turn', turn);
});

const complaining = defineScriptedScenario<{ complaint: { turn: ChatTurn; isLogged: boolean } }>(
  'stderr',
  'agent.stderr',
  { needs: ['agentStderr'] },
  async (gateway, record) => {
    const opened = await open(gateway);
    const { turn, prompt } = opened;
    const complaint = marker('complaint');
    prompt.process.printError(complaint);
    const isLogged = await gateway.soon(() =>
      gateway.log.since(turn.entry).some(({ text }) => text.includes(complaint)),
    );
    record('complaint', { turn: await close(opened), isLogged });
  },
);

function answered({ entry, answer }: Question, what: string, isRight: boolean, advice: string): Verdict {
  const proof = observed('answer', show(answer));
  if (isRight) return pass(`${what} was answered.`, proof, entry);
  return fail(
    answer ? `${what} was answered with ${show(answer)}.` : `${what} got no answer, so its agent would hang.`,
    advice,
    entry,
    proof,
  );
}

export const oddAgents = defineTopic({
  scenarios: [asking, noisy, complaining],
  checks: {
    'agent.permission': async ({ observation }) => {
      const { turn, sameId } = await observation(asking, 'asked');
      const outcome = at(sameId.answer, 'result', 'outcome');
      const allows = at(outcome, 'outcome') === 'selected' && at(outcome, 'optionId') === 'third';
      const what = 'A permission request whose last option allows';
      const verdict = answered(sameId, what, allows, "Select by an option's `kind`, and answer with its `optionId`.");
      if (!allows) return causedBy({ explainedBy: ['thread.tool'] }, verdict);
      const advice = 'A message with a `method` is no response, whatever its id.';
      return turn.answered
        ? verdict
        : judge(turn.unanswered("The turn in which a request had the prompt's id"), advice, '', turn);
    },

    'agent.string-ids': async ({ observation }) => {
      const { stringId } = await observation(asking, 'asked');
      return answered(
        stringId,
        'A request with a string id',
        stringId.answer !== undefined,
        'Accept any id, and send it back as it came.',
      );
    },

    'agent.unknown-request': async ({ observation }) => {
      const { unknown } = await observation(asking, 'asked');
      return answered(
        unknown,
        'A request for an unknown method',
        unknown.answer?.error !== undefined,
        'Answer it with error -32601.',
      );
    },

    'agent.noise': async ({ observation }) => {
      const turn = await observation(noisy, 'turn');
      const advice = 'Skip what you cannot read on stdout, and keep reading stderr.';
      return judge(
        turn.unanswered('A message to a noisy agent'),
        advice,
        'The answer arrived through the noise.',
        turn,
      );
    },

    'agent.stderr': async ({ observation }) => {
      const { turn, isLogged } = await observation(complaining, 'complaint');
      if (isLogged) return pass("The log has the line from the agent's stderr.", ...turn.proof);
      return fail("A line on the agent's stderr is not in the gateway's log.", 'Log each line of it.', ...turn.proof);
    },
  },
});
