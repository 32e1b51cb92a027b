import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';

export const canopy = defineLayer({
  id: 'canopy',
  title: 'Canopy',
  file: fileURLToPath(new URL('canopy.test.ts', import.meta.url)),
  speaks: 'any',
  comparable: false,
  // It is about the project's node and runtime, not about a target, so once is enough.
  wantedBy: (target, plan) => plan.canopy !== undefined && target.name === plan.targets[0]?.name,
  grounds,
  checks: {
    'canopy.feed-probe': 'The agent feed answers, or the fallback to the global feed is stated.',
    'canopy.validation-status': 'The status reaches the minimum level. `compatibility_pass` is interim only.',
    'canopy.completion-evidence': 'No inbox item was completed without a `completion_ref`.',
    'canopy.cursor-progress': 'The cursor advances past the events read, or there are none to read.',
    'canopy.heartbeat-fallback': 'The polls and the heartbeat succeed, so a quiet feed is not a broken one.',
    'canopy.mode-classification': 'The mode is given with reasons, from a true backlog that is within its ceiling.',
    'canopy.runtime-generated': 'The pack is built by the run, from fresh replies.',
    'canopy.channel-routing': 'In watched channels, addressed work is told from chatter, with reasons.',

    'canopy.identity': 'The key belongs to the agent that the settings name.',
    'canopy.authorization-boundary': 'The effective scope is within both the requested and the authorized one.',
    'canopy.feed-visibility': "The feed carries no other user's events.",
    'canopy.denied-scope': 'Whatever the node does not grant is reported with a reason, never dropped in silence.',
    'canopy.safety': 'The self-test only reads, unless a post to a named test channel has consent.',

    'canopy.runtime-wakes': 'On the fake node, the runtime reads a mention, and takes the steps that it is meant to.',
    'canopy.runtime-answers': 'On the fake node, the runtime connects and replies to a mention.',
    'canopy.wake-on-mention': 'On the fake node, under load and its rate limit, the runtime soon acts on each mention.',
    'canopy.rapid-mentions': 'On the fake node, the runtime deals with mentions that come too fast to get inbox items.',
    'canopy.claim-contention': 'On the fake node, of many agents named in one message only the claim holder replies.',
    'canopy.partition-recovery': 'On the fake node, the runtime outlives an outage, and deals with each mention once.',
    'canopy.claim-takeover': "On the fake node, the runtime respects another's claim, and takes over when it expires.",
    'canopy.runtime-safety': 'On the fake node, the runtime breaks none of the five safety guarantees.',
  },
});

export type CanopyCheck = keyof typeof canopy.checks;
export const { defineScenario, defineTopic, step, stop, blockedBy } = canopy;
