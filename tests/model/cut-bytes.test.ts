import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { request } from 'node:http';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutBytes } from '../../harness/fakes/model/cut-bytes.ts';
import { longText } from '../../harness/fakes/model/long-text.ts';
import { clients, shellTool, startModel } from './clients.ts';

test('cutting loses no byte, and cuts a character of any text that has a long one', async () => {
  const property = fc.asyncProperty(fc.array(fc.string({ unit: 'binary' }), { maxLength: 2 }), async (pieces) => {
    const writes = [];
    for await (const bytes of cutBytes(pieces)) writes.push(bytes);
    const text = pieces.join('');
    expect(Buffer.concat(writes).toString()).toBe(text);
    expect(writes.every(isUtf8)).toBe(Buffer.byteLength(text) === text.length);
  });
  await fc.assert(property, { seed: 3, numRuns: 25 });
});

// Node's client gives each HTTP chunk by itself, however they were packed on the way.
test.each(Object.keys(clients))('%s sends writes that end inside a character and inside an event', async (api) => {
  const { model, url, client } = await startModel({ api });
  model.script('GO', [{ say: 'é答🐤', pieces: 1, cutBytes: true }]);
  const body = JSON.stringify(client.body([{ user: 'GO' }], [shellTool], true));
  const [response] = await once(request(url + client.path(true), { method: 'POST' }).end(body), 'response');
  const writes = [];
  await once(
    response.on('data', (bytes) => writes.push(bytes)),
    'end',
  );

  expect(writes.filter((bytes) => !isUtf8(bytes)).length).toBeGreaterThanOrEqual(4);
  expect(writes.map(String)).toContain('\n');
  expect(Buffer.concat(writes).toString()).toContain('é答🐤');
});

test('a long text has the length asked for, and no word twice', () => {
  const text = longText(5000);
  const words = text.match(/\d+:\S+/g);
  expect(text.length).toBeGreaterThanOrEqual(5000);
  expect(new Set(words).size).toBe(words.length);
  expect([text.isWellFormed(), text.trim()]).toEqual([true, text]);
});
