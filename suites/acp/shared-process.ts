import { Agent } from '../../acp.ts';
import { causedBy, fromFindings, observed, pass } from '../../layer.ts';
import { conversation } from './conversation.ts';
import { type AcpCheck, blockedBy, defineTopic } from './layer.ts';

export const sharedProcess = defineTopic({
  scenarios: [],
  checks: {
    'session.shared-process': async ({ sharedFailures, everyKept, observation }) => {
      const failures = await sharedFailures();
      const findings = failures
        .filter(({ explainedBy }) => !explainedBy)
        .map(({ check, verdict, after }) => ({
          text: `${check} failed only in a process that had served other sessions: ${verdict.reason}`,
          proof: [...verdict.proof, observed('the process had served', after.join(', '))],
        }));
      if (findings.length > 0) {
        const advice =
          'Look for state that one session leaves in the process or the home. A failure that comes and goes shows here too.';
        return causedBy({ key: 'agent.shared-process' }, fromFindings(findings, advice));
      }
      if (failures[0]?.explainedBy) return blockedBy(failures[0].explainedBy as AcpCheck);
      const { exchange } = await observation(conversation, 'stranger');
      const agents = await everyKept(Agent);
      const reuses = agents.length - new Set(agents.map(({ connection }) => connection.process)).size;
      const reason = 'No check failed only in a process that had served other sessions.';
      return pass(reason, observed('scenarios in a used process', String(reuses)), exchange.response.entry);
    },
  },
});
