import fs from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { connectScriptedModel } from '../../harness/engine/connect-scripted-model.ts';
import { startScriptedModel } from '../../harness/fakes/model/scripted-model.ts';
import { run } from '../runtime/contract.ts';
import { CONTROL_IMAGE, needsTestBed, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();
beforeEach(needsTestBed);

const AGENT = fs.readFileSync(join(import.meta.dirname, 'provider-agent.mjs'));
const PROMPT = JSON.stringify({ id: 1, method: 'session/prompt', params: { prompt: [{ text: 'GO' }] } });

test('each environment of a pod reaches its own model, by the proxy or by name, and no other gets through', async () => {
  const pod = await bed.startPod(CONTROL_IMAGE);
  onTestFinished(() => pod.close());
  const prompt = async (name, adapter, quirk) => {
    const environment = await pod.open(name);
    const model = await startScriptedModel();
    onTestFinished(model.close);
    model.script('GO', [{ say: `reply for ${name}` }], { toolless: true });
    const { launch } = await connectScriptedModel({
      adapter,
      environment,
      model,
      key: 'k',
      log() {},
      defer: onTestFinished,
    });
    for (const [path, content] of Object.entries({ ...launch.files, 'agent.mjs': AGENT }))
      await environment.files.write(`${environment.paths.home}/${path}`, content);
    const command = ['sh', '-c', 'echo "$1" | node ~/agent.mjs "$2"', 'sh', PROMPT, quirk];
    return (await run(environment, command, { env: launch.env })).stdout;
  };

  const ways = { one: 'ignores-proxy', two: 'ignores-proxy', three: 'uses-proxy' };
  const replies = await Promise.all(Object.entries(ways).map(([name, way]) => prompt(name, { intercept: {} }, way)));
  expect(replies).toEqual(Object.keys(ways).map((name) => expect.stringContaining(`"reply for ${name}"`)));
  expect(await prompt('plain', {}, 'ignores-proxy')).toMatch(/"error".*(ECONNRESET|disconnected|hang up)/);

  await run(await pod.open('other'), ['getent', 'hosts', 'telemetry.invalid']);
  expect(await pod.refusedHosts()).toEqual(['telemetry.invalid']);
});
