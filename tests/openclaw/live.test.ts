import { expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../harness/fakes/model/scripted-model.ts';
import { scriptedProvider } from '../../harness/layers/openclaw/gateway/config-file.ts';
import { runLayer } from './support.ts';

const ENVELOPE = JSON.stringify({ tool_calls: [{ id: 'call_1', function: { name: 'get_weather', arguments: {} } }] });

/** Plays a provider whose model follows the prompt, and obeys the envelope contract when `obeys` says so. */
async function startProvider(obeys) {
  const answer = ({ messages, tools }) => {
    const prompt = messages.findLast(({ role }) => role === 'user').text;
    if (!prompt.includes('<system_instructions>')) return prompt;
    return obeys(tools.length > 0) && !prompt.includes('<tool_call_history>') ? ENVELOPE : 'It is sunny.';
  };
  const model = await startScriptedModel({ dialect: { sideCalls: [{ name: 'live', matches: () => true, answer }] } });
  onTestFinished(() => model.close());
  return scriptedProvider(`http://127.0.0.1:${model.port}`);
}

test('a live run reports each rate with its interval, against the threshold', async () => {
  const live = async (obeys, runs) => ({
    adapter: 'openclaw-fake',
    model: 'live',
    openclaw: { config: await startProvider(obeys), runs, threshold: 0.5 },
  });
  const targets = {
    toolless: await live((hasTools) => !hasTools, 4),
    never: await live(() => false, 4),
    few: await live(() => true, 2),
  };
  const run = await runLayer(targets, { args: ['-t', 'compat|routing|attach|file-in|failure'] });

  expect(run.check('compat.two-agents.rate', 'toolless')).toMatchObject({
    result: 'pass',
    reason: expect.stringContaining('Envelope in turn 1: 4 of 4 (95% interval 51% to 100%)'),
  });
  expect(run.check('compat.one-agent.rate', 'toolless')).toMatchObject({
    result: 'warn',
    reason: expect.stringContaining('0 of 4'),
  });
  expect(run.idsWith('fail', 'toolless')).toEqual([]);
  expect(run.idsWith('fail', 'never')).toEqual(['compat.two-agents.rate']);
  expect(run.check('compat.two-agents.rate', 'few').result).toBe('not-verified');

  for (const id of ['attach.file', 'file-in.pdf', 'routing.extension'])
    expect(run.check(id, 'toolless').result).toBe('pass');
  for (const id of ['compat.no-tools', 'failure.empty-reply'])
    expect(run.check(id, 'toolless').result).toBe('not-applicable');
});
