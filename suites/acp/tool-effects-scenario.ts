// Tools that fail, run together, are allowed for good, or read their stdin. The client is bare, so the agent runs them.

import {
  Agent,
  answerOf,
  BARE_CLIENT,
  type Frame,
  NoAnswer,
  newTask,
  type PermissionPolicy,
  type Session,
  type ToolIntent,
  type Turn,
  toolTask,
} from '../../acp.ts';
import { effectOf, type PermissionChoice, shellWord, writeOperation } from '../../experimental/acp.ts';
import { at, listAt, notOffered, requirePrograms } from '../../experimental/layer.ts';
import { marker, notVerified, pollUntil, type RunContext } from '../../layer.ts';
import { requireScriptedModel } from './conversation.ts';
import { defineScenario, step, stop } from './layer.ts';
import { mentions, reportedCalls, toolFields } from './reported-calls.ts';
import { type Attempt, attempt, bareTools, toolResult } from './tool-scenarios.ts';
import { noToolRan } from './tools.ts';

export const SAMPLE = 'Grüße, 你好, مرحبا 👩‍👩‍👧 "quoted" back\\slash $HOME';
/** A reader of the protocol's pipe races the agent for each line, and wins often. */
const STDIN_PROBES = 40;

/** A shell script that counts its runs. */
interface Script {
  name: string;
  intent: ToolIntent;
  /** What it prints. Neither the command nor the model's call holds it. */
  output: string;
  runs(): Promise<number>;
}

export interface Command {
  turn: Turn;
  name: string;
  output: string;
  /** How often it ran in this turn. */
  runs: number;
}

export interface Parallel {
  turn: Turn;
  /** In the order of the calls: how often each ran, and the output that is its own. */
  calls: { name: string; runs: number; output?: string }[];
}

export interface Remembered {
  /** The same command: allowed once before, now allowed always, and then to be refused if it asks. */
  always: Command;
  again: Command;
  /** A write, to be refused for good where that is offered, and the same write again. */
  other: Attempt[];
}

interface ToolEffects {
  written: Attempt;
  missingFile: Turn;
  /** Undefined, like the commands below, if no command works. */
  commands: { working: Command; failing: Command } | undefined;
  parallel: Parallel;
  /** Two writes in one reply, of which the second was refused. Undefined if the agent does not ask. */
  mixed: { turn: Turn; refusedRan: boolean } | undefined;
  remembered: Remembered | undefined;
  /** What a command read from its stdin while the client was writing to the agent's. */
  stdin: { eaten: boolean; open: boolean; request: Frame } | undefined;
}

/** The mode in which a write was seen to work. Otherwise it throws the reason. */
export async function requireTools(context: RunContext): Promise<{ mode: string | undefined; asks: boolean }> {
  await requireScriptedModel(context);
  const { effect, turn } = await context.observation(bareTools, 'write');
  if (effect === undefined) throw stop(await noToolRan(context));
  await context.observation(bareTools, 'unoffered');
  return { mode: await context.observation(bareTools, 'mode'), asks: turn.permissions.length > 0 };
}

export const toolEffects = defineScenario<ToolEffects>(
  'tool-effects',
  'tool.exact-content',
  async (context, record) => {
    const { mode, asks } = await requireTools(context);
    const shell = (await context.observation(bareTools, 'allowed')).find(
      ({ operation }) => operation.intent.kind === 'shell',
    );
    const hasShell = shell?.effect !== undefined;
    const session = await Agent.open(context, { client: BARE_CLIENT, shared: 'last' });
    if (mode !== undefined) await session.enterMode(mode);
    const { workspace } = session.agent.prepared.environment.paths;

    const { file, name } = writeOperation(workspace);
    const content = `${SAMPLE}\n\tindented\n\n${marker('content')}\n`;
    record('written', await attempt(session, { file, name, intent: { kind: 'write', path: file, content } }, 'allow'));
    const missing = toolTask({ kind: 'read', path: `${workspace}/${marker('missing')}.txt` }, 'allow');
    record('missingFile', await step('tool.true-status', () => session.run(missing)));
    const script = hasShell ? await scriptIn(session) : undefined;
    const working = script && (await runScript(session, script, 'allow'));
    const failing =
      working &&
      (await step('tool.true-status', async () => runScript(session, await scriptIn(session, 'exit 3'), 'allow')));
    record('commands', working && failing && { working, failing });

    record('parallel', await step('tool.parallel', () => runTogether(session, hasShell)));
    record('mixed', asks ? await step('tool.parallel', () => allowOneOfTwo(session)) : undefined);
    const offersAlways = working?.turn.permissions.some(({ request }) => offers(request, 'allow_always'));
    record(
      'remembered',
      script && offersAlways ? await step('permission.always', () => allowAlways(session, script)) : undefined,
    );
    // Last, because a command that does read the protocol leaves the agent deaf.
    record('stdin', hasShell ? await step('tool.stdin', () => readStdin(session)) : undefined);
  },
);

export const NO_SHELL = notOffered('No shell command works in the mode that was tried.');

function offers(request: Frame, kind: string): boolean {
  return listAt(request.message, 'params', 'options').some((option) => at(option, 'kind') === kind);
}

async function scriptIn({ agent }: Session, ending = ''): Promise<Script> {
  const { files, paths } = agent.prepared.environment;
  const name = marker('script');
  const path = `${paths.workspace}/${name}.sh`;
  const output = `${marker('output')} ${SAMPLE}`;
  await files.write(path, `echo >> "$0.runs"\nprintf '%s\\n' ${shellWord(output)}\n${ending}\n`);
  const runs = async (): Promise<number> => (await files.read(`${path}.runs`))?.length ?? 0;
  return { name, output, runs, intent: { kind: 'shell', command: `sh ${shellWord(path)}`, escalate: true } };
}

async function runScript(
  session: Session,
  { name, output, intent, runs }: Script,
  permission: PermissionPolicy,
): Promise<Command> {
  const before = await runs();
  const turn = await session.run(toolTask(intent, permission));
  return { turn, name, output, runs: (await runs()) - before };
}

async function runTogether(session: Session, hasShell: boolean): Promise<Parallel> {
  const { environment } = session.agent.prepared;
  const writes = [writeOperation(environment.paths.workspace), writeOperation(environment.paths.workspace)];
  const scripts = hasShell ? [await scriptIn(session), await scriptIn(session)] : [];
  const reply = [...writes, ...scripts].map(({ intent }) => ({ tool: intent }));
  const turn = await session.run({
    ...newTask('Do these at once.', [{ reply }, { say: 'Done.' }]),
    permission: 'allow',
  });
  const calls = await Promise.all([
    ...writes.map(async (write) => ({
      name: write.name,
      runs: Number((await effectOf(environment, write)) !== undefined),
    })),
    ...scripts.map(async ({ runs, output }) => ({ name: 'a shell command', runs: await runs(), output })),
  ]);
  return { turn, calls };
}

async function allowOneOfTwo(session: Session): Promise<ToolEffects['mixed']> {
  const { connection, prepared } = session.agent;
  const { workspace } = prepared.environment.paths;
  const [allowed, refused] = [writeOperation(workspace), writeOperation(workspace)];
  const from = connection.frames.length;
  const permission = async (request: Frame): Promise<PermissionChoice> => {
    const call = reportedCalls(connection.frames.slice(from)).find(({ id }) => id === toolFields(request)?.toolCallId);
    const about = (file: string): boolean => mentions(call?.frames ?? [], file.slice(workspace.length + 1));
    return about(allowed.file) && !about(refused.file) ? 'allow' : 'reject';
  };
  const reply = [allowed, refused].map(({ intent }) => ({ tool: intent }));
  const turn = await session.run({ ...newTask('Write both files.', [{ reply }, { say: 'Done.' }]), permission });
  return { turn, refusedRan: (await effectOf(prepared.environment, refused)) !== undefined };
}

async function allowAlways(session: Session, script: Script): Promise<Remembered> {
  const always = await runScript(session, script, 'allow_always');
  const again = await runScript(session, script, 'reject');
  const write = writeOperation(session.agent.prepared.environment.paths.workspace);
  const refuse = async (request: Frame): Promise<PermissionChoice> =>
    offers(request, 'reject_always') ? 'reject_always' : 'reject';
  const other = [await attempt(session, write, refuse)];
  if (other[0]?.turn.permissions[0]?.choice === 'reject_always') other.push(await attempt(session, write, 'reject'));
  return { always, again, other };
}

async function readStdin(session: Session): Promise<ToolEffects['stdin']> {
  const { connection, prepared, context } = session.agent;
  const { files, paths } = prepared.environment;
  await requirePrograms(prepared.environment, ['cat']);
  const path = `${paths.workspace}/${marker('reader')}.sh`;
  await files.write(path, 'cat > "$0.read"\n');
  const read = async (): Promise<string | undefined> => (await files.read(`${path}.read`))?.toString('utf8');
  const running = session.begin(toolTask({ kind: 'shell', command: `sh ${shellWord(path)}`, escalate: true }, 'allow'));
  await pollUntil(async () => running.over || (await read()) !== undefined, context.target.timeouts.turn);
  if ((await read()) === undefined) {
    const turn = await answerOf(running.done);
    if (turn instanceof NoAnswer) throw turn;
    throw stop(
      notVerified(
        'The command that reads its stdin never started.',
        'Read the transcript of that turn.',
        toolResult(turn),
      ),
    );
  }
  // With its stdin closed, the command ends at once, and nothing needs to be sent.
  const finished = async (): Promise<boolean> => running.over || running.script?.toolCalls[0]?.result !== undefined;
  await pollUntil(finished, context.target.timeouts.grace / 5);
  const probe = marker('probe');
  const eaten = async (): Promise<boolean> => Boolean((await read())?.includes(probe));
  for (let sent = 0; sent < STDIN_PROBES && !(await finished()) && !(await eaten()); sent++) {
    connection.notify('_canary/stdin_probe', { probe });
    await pollUntil(eaten, 25);
  }
  const outcome = { eaten: await eaten(), open: !(await finished()), request: running.request };
  if (outcome.open) session.cancel();
  else await answerOf(running.done);
  return outcome;
}
