import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messagesIn, textFrom } from '../../suites/acp-v2/messages.ts';

const frames = (...updates) =>
  updates.map((update) => ({ from: 'agent', message: { method: 'session/update', params: { update } } }));
const chunk = (messageId, text) => ({
  sessionUpdate: 'agent_message_chunk',
  messageId,
  content: { type: 'text', text },
});
const whole = (messageId, content) => ({ sessionUpdate: 'agent_message', messageId, content });

test.for([
  ['chunks of two messages interleave', [chunk('a', '1'), chunk('b', '3'), chunk('a', '2')], '123'],
  ['content replaces what came before', [chunk('a', 'x'), whole('a', [{ text: '1' }]), chunk('a', '2')], '12'],
  ['null clears', [chunk('a', 'x'), whole('a', null)], ''],
  ['no content changes nothing', [chunk('a', 'x'), whole('a')], 'x'],
  ['thoughts are no reply', [{ ...chunk('a', 'x'), sessionUpdate: 'agent_thought_chunk' }], ''],
])('%s', ([, updates, reply]) => {
  expect(textFrom('agent', frames(...updates))).toBe(reply);
});

test('updates of any shape give text', () => {
  const update = fc.record({
    sessionUpdate: fc.constantFrom('agent_message', 'user_message_chunk'),
    messageId: fc.jsonValue(),
    content: fc.jsonValue(),
  });
  fc.assert(
    fc.property(fc.array(update), (updates) =>
      messagesIn(frames(...updates)).every(({ text }) => typeof text === 'string'),
    ),
    { seed: 2, numRuns: 100 },
  );
});
