import { randomUUID } from 'node:crypto';
import { show } from '../../experimental/layer.ts';
import type { BackendDriver, TaskRun } from '../../experimental/openclaw.ts';
import { type Finding, fail, fromFindings, marker, pass, settlesWithin } from '../../layer.ts';
import { blockedBy, defineScenario, defineTopic } from './layer.ts';
import { runToolTurn, type ToolTurn, toolTurn } from './streaming.ts';
import { backendHostFor } from './tasks.ts';

/** A backend that has asked the gateway nothing for this long is taken to be holding the task back. */
const IDLE_MS = 1000;

interface Answered {
  run: TaskRun;
  reply: string;
}

const overlap = defineScenario<{ tasks: Record<'first' | 'second', Answered> }>(
  'same-context',
  'context.concurrent',
  async (context, record) => {
    const driver = await (await backendHostFor(context, { scripted: true })).driver(context);
    const [one, two] = [marker('first'), marker('second')];
    const first = driver.start({ prompt: 'Wait.', steps: [{ hold: `${one} `, rest: 'Done.' }], toolless: true });
    await driver.reach(first, 'its model request', Promise.resolve(first.turn?.held));
    const { contextId } = first.task;
    const second = driver.start({ prompt: 'Answer.', steps: [{ say: two }], toolless: true, contextId });
    await sentOrHeldBack(driver, second);
    first.turn?.release();
    record('tasks', {
      first: { run: await driver.finish(first), reply: one },
      second: { run: await driver.finish(second), reply: two },
    });
  },
);

async function sentOrHeldBack({ proxy }: BackendDriver, run: TaskRun): Promise<void> {
  const calls = (): number => proxy.frames.filter(({ method }) => method).length;
  while (!run.answer) {
    const before = calls();
    if (
      !(await settlesWithin(
        proxy.next(() => calls() > before),
        IDLE_MS,
      ))
    )
      return;
  }
}

function mixUps(which: string, { run, reply }: Answered, other: Answered): Finding[] {
  const proof = [run.artifacts[0]?.entry, run.proof, run.gatewayEnding?.entry];
  // A task that is turned away before it is sent can be given again.
  if (run.state !== 'completed')
    return [{ text: `The ${which} task ${run.outcome}.`, proof, minor: run.state === 'failed' && !run.sent }];
  return [
    ...(run.text.includes(reply) ? [] : [{ text: `The ${which} task completed without its reply.`, proof }]),
    ...(run.text.includes(other.reply) ? [{ text: `The ${which} task got the other task's reply.`, proof }] : []),
  ];
}

const capitals = defineScenario<{ turn: ToolTurn }>('capitals', 'context.capitals', async (context, record) => {
  const backendHost = await backendHostFor(context, { scripted: true });
  await context.observation(toolTurn, 'turn');
  record('turn', await runToolTurn(await backendHost.driver(context), `Canary-${randomUUID().toUpperCase()}`));
});

/** Which of the model's texts were streamed, in order. */
function streamed({ run, before, after }: ToolTurn): string[] {
  const found = run.streamedText.match(new RegExp(`${before}|${after}`, 'g')) ?? [];
  return found.map((text) => (text === before ? 'text before the tool call' : 'closing text'));
}

export const contexts = defineTopic({
  scenarios: [overlap, capitals],
  checks: {
    async 'context.concurrent'({ observation }) {
      const { first, second } = await observation(overlap, 'tasks');
      const findings = [...mixUps('first', first, second), ...mixUps('second', second, first)];
      if (findings.length === 0)
        return pass('Each task got its own reply, and only that.', first.run.proof, second.run.proof);
      return fromFindings(
        findings,
        'Hold a task back until the last one of its context has ended. The gateway folds a second message into the running turn.',
      );
    },

    async 'context.capitals'({ observation }) {
      const [upper, lower] = [await observation(capitals, 'turn'), await observation(toolTurn, 'turn')];
      const [got, expected] = [show(streamed(upper)), show(streamed(lower))];
      if (got !== expected) {
        return fail(
          `With capitals in its context id, a task streamed ${got}. Without, it streamed ${expected}.`,
          'The gateway puts a session key in lower case. Match events by the key that `sessions.messages.subscribe` answers with.',
          upper.run.sent?.entry,
          upper.run.gatewayEnding?.entry,
        );
      }
      if (streamed(lower).length === 0)
        return blockedBy(lower.run.artifacts.length === 0 ? 'stream.before-ending' : 'stream.text-once');
      return pass(
        'It streamed the same texts as a task with no capitals.',
        upper.run.proof,
        upper.run.gatewayEnding?.entry,
      );
    },
  },
});
