import { show } from '../../experimental/layer.ts';
import { type BackendDriver, TaskRun } from '../../experimental/openclaw.ts';
import { type Finding, fail, fromFindings, marker, notApplicable, pass } from '../../layer.ts';
import { TEXT_LOST } from './events.ts';
import { blockedBy, defineScenario, defineTopic } from './layer.ts';
import { backendHostFor, requireCompleted, requireScriptedModel } from './tasks.ts';

export interface ToolTurn {
  run: TaskRun;
  /** Are in the texts before and after the tool call. */
  before: string;
  after: string;
}

export async function runToolTurn(driver: BackendDriver, contextId?: string): Promise<ToolTurn> {
  const [before, after] = [marker('before'), marker('after')];
  const run = await driver.run({
    prompt: 'Say what you are about to do, then read AGENTS.md with a tool, then sum it up in one line.',
    steps: [
      { text: `${before} I will read it.`, tool: { kind: 'read', path: 'AGENTS.md' } },
      { say: `${after} I have read it.` },
    ],
    ...(contextId && { contextId }),
  });
  requireCompleted(run);
  return { run, before, after };
}

export const toolTurn = defineScenario<{ turn: ToolTurn }>(
  'streaming',
  'stream.before-ending',
  async (context, record) => {
    record('turn', await runToolTurn(await (await backendHostFor(context)).driver(context)));
  },
);

export const streaming = defineTopic({
  scenarios: [toolTurn],
  checks: {
    async 'stream.before-ending'({ observation }) {
      const { artifacts, proof } = (await observation(toolTurn, 'turn')).run;
      const [first] = artifacts;
      if (first) return pass(`${artifacts.length} came before the ending.`, first.entry, proof);
      return fail(
        'The task ended before any artifact had come.',
        'Emit each assistant message as a `task.artifact`.',
        proof,
      );
    },

    async 'stream.distinct-ids'({ observation, everyKept }) {
      await observation(toolTurn, 'turn');
      const lists = (await everyKept(TaskRun)).map(({ artifacts }) => artifacts).filter(({ length }) => length > 1);
      const findings = lists.flatMap((list) =>
        list.flatMap(({ artifact, entry }) => {
          const first = list.find((other) => other.artifact.artifactId === artifact.artifactId);
          return first?.entry === entry
            ? []
            : [{ text: 'Two artifacts of one task have the same id.', proof: [first?.entry, entry] }];
        }),
      );
      if (findings.length > 0)
        return fromFindings(
          findings,
          'Give each artifact an id of its own: a caller replaces one with a later one of the same id.',
        );
      const [first, second] = lists[0] ?? [];
      if (!first) return notApplicable('No task had more than one artifact.');
      return pass(
        `The ids were distinct in each of ${lists.length} tasks with several artifacts.`,
        first.entry,
        second?.entry,
      );
    },

    async 'stream.text-once'(context) {
      requireScriptedModel(context);
      const { run, before, after } = await context.observation(toolTurn, 'turn');
      const [first] = run.artifacts;
      if (!first) return blockedBy('stream.before-ending');
      if (run.turn?.problem)
        return fail(run.turn.problem.message, 'Send plain tasks to an agent that has its tools.', run.sent?.entry);
      const { streamedText: text } = run;
      const proof = [...run.artifacts.map(({ entry }) => entry), run.gatewayEnding?.entry];
      const findings: Finding[] = Object.entries({ before, after }).flatMap(([when, word]): Finding[] => {
        const times = text.split(word).length - 1;
        if (times === 0)
          return [{ text: `The text ${when} the tool call was lost.`, proof, cause: { explainedBy: [TEXT_LOST] } }];
        return times === 1 ? [] : [{ text: `The text ${when} the tool call came ${times} times.`, proof }];
      });
      if (findings.length === 0 && text.indexOf(before) > text.indexOf(after))
        findings.push({ text: `The texts came out of order: ${show(text)}.`, proof });
      if (findings.length === 0) return pass('Both texts came once, in order.', first.entry, ...proof);
      return fromFindings(
        findings,
        text.includes(before)
          ? 'Emit each assistant message once, in the order of the run. `final` may repeat what has already come.'
          : 'Later releases leave the text before a tool call out of `session.message`. `chat.history` has it; `final` only sometimes.',
      );
    },
  },
});
