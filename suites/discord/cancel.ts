import { newTask, type Task } from '../../acp.ts';
import { inWords } from '../../experimental/acp.ts';
import type { ChatTurn, CommandOutcome as Outcome } from '../../experimental/discord.ts';
import { at, duration } from '../../experimental/layer.ts';
import { type Finding, fromFindings, marker, observed, pass, settlesWithin } from '../../layer.ts';
import { defineGatewayScenario } from './conversation.ts';
import { defineTopic, step } from './layer.ts';
import { noAcpInLog } from './session.ts';

interface Cancel {
  cancelled: { turn: ChatTurn; outcome: Outcome; dropped: boolean; stopReason: unknown };
  next: ChatTurn;
}

/** A turn that says `partial` and then keeps running. Only its end holds `expected`. */
export function longTask(partial = marker('partial')): Task {
  const expected = marker('rest');
  const request = inWords({ kind: 'shell', command: 'sleep 240' });
  return { ...newTask(request, [{ hold: `${partial} `, rest: expected }]), expected };
}

const cancelling = defineGatewayScenario<Cancel>('cancel', 'thread.cancel', async (driver, record) => {
  const { grace } = driver.context.target.timeouts;
  const turn = await driver.send(longTask());
  await driver.underway(turn);
  const outcome = await driver.chat.command(turn.thread, driver.adapter.commands?.cancel ?? 'cancel');
  const response = (): { result: unknown } | undefined => turn.prompts[0]?.response;
  const [dropped] = await Promise.all([
    turn.script ? settlesWithin(turn.script.dropped, grace) : true,
    turn.prompts.length > 0 && driver.until(response, grace),
  ]);
  record('cancelled', { turn, outcome, dropped, stopReason: at(response()?.result, 'stopReason') });
  // A turn that was not cancelled would hold up the next one.
  turn.script?.release();
  if (driver.adapter.readLog) await driver.until(() => turn.ended, grace);
  record('next', await step('thread.after-cancel', () => driver.say(turn.thread)));
});

export const cancel = defineTopic({
  scenarios: [cancelling],
  checks: {
    'thread.cancel': async ({ observation, target }) => {
      const { turn, outcome, dropped, stopReason } = await observation(cancelling, 'cancelled');
      const proof = [observed('answer to the command', outcome.text), ...turn.proof] as const;
      const limit = duration(target.timeouts.grace);
      const texts = [
        !outcome.ok && outcome.text,
        turn.prompts.length > 0 &&
          stopReason !== 'cancelled' &&
          `The turn had not ended as cancelled ${limit} after /cancel. ${turn.account}`,
        !dropped && `The model request was still open ${limit} after /cancel.`,
      ];
      const findings = texts.flatMap((text): Finding[] => (text ? [{ text, proof: [...proof] }] : []));
      if (findings.length > 0) {
        return fromFindings(
          findings,
          "Send `session/cancel` for the thread's session. If the log shows it, run the `acp` layer.",
        );
      }
      if (turn.prompts.length === 0) return noAcpInLog();
      return pass(`The turn ended as cancelled${turn.script ? ', and its model request was dropped' : ''}.`, ...proof);
    },

    'thread.after-cancel': async ({ observation }) => {
      const next = await observation(cancelling, 'next');
      if (next.answered) return pass('The next message got its own answer.', ...next.proof);
      const advice = 'End a turn only on the response with its own id: a late one belongs to the turn before.';
      return fromFindings(next.unanswered('The message after the cancelled turn'), advice);
    },
  },
});
