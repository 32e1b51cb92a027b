import fs from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readVariables } from '../../harness/config/variables.ts';
import { processCommand } from '../../harness/engine/debug/start-command.ts';
import { makeFolder, REPO, runCanary } from '../support/run-canary.ts';
import { CLI } from '../support/run-cli.ts';

const [EXPORTED, WRITTEN] = ['made-up-exported-secret', 'made-up-written-secret'];
let run: Awaited<ReturnType<typeof runCanary>>;
let kept: string;

beforeAll(async () => {
  const agent = `console.error('key: ' + process.env.MY_TOKEN);
    await import(${JSON.stringify(join(REPO, 'fixtures/control-agent/main.mjs'))});`;
  const mine = {
    adapter: 'control',
    command: "node 'my agent.mjs'",
    env: { MY_TOKEN: WRITTEN, MY_API_KEY: EXPORTED },
    // No agent starts within this.
    timeouts: { startup: 1 },
  };
  run = await runCanary({
    args: ['-t', 'turn.reply$'],
    env: { CANARY_DEBUG: '1', MY_API_KEY: EXPORTED },
    files: { 'my agent.mjs': agent },
    config: { targets: { mine } },
  });
  kept = /The homes are in (.*)\. Remove/.exec(run.output)?.[1] ?? '';
});
afterAll(() => kept && fs.rmSync(kept, { recursive: true }));

test('a debug run lifts the limits, shows the frames, records whole model requests and is never ready', () => {
  expect(run.exitCode, run.output).toBe(0);
  expect(run.output).toContain(
    '[mine/acp/conversation:1] agent 1 stdin: {"jsonrpc":"2.0","id":1,"method":"initialize"',
  );
  expect(run.output).toContain('agent 1 stderr: key: [REDACTED]');
  expect(run.output).not.toMatch(/made-up-\w+-secret/);
  const lines = fs.readFileSync(join(run.out, 'transcripts/mine/acp/conversation.jsonl'), 'utf8').trim().split('\n');
  const request = lines.map((line) => JSON.parse(line)).find(({ channel }) => channel === 'model request');
  expect(JSON.parse(request.text).messages.at(-1).content).toContain('CANARY-WORD');
  expect(run.report.targets[0].rows[1].interim).toContain('CANARY_DEBUG');
});

test('the printed commands start the agent in its kept home, and give it a model', async (context) => {
  const [pasted] = /^\(cd [\s\S]*?\)$/m.exec(run.output) ?? [''];
  const [, port] = /agent-canary model --port (\d+)/.exec(run.output) ?? [];
  const model = execa(process.execPath, [CLI, 'model', '--port', port], { reject: false });
  context.onTestFinished(() => void model.kill());
  await createInterface(model.stdout)[Symbol.asyncIterator]().next();

  const unset = await execa('sh', ['-c', pasted], { reject: false, env: { MY_API_KEY: EXPORTED } });
  expect([unset.failed, unset.stderr]).toEqual([true, expect.stringContaining('MY_TOKEN')]);

  const agent = execa('sh', ['-c', pasted], { env: { MY_API_KEY: EXPORTED, MY_TOKEN: WRITTEN } });
  const lines = createInterface(agent.stdout)[Symbol.asyncIterator]();
  let [id, said] = [0, ''];
  const request = async (method: string, params: object) => {
    agent.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.id === id) return message;
      if (message.params.update.sessionUpdate === 'agent_message_chunk') said += message.params.update.content.text;
    }
  };
  const [, sessionId] = /"result":\{"sessionId":"([^"]+)"/.exec(run.output) ?? [];
  const [, cwd] = /"cwd":"([^"]+)"/.exec(run.output) ?? [];
  await request('initialize', { protocolVersion: 1, clientCapabilities: {} });
  await request('session/load', { sessionId, cwd, mcpServers: [] });
  const answer = await request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Hello' }] });
  agent.stdin.end();
  await agent;
  expect(answer.result).toMatchObject({ stopReason: 'end_turn' });
  expect(said).toMatch(/CANARY-REPLY.*OK\.$/s);
});

test('a shell gives back each word and value as it was', async (context) => {
  const odd = `it's "$HOME" \`id\` !x \\ *\n#~`;
  process.env.A_SECRET = "s3cret's value";
  context.onTestFinished(() => void delete process.env.A_SECRET);
  const words = [odd, '', `--key=${process.env.A_SECRET} `];
  const cwd = join(makeFolder({ "a 'b/file": '' }), "a 'b");
  const print = 'console.log(JSON.stringify([process.cwd(), process.env.ODD, ...process.argv.slice(1)]))';
  const command = processCommand(cwd, [process.execPath, '-e', print, '--', ...words], { ODD: odd }, (text) =>
    text.includes('s3cret'),
  );
  expect(command).not.toContain('s3cret');
  expect(JSON.parse((await execa('sh', ['-c', command])).stdout)).toEqual([cwd, odd, ...words]);
});

test('CANARY_DEBUG takes the usual words for on and off, and no others', () => {
  const read = (CANARY_DEBUG: string) => readVariables({ CANARY_DEBUG }).debug;
  expect(['1', ' True ', '0', 'off', ''].map(read)).toEqual([true, true, false, false, false]);
  expect(() => read('frames')).toThrow('Set it to 1');
});
