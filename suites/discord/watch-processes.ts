// Whether a process of the scripted agent, and a child of it, end when they should.
import type { AgentChild, AgentProcess } from '../../experimental/discord.ts';
import { type Finding, notVerified } from '../../layer.ts';
import { stop } from './layer.ts';
import type { ScriptedGateway } from './scripted-gateway.ts';
import { findingsOf } from './scripted-turns.ts';

export interface Family {
  process: AgentProcess;
  child: AgentChild;
}

/** What one way of ending an agent left behind. */
export interface Left {
  left: { after: string; findings: Finding[] };
}

export async function withChild(
  gateway: ScriptedGateway,
  process: AgentProcess,
  options?: { ignoresSigterm: boolean },
): Promise<Family> {
  const child = process.startChild(options);
  if (await gateway.soon(() => child.state !== 'starting')) return { process, child };
  throw stop(notVerified("The scripted agent's child did not start.", 'Read the transcript.', process.entry));
}

/** `after` completes "After". */
export async function leftBy(gateway: ScriptedGateway, after: string, ...families: Family[]): Promise<Left['left']> {
  const areGone = (): boolean => families.every(({ process, child }) => !process.running && child.state === 'ended');
  // Not `soon`, which gives up when the gateway has exited.
  await gateway.changes.until(areGone, gateway.context.target.timeouts.grace);
  const findings = families.flatMap(({ process, child }) =>
    findingsOf(
      [process.entry],
      process.running
        ? `After ${after}, the agent was still running.`
        : child.state === 'running' && `After ${after}, a child of the agent was still running.`,
    ),
  );
  return { after, findings };
}
