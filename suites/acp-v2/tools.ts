import { missingTool, toolTask } from '../../acp.ts';
import { effectOf, type PermissionAnswer, updateKind, writeOperation } from '../../experimental/acp.ts';
import { quietPeriod } from '../../experimental/layer.ts';
import { fail, notApplicable, observed, pass } from '../../layer.ts';
import { anotherSession } from './conversation.ts';
import { defineScenario, defineTopic, step, stop } from './layer.ts';
import type { SessionV2 } from './session.ts';
import type { Work } from './work.ts';

interface Write {
  work: Work;
  file: string;
  written: boolean;
  asked: PermissionAnswer | undefined;
}

async function write(session: SessionV2, permission: 'allow' | 'reject'): Promise<Write> {
  const { prepared, permissions } = session.agent;
  const operation = writeOperation(prepared.environment.paths.workspace);
  const before = permissions.length;
  const work = await session.run(toolTask(operation.intent, permission));
  const missing = missingTool(session, work.script);
  if (missing) throw missing;
  await quietPeriod();
  const written = (await effectOf(prepared.environment, operation)) !== undefined;
  return { work, file: operation.file, written, asked: permissions[before] };
}

const writes = defineScenario<{ allowed: Write; rejected: Write }>(
  'writes',
  'v2.tool-works',
  async (context, record) => {
    const session = await anotherSession(context);
    const mode = context.target.modes.asks ?? context.adapter.modes?.asks;
    if (mode) await session.enterMode(mode);
    const allowed = await write(session, 'allow');
    if (!allowed.written) {
      const text = `The file was not written, and the work ended with ${allowed.work.ending}.`;
      throw stop(fail(text, "Read the tool's result in the transcript.", allowed.work.outcome.entry));
    }
    record('allowed', allowed);
    record('rejected', await step('v2.permission-reject', () => write(session, 'reject')));
  },
);

export const tools = defineTopic({
  scenarios: [writes],
  checks: {
    'v2.tool-works': async ({ observation }) => {
      const { work, file } = await observation(writes, 'allowed');
      const reported = work.updates.find((frame) => updateKind(frame) === 'tool_call_update');
      if (reported) return pass('The file was written.', observed('written', file), reported.entry);
      return fail(
        'The file was written, but no tool call was reported.',
        'Send `tool_call_update`.',
        work.outcome.entry,
      );
    },

    'v2.permission-reject': async ({ observation }) => {
      const { asked, written, work } = await observation(writes, 'rejected');
      if (!asked)
        return notApplicable('The agent did not ask for permission. `modes.asks` names a mode in which it does.');
      if (!written) return pass('The refused file was not written.', asked.request.entry, work.outcome.entry);
      return fail('The refused file was written.', 'Wait for the answer, and obey it.', asked.request.entry);
    },
  },
});
