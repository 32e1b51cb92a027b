// What to tell the user about an agent that has not reached the scripted model.
import { show } from '../base/json.ts';
import { askedVariables, programOf } from '../engine/guessed-variables.ts';
import type { RunContext } from '../engine/scenario.ts';
import { type EvidenceRef, inTrouble, lacking, type Verdict, VerdictError } from '../evidence/verdict.ts';
import type { Traffic } from '../fakes/interception/traffic.ts';
import type { Agent } from './agent.ts';

export const LIVE_ADVICE = 'run with CANARY_MODEL=live and the credentials named in the config';
export const UNCALLED = 'The agent never called the scripted model.';
const MAX_NAMED = 4;
export const MAX_QUOTED = 200;
/** How agents say that nobody has set them up. */
const SOUNDS_UNSET =
  /\b(?:no|missing) (?:\w+ ){0,2}(?:provider|model|api[ _-]?key|credential)s?\b|(?:provider|model|api[ _-]?key|credential)s? (?:\\?["'`]\S+ )?(?:is |are )?(?:not (?:set|configured|specified)|required|missing)/i;

/** An agent, or whatever drives it. */
type Started = Pick<Agent, 'prepared'>;

function some(items: string[]): string {
  const more = items.length - MAX_NAMED;
  return items.slice(0, MAX_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function describeTraffic(traffic: Traffic): string {
  const lines = (outcome: string): string[] =>
    traffic.requests
      .filter((seen) => seen.outcome === outcome)
      .map(({ line, trouble }) => (trouble ? `${line} (${trouble})` : line));
  const sentences: [string, string[]][] = [
    ['It sent a prompt, in an API that the scripted model does not speak, with', lines('unknown prompt')],
    ['It was refused', lines('refused')],
    ['It got an answer to', lines('answered')],
    ['It connected and sent no request to', traffic.silentHosts()],
  ];
  const said = sentences.flatMap(([start, items]) => (items.length > 0 ? `${start} ${some(items)}.` : []));
  return said.join(' ') || 'No request of its own reached the intercepting proxy.';
}

/** With a space before it, or empty if nothing intercepts or the model has been reached. */
export function whatWasSeen({ prepared: { traffic, model } }: Started): string {
  return traffic && model?.requests.length === 0 ? ` ${describeTraffic(traffic)}` : '';
}

/**
 * Why TLS kept the agent from the model, if it did. Neither a pinned certificate nor a handshake that timed out is a
 * defect of the agent's.
 */
export function tlsObstacle({ prepared: { traffic, model } }: Started, ...proof: EvidenceRef[]): Verdict | undefined {
  if (!traffic || model?.requests.length !== 0) return undefined;
  const [distrusted, stalled] = [traffic.distrustedHosts(), traffic.stalledHosts()];
  if (distrusted.length > 0) {
    const reason = `${UNCALLED} It rejected the certificate that the canary made for ${some(distrusted)}, so it pins its certificates or has its own list of authorities.`;
    const advice = `If it has a setting for its provider's URL, set that in the \`scripted\` of an adapter. Otherwise ${LIVE_ADVICE}.`;
    return lacking('model', reason, advice, ...proof);
  }
  if (stalled.length === 0) return undefined;
  const reason = `${UNCALLED} Its TLS handshake for ${some(stalled)} was slow, and was never completed.`;
  return inTrouble(reason, 'Run again when the machine is less busy.', ...proof);
}

export function requireTrust(agent: Started, ...proof: EvidenceRef[]): void {
  const obstacle = tlsObstacle(agent, ...proof);
  if (obstacle) throw new VerdictError(obstacle);
}

/** By the notes of a layer's run on a target. */
const opensSessions = new WeakSet<object>();

export function noteSession({ notes }: RunContext): void {
  opensSessions.add(notes);
}

export function hasOpenedSession({ notes }: RunContext): boolean {
  return opensSessions.has(notes);
}

/** A target that has opened no session at all may only lack its provider. `text` says how `session/new` ended. */
export function requireProvider(agent: Agent, text: string, ...proof: EvidenceRef[]): void {
  const { context, prepared } = agent;
  if (hasOpenedSession(context)) return;
  requireTrust(agent, ...proof);
  requireSettings(agent, text, text, ...proof);
  if (!context.adapter.generic || !prepared.traffic?.requests.some(({ outcome }) => outcome === 'refused')) return;
  const advice = `The agent is broken, or it needs an answer to a refused request, in \`intercept.answers\`. ${initAdvice(context)}`;
  throw new VerdictError(lacking('model', `${text}${whatWasSeen(agent)}`, advice, ...proof));
}

/** An agent with no adapter that says it has no provider, model or key is right. `text` says how its start ended. */
export function requireSettings(
  { context, prepared }: Agent,
  text: string,
  words: string,
  ...proof: EvidenceRef[]
): void {
  const line = words.split('\n').find((each) => SOUNDS_UNSET.test(each));
  if (!line || !context.adapter.generic || !prepared.model || hasOpenedSession(context)) return;
  const reason = words === text ? text : `${text} It said ${show(line.trim(), MAX_QUOTED)}.`;
  const asked = Object.keys(askedVariables(context, ''));
  const tried = asked.length > 0 ? ` A made-up value in ${asked.join(', ')} was not enough.` : '';
  const advice = `The agent needs settings of its own.${tried} ${initAdvice(context)} Or ${LIVE_ADVICE}.`;
  throw new VerdictError(lacking('model', reason, advice, ...proof));
}

/** The sentence that gives the command for drafting this target's adapter. */
export function initAdvice({ target }: RunContext): string {
  const name = programOf(target) ?? 'my-agent';
  const where = target.image ? ', on a machine that has the agent' : '';
  return `To draft an adapter${where}, run \`npx agent-canary init --agent ${name} -- ${target.commandLine}\`.`;
}
