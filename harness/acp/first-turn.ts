import { show } from '../base/json.ts';
import type { ScenarioContext } from '../engine/scenario.ts';
import { CAUSES } from '../evidence/causes.ts';
import { causedBy, fail, lacking, step, VerdictError } from '../evidence/verdict.ts';
import { NoAnswer } from './connection.ts';
import { withKeyLogin } from './key-login.ts';
import { answerOf } from './prober.ts';
import type { Session } from './session.ts';
import type { Turn } from './turn.ts';
import { initAdvice, LIVE_ADVICE, MAX_QUOTED, requireTrust, UNCALLED, whatWasSeen } from './unreached-model.ts';

export const STOP_REASONS: unknown[] = ['end_turn', 'max_tokens', 'max_turn_requests', 'refusal', 'cancelled'];

/** A plain turn that brings the model's reply. Otherwise it throws. */
export async function firstTurn(context: ScenarioContext, session: Session): Promise<Turn> {
  const turn = await modelTurn(context, session, () => session.say());
  await step('turn.stop-reason', async () => session.agent.accepted(turn.exchange), CAUSES.noTurn);
  if (turn.replied) return turn;
  const advice =
    turn.stopReason === 'end_turn'
      ? "Compare the model's reply with the updates, in the transcript."
      : 'End a turn that the model finished with the stop reason end_turn.';
  const verdict = fail(`The first turn ${turn.shortfall}.`, advice, turn.exchange.response.entry);
  const defined = STOP_REASONS.includes(turn.stopReason) && turn.stopReason !== 'cancelled';
  throw new VerdictError(causedBy(CAUSES.noTurn, verdict), defined ? 'turn.reply' : 'turn.stop-reason');
}

export function requireModel({ agent, live }: Session): void {
  if (agent.prepared.model || live) return;
  const reason = `The adapter ${agent.context.adapter.name} knows no way to point the agent at the scripted model.`;
  throw new VerdictError(lacking('model', reason, `To check turns, ${LIVE_ADVICE}.`));
}

/** A turn of an agent that has reached its model. Otherwise it throws, telling a missing model or login from a failure. */
export async function modelTurn(context: ScenarioContext, session: Session, run: () => Promise<Turn>): Promise<Turn> {
  const { agent } = session;
  const { model } = agent.prepared;
  requireModel(session);
  const turn = await answerOf(withKeyLogin(agent, run, ({ exchange }) => exchange));
  requireTrust(agent, ...(turn instanceof NoAnswer ? turn.verdict.proof : [turn.exchange.response.entry]));
  if (
    turn instanceof NoAnswer &&
    (turn.kind !== 'timeout' || !context.adapter.generic || model?.requests.length !== 0)
  ) {
    throw new VerdictError(causedBy(CAUSES.noTurn, turn.verdict), 'turn.stop-reason');
  }
  if (turn instanceof NoAnswer || model?.requests.length === 0) {
    if (!(turn instanceof NoAnswer)) agent.requireLogin(turn.exchange);
    const ending = turn instanceof NoAnswer ? turn.message : endingOf(turn);
    const proof =
      turn instanceof NoAnswer ? turn.verdict.proof : [turn.exchange.response.entry, agent.connection.stderr.tail()];
    const text = `${UNCALLED} ${ending}${whatWasSeen(agent)}${defaultModelOf(session)}`;
    if (context.adapter.generic) {
      const advice = `The agent is broken, or it needs settings of its own. ${initAdvice(context)} Or ${LIVE_ADVICE}.`;
      throw new VerdictError(lacking('model', text, advice, ...proof));
    }
    const advice = `Read how the turn ended, and the agent's stderr. If neither shows a bug of its own, it may no longer take the model settings of the adapter ${context.adapter.name}.`;
    throw new VerdictError(causedBy(CAUSES.noTurn, fail(text, advice, ...proof)), 'turn.reply');
  }
  return turn;
}

/** A reply that no model gave often says what the agent lacks. */
export function endingOf({ ending, reply }: Turn): string {
  const words = reply.replace(/\s+/g, ' ').trim();
  return `The turn ended with ${ending}${words && `, and the reply ${show(words, MAX_QUOTED)}`}.`;
}

/** With a space before it. An agent may start on a local or built-in model, and keep the others for a choice. */
function defaultModelOf({ models }: Session): string {
  if (!models?.current || models.values.length < 2) return '';
  return ` Its session starts on ${show(models.current)}, one of ${models.values.length} models.`;
}
