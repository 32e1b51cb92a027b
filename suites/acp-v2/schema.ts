import { Agent } from '../../acp.ts';
import { framesFrom, ProtocolSchema } from '../../experimental/acp.ts';
import { fromFindings, observed, pass } from '../../layer.ts';
import { mismatches, payloads } from '../acp/payloads.ts';
import { conversation } from './conversation.ts';
import { defineTopic } from './layer.ts';

export const schema = defineTopic({
  scenarios: [],
  checks: {
    'v2.schema': async ({ observation, everyKept }) => {
      await observation(conversation, 'handshake');
      const agents = await everyKept(Agent);
      const official = new ProtocolSchema('v2/schema.json');
      const findings = payloads(agents, 2).flatMap((payload) => mismatches(payload, official, []));
      if (findings.length > 0) return fromFindings(findings, 'Compare it with schema/v2 in @agentclientprotocol/sdk.');
      await observation(conversation, 'first');
      const watched = `${framesFrom(agents).length} lines from ${agents.length} processes`;
      return pass('Each message fitted the definition for its method.', observed('watched', watched));
    },
  },
});
