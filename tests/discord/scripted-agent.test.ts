import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { ScriptedAgent } from '../../harness/fakes/agent/scripted-agent.ts';
import { exampleSuites } from '../package/examples.ts';
import { eventually } from '../runtime/contract.ts';
import { runCanary } from '../support/run-canary.ts';
import { CONTROL_IMAGE, needsTestBed, useTestBed } from '../support/test-bed.ts';

const bed = useTestBed();

test("the manual's suite passes on a sound gateway, whatever its agent, and fails on a faulty one", async () => {
  const run = await runCanary({
    command: ['run', '--project', 'gateway'],
    files: exampleSuites(),
    config: {
      gateway: 'control',
      targets: {
        sound: { command: ['false'] },
        faulty: { adapter: 'control', faults: ['bridge-hides-error', 'bridge-exit-forgets'] },
      },
    },
  });
  const results = run.report.targets.map(({ checks }) =>
    checks.filter(({ layer }) => layer === 'gateway').map(({ result }) => result),
  );
  expect(results, run.output).toEqual([
    ['pass', 'pass'],
    ['fail', 'fail'],
  ]);
  expect(run.report.targets[0].rows.find(({ id }) => id === 'gateway').basis).toContain('scripted agent');
});

test('it takes a turn, starts a child and dies in a pod whose image has no program but sh', async (context) => {
  needsTestBed(context);
  const image = await bed.build(`FROM ${CONTROL_IMAGE} AS full
    USER root
    RUN mkdir /out && cp --parents -L /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') /out
    FROM scratch
    COPY --from=full /out /`);
  const pod = await bed.startPod(image);
  context.onTestFinished(() => pod.close());
  const environment = await pod.open('only-sh');
  const agent = await ScriptedAgent.start(environment);
  context.onTestFinished(() => agent.close());
  agent.script('Hello', (prompt) => prompt.say('é 答え').end());

  const { stdin, stdout, exited } = await environment.spawn(agent.command);
  const lines = createInterface({ input: stdout })[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  const send = (id, method, params) => stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  send(1, 'session/new', { cwd: '/' });
  const { sessionId } = (await next()).result;
  send(2, 'session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Hello' }] });
  expect((await next()).params.update.content.text).toBe('é 答え');
  expect(await next()).toMatchObject({ id: 2, result: { stopReason: 'end_turn' } });

  const child = agent.processes[0].startChild();
  await eventually(() => expect(child.state).toBe('running'));
  agent.processes[0].kill();
  expect((await exited).signal).toBe('SIGKILL');
  await environment.endProcesses('kill');
  await eventually(() => expect(child.state).toBe('ended'));
});
