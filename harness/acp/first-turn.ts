import type { Lab } from '../engine/scenario.ts';
import { fail, Halt, lacking, step } from '../evidence/verdict.ts';
import { NoAnswer } from './connection.ts';
import { answerOf } from './prober.ts';
import type { Session } from './session.ts';
import type { Turn } from './turn.ts';

export const STOP_REASONS: unknown[] = ['end_turn', 'max_tokens', 'max_turn_requests', 'refusal', 'cancelled'];

/** A plain turn that brings the model's reply. Otherwise it halts. */
export async function firstTurn(lab: Lab, session: Session): Promise<Turn> {
  const turn = await modelTurn(lab, session, () => session.say());
  await step('turn.stop-reason', async () => session.agent.accepted(turn.exchange));
  if (turn.replied) return turn;
  const advice = "Compare the model's reply with the updates, in the transcript.";
  const verdict = fail(`The first turn ${turn.shortfall}.`, advice, turn.exchange.response.entry);
  const defined = STOP_REASONS.includes(turn.stopReason) && turn.stopReason !== 'cancelled';
  throw new Halt(verdict, defined ? 'turn.reply' : 'turn.stop-reason');
}

/** A turn of an agent that has reached its model. Otherwise it halts, telling a missing model or login from a failure. */
export async function modelTurn(lab: Lab, session: Session, run: () => Promise<Turn>): Promise<Turn> {
  const { agent } = session;
  const { model } = agent.home;
  const liveAdvice = 'run with CANARY_MODEL=live and the credentials named in the config';
  if (!model && !session.live) {
    const reason = `The adapter ${lab.adapter.name} knows no way to point the agent at the scripted model.`;
    throw new Halt(lacking('model', reason, `To check turns, ${liveAdvice}.`));
  }

  const turn = await answerOf(run());
  if (turn instanceof NoAnswer && (turn.kind !== 'timeout' || !lab.adapter.generic || model?.requests.length !== 0)) {
    throw new Halt(turn.verdict, 'turn.stop-reason');
  }
  if (turn instanceof NoAnswer || model?.requests.length === 0) {
    if (!(turn instanceof NoAnswer)) agent.requireLogin(turn.exchange);
    const ending = turn instanceof NoAnswer ? turn.message : `The turn ended with ${turn.ending}.`;
    const proof =
      turn instanceof NoAnswer ? turn.verdict.proof : [turn.exchange.response.entry, agent.connection.stderr.tail()];
    const text = `The agent never called the scripted model. ${ending}`;
    if (lab.adapter.generic) {
      const advice = `It ignores the usual base URL variables. Write an adapter with \`scripted\`, or ${liveAdvice}.`;
      throw new Halt(lacking('model', text, advice, ...proof));
    }
    const advice = `The agent no longer takes the settings that the adapter ${lab.adapter.name} gives it.`;
    throw new Halt(fail(text, advice, ...proof), 'turn.reply');
  }
  return turn;
}
