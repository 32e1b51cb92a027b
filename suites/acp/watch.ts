import { Agent } from '../../harness/acp/agent.ts';
import { framesFrom } from '../../harness/acp/traffic.ts';
import type { Check, Hearing } from '../../harness/engine/check.ts';
import { breach, type Finding, Halt, observed, pass, type Verdict } from '../../harness/evidence/verdict.ts';
import { conversation } from './conversation.ts';

interface Watch {
  /** The breaches in the traffic of every scenario, finished or not. */
  find(agents: Agent[], hearing: Hearing): Finding[] | Promise<Finding[]>;
  advice: string;
  /** The verdict when there are none. It asks for the scenario that would have provoked one, and so waits on it. */
  otherwise(agents: Agent[], hearing: Hearing): Promise<Verdict>;
}

/** A check on all recorded traffic. */
export function watch({ find, advice, otherwise }: Watch): Check {
  return async (hearing) => {
    const agents = await hearing.everyKept(Agent);
    const findings = await find(agents, hearing);
    return findings.length > 0 ? breach(findings, advice) : otherwise(agents, hearing);
  };
}

/** Passes once a turn has run. A target that has no model or no login is judged on the traffic that it could give. */
export function afterATurn(reason: string): Watch['otherwise'] {
  return async (agents, { seen }) => {
    const scope = await seen(conversation, 'first').then(
      () => '',
      (error: unknown) => {
        if (error instanceof Halt && error.verdict.gap) return ', without a turn';
        throw error;
      },
    );
    await seen(conversation, 'handshake');
    const watched = `${framesFrom(agents).length} lines from ${agents.length} processes${scope}`;
    return pass(reason, observed('watched', watched));
  };
}
