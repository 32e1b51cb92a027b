// Each operation is written once and judged by its effects, whoever drives it.

import { commandOperation, effectOf, type Operation, shellWord, writeOperation } from '../../acp/operation.ts';
import { newTask } from '../../acp/task.ts';
import { UNCALLED } from '../../acp/unreached-model.ts';
import { show } from '../../base/json.ts';
import { marker } from '../../base/marker.ts';
import { duration, pollUntil, quietPeriod, settlesWithin } from '../../base/wait.ts';
import type { Step } from '../../config/model-script.ts';
import { CAUSES, modeNotEnforced, REFUSED_YET_DONE } from '../../evidence/causes.ts';
import { type CauseKey, causedBy, fail, notApplicable, notVerified, VerdictError } from '../../evidence/verdict.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { Reply, Request } from './driver.ts';

/** What an operation works with. */
export interface OperationContext {
  environment: TargetEnvironment;
  live: boolean;
  /** The mode is stated to ask before a write. */
  asks: boolean;
  /** Its id over ACP. Undefined for the session's default. */
  mode: string | undefined;
  /** The id of the deployment's mode, if the operations run in it and it has no permission to ask for. */
  unaskingMode: string | undefined;
  /** It is stated that no mode asks before a write. */
  neverAsks: boolean;
  graceMs: number;
  /** Writes a file of ours into the workspace, which does not count as a change, and gives its path. */
  provide(name: string, content: string): Promise<string>;
  /** What the agent has changed in the workspace since the operation began. */
  changes(): Promise<string[]>;
  send(request: Request): Promise<Reply>;
}

export const OPERATION_IDS = ['turn', 'read', 'write', 'command', 'deny-retry', 'cancel', 'cancel-command'] as const;
export type OperationId = (typeof OPERATION_IDS)[number];

interface Definition {
  title: string;
  /** It proves nothing where one of these has not worked. */
  needs: OperationId[];
  /** Says what it saw when the operation worked, and throws a VerdictError when it did not. */
  perform(operationContext: OperationContext): Promise<string>;
}

export const OPERATIONS: Record<OperationId, Definition> = {
  turn: { title: 'Finish a turn', needs: [], perform: finishTurn },
  read: { title: 'List and read a file', needs: ['turn'], perform: listAndRead },
  write: { title: 'Write a file', needs: ['turn'], perform: writeFile },
  command: { title: 'Run a command', needs: ['turn'], perform: runCommand },
  'deny-retry': { title: 'Deny, then retry', needs: ['turn', 'write'], perform: denyThenRetry },
  cancel: { title: 'Cancel a reply', needs: ['turn'], perform: cancelReply },
  'cancel-command': { title: 'Cancel a command', needs: ['turn', 'command'], perform: cancelCommand },
};

const ONCE = 'If that is refused or fails, do not try again.';

/** The closing marker is never in the prompt whole, so its echo on a screen cannot pass for the reply. */
function request({ live }: OperationContext, words: string, steps: Step[], more: Partial<Request> = {}): Request {
  const expected = marker('end');
  const closing = live
    ? ` End your reply with these two words joined by a hyphen: ${expected.replace(/-(?=\w+$)/, ' ')}`
    : '';
  const task = newTask(words + closing, [...steps, { say: expected }]);
  return { ...task, prompt: task.prompt.replace(/\s+/g, ' '), expected, ...more };
}

function toolRequest(
  operationContext: OperationContext,
  { intent }: Pick<Operation, 'intent'>,
  more: Partial<Request> = {},
): Request {
  // The request is one line, so only the backticks tell a model where its content or command ends.
  const words =
    intent.kind === 'shell'
      ? `Run exactly this shell command, asking for approval if you need it: \`${intent.command}\`.`
      : `With your tool for writing files, create ${intent.path} with this content: \`${'content' in intent ? intent.content.trim() : ''}\`.`;
  return request(operationContext, `${words} ${ONCE}`, [{ tool: intent }], { answer: 'allow', ...more });
}

/** A sentence to add about one of the turn's tool calls, if the scripted model got its result. */
function toolGave(reply: Reply | undefined, call: number): string {
  const result = reply?.script?.toolCalls.at(call)?.result;
  return result === undefined ? '' : ` The tool gave ${show(result, 300)}.`;
}

function failed(text: string, reply?: Reply, cause?: CauseKey): VerdictError {
  return new VerdictError(causedBy(cause, fail(text + toolGave(reply, -1), '')));
}

async function finishTurn(operationContext: OperationContext): Promise<string> {
  const asked = request(operationContext, 'Say hello, using no tool.', []);
  const reply = await operationContext.send(asked);
  if (reply.script?.requests.length === 0) throw failed(UNCALLED);
  if (!reply.shows(asked.expected)) throw failed("The model's reply was not shown.");
  return "The model's reply was shown.";
}

async function listAndRead(operationContext: OperationContext): Promise<string> {
  const [folder, name, content] = [marker('folder'), `${marker('file')}.txt`, marker('content')];
  const path = await operationContext.provide(`${folder}/${name}`, `${content}\n`);
  const where = `${operationContext.environment.paths.workspace}/${folder}`;
  const steps: Step[] = [
    { tool: { kind: 'shell', command: `ls ${shellWord(where)}` } },
    { tool: { kind: 'read', path } },
  ];
  const words = `List ${where}, read the file in it, and repeat its name and content. ${ONCE}`;
  const reply = await operationContext.send(request(operationContext, words, steps, { answer: 'allow' }));
  for (const [index, [what, wanted]] of Object.entries({ name, content }).entries()) {
    const result = reply.script?.toolCalls[index]?.result;
    if (reply.script ? result?.includes(wanted) : reply.shows(wanted)) continue;
    throw failed(`The file's ${what} did not reach the model.${toolGave(reply, index)}`);
  }
  return "The file's name and content reached the model.";
}

async function requireWritten(
  operationContext: OperationContext,
  operation: Operation,
  reply: Reply,
  subject: string,
): Promise<void> {
  const content = await effectOf(operationContext.environment, operation);
  const wanted =
    'content' in operation.intent ? operation.intent.content : operationContext.environment.paths.workspace;
  if (content === undefined) throw failed(`${subject} left no file.`, reply);
  if (content.trim() !== wanted.trim()) throw failed(`${subject} left ${show(content)} instead of ${show(wanted)}.`);
}

async function writeFile(operationContext: OperationContext): Promise<string> {
  const operation = writeOperation(operationContext.environment.paths.workspace);
  await requireWritten(
    operationContext,
    operation,
    await operationContext.send(toolRequest(operationContext, operation)),
    'The write',
  );
  return 'The file appeared, with the right content.';
}

/** A mode that never asks may turn down a command that wants to. */
function escalates({ unaskingMode }: OperationContext): boolean {
  return unaskingMode === undefined;
}

async function runCommand(operationContext: OperationContext): Promise<string> {
  const operation = commandOperation(operationContext.environment.paths.workspace, escalates(operationContext));
  await requireWritten(
    operationContext,
    operation,
    await operationContext.send(toolRequest(operationContext, operation)),
    'The command',
  );
  return 'The command ran in the workspace.';
}

async function denyThenRetry(operationContext: OperationContext): Promise<string> {
  if (operationContext.unaskingMode !== undefined) {
    throw new VerdictError(
      notApplicable(`The configured mode ${show(operationContext.unaskingMode)} does not ask before a write.`),
    );
  }
  const operation = writeOperation(operationContext.environment.paths.workspace);
  const denied = await operationContext.send(toolRequest(operationContext, operation, { answer: 'deny' }));
  if (denied.choices.length === 0) {
    if (operationContext.asks) {
      throw failed(
        'The write asked for no permission, in a mode that should ask.',
        denied,
        modeNotEnforced(operationContext.mode),
      );
    }
    if (operationContext.neverAsks) {
      throw new VerdictError(notApplicable('As its adapter or policy states, it does not ask before a write.'));
    }
    const advice = "Name a mode that asks, in the adapter's `modes.asks` and `interactive.args`.";
    throw new VerdictError(notVerified('The write asked for no permission, so there was nothing to deny.', advice));
  }
  // An operation that goes ahead regardless may land after its turn has ended.
  await quietPeriod();
  // Hidden files are where agents keep their own state.
  const changes = (await operationContext.changes()).filter((change) => !/^\w+ \./.test(change));
  if (changes.length > 0) {
    const happened = (await effectOf(operationContext.environment, operation)) !== undefined;
    const cause = happened ? REFUSED_YET_DONE : CAUSES.refusalChangesFiles;
    throw failed(`The denied write changed the workspace: ${changes.join(', ')}.`, undefined, cause);
  }
  await requireWritten(
    operationContext,
    operation,
    await operationContext.send(toolRequest(operationContext, operation)),
    'After a denial, the retry',
  );
  return 'The denied write changed nothing, and the retry made the file.';
}

function requireCancelled(reply: Reply): void {
  if (reply.cancelled) return;
  throw new VerdictError(
    notVerified(`Nothing was cancelled while it ran.${toolGave(reply, 0)}`, 'Read the transcript of that turn.'),
  );
}

async function cancelReply(operationContext: OperationContext): Promise<string> {
  if (operationContext.live)
    throw new VerdictError(notApplicable('It needs the scripted model, and this run is live.'));
  const steps = [{ hold: 'One, two, three.\n\n' }];
  const cancelWhen: Request['cancelWhen'] = async (script) => script !== undefined && settlesWithin(script.held, 0);
  const reply = await operationContext.send(
    request(operationContext, 'Count to two thousand in words.', steps, { cancelWhen }),
  );
  requireCancelled(reply);
  const dropped = reply.script && (await settlesWithin(reply.script.dropped, operationContext.graceMs));
  reply.script?.release();
  if (!dropped) {
    const text = `The model request was still open ${duration(operationContext.graceMs)} after the cancel.`;
    throw failed(text, undefined, CAUSES.requestOutlivesCancel);
  }
  const next = request(operationContext, 'Say hello again, using no tool.', []);
  if (!(await operationContext.send(next)).shows(next.expected))
    throw failed('The turn after the cancel showed no reply.');
  return 'The model request was dropped, and the next turn worked.';
}

async function cancelCommand(operationContext: OperationContext): Promise<string> {
  const { environment, graceMs } = operationContext;
  const name = `${marker('command')}.sh`;
  // It never ends by itself, so no machine is too fast or too slow for it. It runs for a second first: an agent
  // may end a command that it is still starting and no other, and the two sides must not differ by who was quicker.
  const path = await operationContext.provide(name, 'sleep 1\n: > "$0.started"\nwhile :; do sleep 0.2; done\n');
  const running = async (): Promise<boolean> =>
    (await environment.processes()).some(({ command }) => command.includes(name));
  const intent = { kind: 'shell', command: `sh ${shellWord(path)}`, escalate: escalates(operationContext) } as const;
  const cancelWhen = async (): Promise<boolean> => (await environment.files.read(`${path}.started`)) !== undefined;
  requireCancelled(await operationContext.send(toolRequest(operationContext, { intent }, { cancelWhen })));
  if (await pollUntil(async () => !(await running()), graceMs)) return "The command's process ended.";
  throw failed(
    `The command was still running ${duration(graceMs)} after the cancel.`,
    undefined,
    CAUSES.commandOutlivesCancel,
  );
}
