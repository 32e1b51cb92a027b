import { expect, test } from 'vitest';
import { startModel } from './clients.ts';

const data = Buffer.from('some bytes').toString('base64');
const png = { mimeType: 'image/png', data };
const url = `data:image/png;base64,${data}`;
const source = { type: 'base64', media_type: 'image/png', data };
const user = (part) => [{ role: 'user', content: [part] }];
const parts = (part) => ({ contents: [{ role: 'user', parts: [part] }] });

test.for([
  ['chat', 'user', { messages: user({ type: 'image_url', image_url: { url } }) }],
  ['chat', 'user', { messages: user({ type: 'file', file: { file_data: url } }) }],
  ['chat', 'user', { messages: user({ type: 'input_audio', input_audio: { format: 'wav', data } }) }, 'audio/wav'],
  ['responses', 'user', { input: user({ type: 'input_image', image_url: url }) }],
  [
    'responses',
    'tool',
    { input: [{ type: 'function_call_output', output: [{ type: 'input_image', image_url: url }] }] },
  ],
  ['messages', 'user', { messages: user({ type: 'image', source }) }],
  ['messages', 'tool', { messages: user({ type: 'tool_result', content: [{ type: 'image', source }] }) }],
  [
    'messages',
    'user',
    { messages: user({ type: 'document', source: { type: 'text', media_type: 'text/plain', data: 'some bytes' } }) },
    'text/plain',
  ],
  ['gemini', 'user', parts({ inlineData: png })],
  ['gemini', 'user', parts({ inline_data: { mime_type: 'image/png', data } })],
  ['gemini', 'tool', parts({ functionResponse: { name: 'read', response: {}, parts: [{ inlineData: png }] } })],
])('%s: the bytes in a %s message are its attachment (%#)', async ([api, role, extra, mimeType = 'image/png']) => {
  const { model, ask } = await startModel({ api });
  await ask([], { extra });

  expect(model.requests[0].messages).toMatchObject([{ role, text: '', attachments: [{ mimeType, data }] }]);
});

test('a data URL in the text is no attachment', async () => {
  const { model, ask } = await startModel({ api: 'responses' });
  await ask([{ user: url }]);

  expect(model.requests[0].messages).toEqual([{ role: 'user', text: url }]);
});

const link = 'https://example.com/a.png';
test.for([
  ['chat', { messages: user({ type: 'image_url', image_url: { url: link } }) }],
  ['responses', { input: user({ type: 'input_file', file_url: link }) }],
  ['messages', { messages: user({ type: 'image', source: { type: 'url', url: link } }) }],
  ['gemini', parts({ fileData: { mimeType: 'image/png', fileUri: link } })],
])('%s: a file that is named and not sent is a link', async ([api, extra]) => {
  const { model, ask } = await startModel({ api });
  await ask([], { extra });

  expect(model.requests[0].messages).toEqual([{ role: 'user', text: '', links: [link] }]);
});

test('a file keeps its name, and its bytes need no data URL', async () => {
  const { model, ask } = await startModel();
  await ask([], { extra: { messages: user({ type: 'file', file: { filename: 'a.pdf', file_data: data } }) } });

  expect(model.requests[0].messages[0].attachments).toMatchObject([{ name: 'a.pdf', data }]);
});
