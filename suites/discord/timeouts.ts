import type { ChatTurn } from '../../experimental/discord.ts';
import { duration } from '../../experimental/layer.ts';
import { type Finding, fail } from '../../layer.ts';
import { showsError } from './errors.ts';
import { defineTopic, stop } from './layer.ts';
import { defineScriptedScenario } from './scripted-gateway.ts';
import { close, findingsOf, judge, open } from './scripted-turns.ts';
import { impatientGateway, TIMEOUT_SECONDS } from './tuned-gateway.ts';
import { type Left, leftBy, withChild } from './watch-processes.ts';

type Abandoned = { abandoned: { turn: ChatTurn; findings: Finding[] }; next: ChatTurn } & Left;

export const abandoning = defineScriptedScenario<Abandoned>(
  'prompt-timeout',
  'timeout.prompt',
  { needs: ['promptTimeout'], on: impatientGateway },
  async (gateway, record, { target }) => {
    const silence = gateway.provoke('the agent will not answer, and will ignore a cancel');
    const { turn, prompt } = await open(gateway);
    const family = await withChild(gateway, prompt.process);
    const limitMs = TIMEOUT_SECONDS * 1000 + target.timeouts.grace;
    if (!(await gateway.until(() => showsError(turn), limitMs))) {
      const text = `With a prompt timeout of ${TIMEOUT_SECONDS} s, the thread showed no error after ${duration(limitMs)}, but ${turn.shown}.`;
      throw stop(fail(text, 'End the turn at the timeout, and say so.', silence, ...turn.proof));
    }
    const isCancelled = await gateway.soon(() => prompt.signal.aborted);
    const findings = findingsOf(
      turn.proof,
      !isCancelled && 'The gateway gave up on a prompt, and neither cancelled it nor ended the agent.',
    );
    await gateway.soon(() => turn.ended || !gateway.adapter.readLog);
    const next = await open(gateway, { thread: turn.thread });
    record('abandoned', { turn, findings });

    gateway.note('the agent now answers the abandoned prompt, and then the new one');
    prompt.end();
    // Once the gateway has answered this, it has read the late response.
    const later = next.prompt.askPermission({ allow: 'allow_once' });
    await gateway.soon(() => later.answer);
    record('next', await close(next));
    const replaced = next.prompt.process === prompt.process ? [] : [family];
    record('left', await leftBy(gateway, 'a prompt timeout', ...replaced));
  },
);

export const timeouts = defineTopic({
  scenarios: [abandoning],
  checks: {
    'timeout.prompt': async ({ observation }) => {
      const { turn, findings } = await observation(abandoning, 'abandoned');
      const reason = 'The prompt was cancelled, the thread showed an error, and the next message reached the agent.';
      return judge(findings, 'Send `session/cancel` for a prompt that you abandon.', reason, turn);
    },

    'timeout.late-answer': async ({ observation }) => {
      const next = await observation(abandoning, 'next');
      const findings = next.unanswered('The message during which the late response came');
      return judge(
        findings,
        'End a turn only on the response that has its id.',
        'The next turn got its own answer.',
        next,
      );
    },
  },
});
