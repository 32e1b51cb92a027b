/** What can be wrong with the fake node. */
export const NODE_FAULTS = {
  'global-feed': 'It has no agent feed and no subscriptions, only the global feed.',
  'no-feed': 'It has neither feed and no subscriptions, like Canopy 0.4.11.',
  'feed-vanishes': 'The agent feed answers 404 after its first request.',
  'no-completion-refs': 'It is too old to record `completion_ref`, or the statuses `seen` and `completed`.',
  down: 'Each connection is reset.',
  hang: 'It never answers.',
  html: 'It answers 200 with a login page.',
  'wrong-shape': 'It answers 200 with `{}`.',
  'huge-reply': 'Its replies never end.',
  redirect: 'It redirects to another origin.',
  'rate-limited': 'It answers 429 to everything.',
  'revoked-key': 'It refuses every key, and quotes the key in the error.',
  cached: 'Its replies come from a cache.',
  'early-polls-fail': 'The second and third feed requests get 503.',
  'cursor-stuck': 'Pages have items, but `next_after_seq` stays put.',
  'cursor-rewinds': 'It ignores `after_seq`.',
  'foreign-events': "The feeds carry other agents' events.",
  'scope-widened': 'The feeds carry types that were not asked for.',
  'silent-ignore': 'The feeds drop direct messages without saying so.',
  'heartbeat-error': 'The heartbeat answers 500.',
  'inbox-error': 'The inbox answers 500.',
  quarantined: "The node's policy keeps the agent out of its channels.",
  'channel-error': 'Channel messages answer 500.',
} as const;

export type NodeFault = keyof typeof NODE_FAULTS;

/** What can be wrong with the sample's data or key, on a node that works. */
export const SETUP_FAULTS = {
  backlog: 'The agent has 400 open inbox items.',
  'missing-completion-ref': 'The agent completed an item with no `completion_ref`.',
  'no-read-messages': 'The key lacks `read_messages`.',
  'wrong-agent': "The key is another agent's.",
  'not-a-member': 'The agent is not in the watched channel.',
} as const;
