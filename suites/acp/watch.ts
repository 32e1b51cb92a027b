import { Agent } from '../../acp.ts';
import { framesFrom } from '../../experimental/acp.ts';
import {
  type Check,
  type CheckContext,
  type Finding,
  fromFindings,
  observed,
  pass,
  type Verdict,
} from '../../layer.ts';
import { conversation } from './conversation.ts';

interface Watch {
  /** What a run of few checks plays for it, together with the scenarios that these build on. */
  provokedBy: Parameters<CheckContext['everyKept']>[1] & {};
  /** The breaches in the traffic of every scenario, finished or not. */
  find(agents: Agent[], context: CheckContext): Finding[] | Promise<Finding[]>;
  advice: string;
  /** The verdict when there are none. It asks for the scenario that would have provoked one, and so waits on it. */
  otherwise(agents: Agent[], context: CheckContext): Promise<Verdict>;
}

/** A check on all recorded traffic. */
export function watch({ provokedBy, find, advice, otherwise }: Watch): Check {
  return async (context) => {
    const agents = await context.everyKept(Agent, provokedBy);
    const findings = await find(agents, context);
    return findings.length > 0 ? fromFindings(findings, advice) : otherwise(agents, context);
  };
}

/** Passes once a turn has run. A target that has no model or no login is checked on the traffic that it could give. */
export function afterATurn(reason: string): Watch['otherwise'] {
  return async (agents, { observation, observationUnless }) => {
    const first = await observationUnless(conversation, 'first', ({ gap }) => gap !== undefined);
    const scope = first ? '' : ', without a turn';
    await observation(conversation, 'handshake');
    const watched = `${framesFrom(agents).length} lines from ${new Set(agents.map(({ connection }) => connection.process)).size} processes${scope}`;
    return pass(reason, observed('watched', watched));
  };
}
