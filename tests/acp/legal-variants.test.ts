// What real agents do that is legal, and that a check once took for a fault.
import { expect, test } from 'vitest';
import { deliveryOf } from '../../suites/acp/content.ts';
import { ignoresRefusals } from '../../suites/acp/tool-effects.ts';

const image = { mimeType: 'image/png', data: 'AAAA' };
const request = (text, attachments) => ({ messages: [{ role: 'user', text, attachments }] });

test.for([
  ['delivered', request('Look.', [image]), []],
  ['described', request('It shows a square.'), [request('Describe this.', [image])]],
  ['withheld', request('[Voice bridge could not transcribe the attachment.]'), []],
  ['lost', request('Look.'), [request('Describe this.', [{ ...image, data: 'BBBB' }])]],
])('an attachment is %s', async ([delivery, own, others]) => {
  const prepared = { model: { requests: [...others, own] } };
  const turn = { script: { requests: [own] }, session: { agent: { prepared } } };

  expect(await deliveryOf({ texts: [], data: image.data, medium: 'image/' }, turn)).toBe(delivery);
});

test.for([
  [[], false],
  [[{ choice: 'reject' }], true],
])('a command that ran after the answers %j ignores a refusal: %s', async ([permissions, ignores]) => {
  const attempts = [{ effect: 'ran', turn: { permissions } }];

  expect(await ignoresRefusals({ observation: async () => ({ attempts }) })).toBe(ignores);
});
