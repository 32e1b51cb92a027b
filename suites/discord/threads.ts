import { sayTask } from '../../acp.ts';
import type { ChatTurn } from '../../experimental/discord.ts';
import { withCause } from '../../experimental/layer.ts';
import { type Finding, fromFindings, pass } from '../../layer.ts';
import { longTask } from './cancel.ts';
import { defineGatewayScenario, forgetting, recall } from './conversation.ts';
import { defineTopic } from './layer.ts';

interface Pair {
  turns: { first: ChatTurn; second: ChatTurn; back: ChatTurn };
}

const pair = defineGatewayScenario<Pair>('two-threads', 'threads.separate', async (driver, record) => {
  const live = !driver.prepared.model;
  // The first thread's turn is held open while the second one's runs, where the model allows it.
  const first = await driver.send(live ? sayTask(live) : longTask());
  try {
    if (!live) await driver.underway(first);
    const second = await driver.say();
    first.script?.release();
    await driver.finish(first);
    // A gateway that takes one turn at a time gets to the second only now.
    await driver.finish(second);
    record('turns', { first, second, back: await recall(driver, first) });
  } finally {
    first.script?.release();
  }
});

function leaks(from: ChatTurn, into: ChatTurn): Finding[] {
  const { trigger, expected = trigger } = from.task;
  const proof = [...into.proof];
  const shown = into.driver.chat.messages(into.thread).some(({ content }) => content.includes(expected));
  return [
    shown && "One thread's answer was posted in the other.",
    into.modelSaw(trigger) && "One thread's message was in the other's model request.",
    from.sessionId !== undefined && from.sessionId === into.sessionId && 'Both threads used the same session.',
  ].flatMap((text) => (text ? [{ text, proof }] : []));
}

export const threads = defineTopic({
  scenarios: [pair],
  checks: {
    'threads.separate': async ({ observation }) => {
      const { first, second, back } = await observation(pair, 'turns');
      const findings = [
        ...leaks(first, second),
        ...leaks(second, back),
        ...first.unanswered('The first thread'),
        ...second.unanswered('The second thread'),
      ];
      const forgotten = forgetting(first, back, 'A later message in the first thread');
      findings.push(...withCause({ explainedBy: ['thread.remembers'] }, forgotten));
      if (findings.length > 0) return fromFindings(findings, "Key sessions and replies by the thread's id.");
      return pass('Each thread got only its own answers, from its own session.', ...second.proof, ...back.proof);
    },
  },
});
