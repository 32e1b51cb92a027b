// A running command is cancelled: the agent's own child, and, if the agent uses them, one in a terminal of the client.

import type { ClientCapabilities } from '@agentclientprotocol/sdk';
import { Agent, BARE_CLIENT, FULL_CLIENT, missingTool, type Turn, toolTask } from '../../acp.ts';
import { methodOf, sandboxCause, shellWord, updateKind } from '../../experimental/acp.ts';
import { quietPeriod, requirePrograms } from '../../experimental/layer.ts';
import {
  causedBy,
  type Entry,
  marker,
  notApplicable,
  notVerified,
  pollUntil,
  type Recorder,
  type ScenarioContext,
  settlesWithin,
} from '../../layer.ts';
import { type Cancelled, cancelReply } from './cancel-scenarios.ts';
import { defineScenario, stop } from './layer.ts';
import { bareTools, fullTools, toolResult } from './tool-scenarios.ts';

/** Reporting a tool is optional, so this is how long a running one is given to show up. */
const ANNOUNCED_WITHIN_MS = 2000;

interface CancelledCommand {
  cancelled: Cancelled;
  /** The command went on to its end. */
  finished: boolean;
  /** Where the transcript says so. */
  finishedAt: Entry;
}

export const cancelCommands = [
  defineScenario<CancelledCommand>(
    'cancel-command',
    'cancel.stops-work',
    (context, record) => cancelCommand(context, record, BARE_CLIENT, 'during a command'),
    { typicalSeconds: 15 },
  ),
  defineScenario<CancelledCommand>('cancel-terminal', 'cancel.stops-work', async (context, record) => {
    const frames = (await context.observation(fullTools, 'allowed')).flatMap(({ turn }) => turn.frames);
    if (!frames.some((frame) => methodOf(frame) === 'terminal/create')) {
      throw stop(notApplicable("The agent does not use the client's terminals."));
    }
    await cancelCommand(context, record, FULL_CLIENT, "during a command in the client's terminal");
  }),
];

async function cancelCommand(
  context: ScenarioContext,
  record: Recorder<CancelledCommand>,
  client: ClientCapabilities,
  when: string,
): Promise<void> {
  const { target, adapter } = context;
  const toolMode = await context.observation(bareTools, 'mode');
  await context.observation(cancelReply, 'replies');
  const session = await Agent.open(context, { client, shared: true });
  if (client.terminal) context.defer(() => session.agent.awaitReleases());
  const offered = adapter.modes?.permitsMost?.find((mode) => session.modes?.values.includes(mode));
  const mode = target.modes.permitsMost ?? offered ?? toolMode;
  if (mode !== undefined) await session.enterMode(mode);

  // The command runs until it is told to finish, so no machine is too fast or too slow for it.
  const {
    connection,
    prepared: { environment },
  } = session.agent;
  await requirePrograms(environment, ['sh', 'sleep']);
  const name = marker('command');
  const script = `${environment.paths.workspace}/${name}.sh`;
  await environment.files.write(
    script,
    ': > "$0.started"\nuntil [ -e "$0.go" ]; do sleep 0.1; done\n: > "$0.finished"\n',
  );
  const exists = async (suffix: string): Promise<boolean> =>
    (await environment.files.read(`${script}.${suffix}`)) !== undefined;
  const gone = async (): Promise<boolean> =>
    !(await environment.processes()).some(({ command }) => command.includes(name));

  const running = session.begin(toolTask({ kind: 'shell', command: `sh ${shellWord(script)}` }, 'allow'));
  await pollUntil(async () => running.over || (await exists('started')), target.timeouts.turn);
  if (running.over || !(await exists('started'))) throw nothingRan(context, await running.done);

  // Agents end a command that they are still starting more readily than one that they have seen run for a while.
  const announced = connection.frameWhere((frame) => updateKind(frame) === 'tool_call', running.request.index);
  await settlesWithin(announced, ANNOUNCED_WITHIN_MS);
  await quietPeriod();
  record('cancelled', await session.cancelTurn(running, when));
  const stopped = await pollUntil(gone, target.timeouts.grace);
  await environment.files.write(`${script}.go`, '');
  await (stopped ? quietPeriod() : pollUntil(gone, target.timeouts.grace));
  const finished = await exists('finished');
  if (finished) record('finishedAt', context.transcript.add('canary', 'the cancelled command ran to its end'));
  record('finished', finished);
}

function nothingRan(context: ScenarioContext, turn: Turn): Error {
  const missing = missingTool(turn.session, turn.script);
  if (missing)
    return context.adapter.generic ? stop(notApplicable('The agent offers its model no shell tool.')) : missing;
  const advice = "Name a mode in which commands run, in the target's `modes.permitsMost`.";
  const proof = toolResult(turn) ?? turn.exchange.response.entry;
  const verdict = notVerified('No command was running to be cancelled.', advice, proof);
  return stop(causedBy(sandboxCause(context, turn.script), verdict));
}
