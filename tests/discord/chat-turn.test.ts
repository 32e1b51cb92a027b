import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import control from '../../adapters/gateways/control.ts';
import { Redactor } from '../../harness/evidence/redactor.ts';
import { Transcript } from '../../harness/evidence/transcript.ts';
import { ChatTurn } from '../../harness/layers/discord/chat-turn.ts';
import { GatewayLog } from '../../harness/layers/discord/gateway-log.ts';

const THREAD = '1';
const SENT = 'the message is sent';
const prompt = (text) => ({ event: 'acp sent', frame: { id: 1, method: 'session/prompt', params: { text } } });
const end = { event: 'turn ended', thread: THREAD };

test.for([
  ['its prompt has ended', true, '2', [SENT, prompt('theirs'), end, prompt('ours'), end]],
  ['it has ended with no prompt', true, '2', [prompt('theirs'), end, SENT, end]],
  ['it has ended with no prompt while another thread is busy', true, THREAD, [prompt('theirs'), SENT, end]],
  ['its prompt is running', false, '2', [SENT, end, prompt('ours')]],
  ['another thread has ended a turn', false, '2', [SENT, prompt('ours'), { ...end, thread: '3' }]],
  ['a message that was waiting has ended', false, '2', [SENT, prompt('theirs'), end]],
  ['a message that was running has ended', false, '2', [prompt('theirs'), SENT, end]],
])('when %s, whether a turn has ended is %s', async ([, ended, id, events]) => {
  const transcript = new Transcript('t.jsonl', new Redactor());
  const log = new GatewayLog(control, transcript, () => {});
  let entry;
  for (const event of events) {
    if (event === SENT) entry = transcript.add('user', SENT);
    else await log.follow(Readable.from([Buffer.from(JSON.stringify({ level: 'info', ...event }))]), 'stdout');
  }
  const turn = new ChatTurn({ log }, { trigger: 'ours' }, undefined, { posted: { id }, thread: THREAD, entry });
  expect(turn.ended).toBe(ended);
});
