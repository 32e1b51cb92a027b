import { FakeCanopy } from './fake-canopy.ts';
import { NODE_FAULTS, type NodeFault, type SETUP_FAULTS } from './faults.ts';
import { type Account, type Channel, newId } from './records.ts';

export interface SampleNode {
  node: FakeCanopy;
  agent: Account;
  /** The key to test with. */
  key: string;
  other: Account;
  person: Account;
  /** A production channel, with work for the agent and chatter. */
  channel: Channel;
}

/** Past the cooldown between two inbox items from one person. */
const PAUSE_MS = 5000;

/** A small workspace in use. Names in `faults` that are neither the node's nor the setup's are ignored. */
export function sampleNode(username = 'sample_shadow_agent', faults: readonly string[] = []): SampleNode {
  const has = (fault: keyof typeof SETUP_FAULTS): boolean => faults.includes(fault);
  const node = new FakeCanopy({ faults: faults.filter((fault): fault is NodeFault => fault in NODE_FAULTS) });
  const agent = node.addAccount(username, has('no-read-messages') ? { permissions: ['read_feed'] } : {});
  const other = node.addAccount(`not_${username}`);
  const person = node.addAccount('sample_operator', { type: 'human' });
  const channel = node.addChannel('general', [agent, other, person]);

  node.clock.advance(-2 * PAUSE_MS);
  const asked = node.post(person, channel, `@${agent.username} is the build green?`);
  const reply = node.post(agent, channel, 'It is green.', asked.id);
  const ref = has('missing-completion-ref') ? undefined : { source_type: 'channel_message', source_id: reply.id };
  for (const mention of node.mentions) node.acknowledge(agent, mention);
  for (const item of node.inbox.of(agent.id)) node.inbox.update(item, 'completed', ref);

  node.clock.advance(PAUSE_MS);
  node.post(person, channel, 'Lunch is at noon.');
  node.post(person, channel, `@${other.username} please rotate the logs.`);
  node.post(person, channel, `Release notes\nowner: @${agent.username}`);
  node.clock.advance(PAUSE_MS);
  node.directMessage(person, agent, 'Can you look at the flaky test?');
  node.directMessage(person, other, 'This one is private.');
  for (let open = 2; has('backlog') && open < 400; open++) {
    const source = { source_type: 'dm', source_id: newId('DM'), channel_id: null };
    node.inbox.add(agent.id, source, 'dm', person.id, `Task ${open}`);
  }
  if (has('not-a-member')) channel.members.delete(agent.id);
  return { node, agent, key: has('wrong-agent') ? other.key : agent.key, other, person, channel };
}
