import { ProtocolSchema } from '../../experimental/acp.ts';
import { show } from '../../experimental/layer.ts';
import type { Finding } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { mismatches, type Payload, payloads } from './payloads.ts';
import { load } from './restart-scenarios.ts';
import { settings } from './settings-scenario.ts';
import { fullTools } from './tool-scenarios.ts';
import { afterATurn, watch } from './watch.ts';

const JUDGED_ELSEWHERE = ['initialize /protocolVersion', 'session/prompt /stopReason', 'session/new /sessionId'];

let stableSchema: ProtocolSchema | undefined;
let unstableSchema: ProtocolSchema | undefined;

function stable(): ProtocolSchema {
  stableSchema ??= new ProtocolSchema('v1/schema.json');
  return stableSchema;
}

/** What the protocol's makers have drafted is not private, even if it is not stable. */
function unstable(): ProtocolSchema {
  unstableSchema ??= new ProtocolSchema('v1/schema.unstable.json');
  return unstableSchema;
}

function privateParts({ frame, method, part, value, name }: Payload): Finding[] {
  const finding = (text: string): Finding => ({ text, proof: [frame.entry], minor: true });
  if (!stable().defines(method, part)) {
    if (part === 'Response' || /^(_|\$\/)/.test(method) || unstable().defines(method, part)) return [];
    return [finding(`The method ${show(method)} is not in the protocol, and does not begin with an underscore.`)];
  }
  // `models` left the schema, and agents keep it on purpose for older clients.
  const unknown = stable()
    .unknownFields(method, part, value)
    .filter((path) => path !== '/models');
  if (unknown.length === 0 || stable().mismatches(method, part, value).length > 0) return [];
  const drafted = unstable().unknownFields(method, part, value);
  return unknown
    .filter((path) => drafted.includes(path))
    .map((path) => finding(`In ${name}, ${path} is private data outside _meta.`));
}

export const schema = defineTopic({
  scenarios: [],
  checks: {
    'wire.schema': watch({
      provokedBy: [fullTools, settings, load],
      find: (agents) => payloads(agents, 1).flatMap((payload) => mismatches(payload, stable(), JUDGED_ELSEWHERE)),
      advice: 'Compare it with the schema in @agentclientprotocol/sdk. Clients built on an SDK drop what does not fit.',
      otherwise: afterATurn('Each message fitted the definition for its method.'),
    }),
    'wire.extensions': watch({
      provokedBy: [fullTools, settings, load],
      find: (agents) => payloads(agents, 1).flatMap(privateParts),
      advice: 'Begin private methods with an underscore, and put private data in _meta.',
      otherwise: afterATurn('Nothing private was sent outside _meta and underscore methods.'),
    }),
  },
});
