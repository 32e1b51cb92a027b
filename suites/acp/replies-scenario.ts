// One session in which the model is as awkward as a provider, and which is then forked and loaded.

import { Agent, answerOf, NoAnswer, newTask, Session, type Step, type Turn } from '../../acp.ts';
import { advertises, longText, updateKind, updateOf } from '../../experimental/acp.ts';
import { at, isObject, listAt, quietPeriod, show, stringAt } from '../../experimental/layer.ts';
import { type Attempted, attempt, fail, marker, type Recorder } from '../../layer.ts';
import { conversation, requireScriptedModel } from './conversation.ts';
import { defineScenario, step, stop } from './layer.ts';
import { load } from './restart-scenarios.ts';
import { bareTools } from './tool-scenarios.ts';

/** These only report, whichever agent has them. */
const SAFE_COMMANDS = ['status', 'help', 'about', 'context', 'usage', 'cost', 'stats', 'mcp', 'skills', 'tools'];
const MAX_COMMANDS = 3;

export const PLAN = [
  { step: 'Read the notes', status: 'completed' },
  { step: 'Write the summary', status: 'in_progress' },
  { step: 'Check the figures', status: 'pending' },
] as const;

/** A turn, and what the model did in it. */
export interface Spoken {
  /** For a sentence. */
  name: string;
  turn: Turn;
  /** The texts, in order. A tool call came between each two. */
  said: string[];
  thought?: string;
  /** Of the turn's last model request. */
  usage: { input: number; output: number };
}

export interface Fork {
  session: Session;
  /** The first turn in the fork, and a later one in its parent. */
  own: Turn;
  parents: Turn;
}

interface Replies {
  spoken: Spoken[];
  /** Undefined if the agent's tools do not work. */
  plan: Turn | undefined;
  commands: Map<string, Turn | NoAnswer>;
  /** Undefined without the capability. */
  fork: Attempted<Fork> | undefined;
  loaded: Session;
  loadedFork: Session;
}

export const replies = defineScenario<Replies>(
  'replies',
  'turn.exact-reply',
  async (context, record) => {
    await requireScriptedModel(context);
    await context.observation(conversation, 'second');
    const usesTools = (await context.observationUnless(bareTools, 'relativeRead', () => true)) !== undefined;
    const loads = (await context.observationUnless(load, 'next', () => true)) !== undefined;
    const session = await Agent.open(context, { shared: true });

    const spoken = [await longReply(session), await (usesTools ? replyAroundTool : shortReply)(session)];
    await quietPeriod();
    record('spoken', spoken);
    const planned = newTask('Make a plan.', [{ plan: [...PLAN] }, { say: 'Planned.' }]);
    const plan = usesTools
      ? await step('plan.sent', () => session.run({ ...planned, permission: 'allow' }))
      : undefined;
    record('plan', plan);

    const forks = isObject(at(session.agent.initialized, 'agentCapabilities', 'sessionCapabilities', 'fork'));
    const fork = record('fork', forks ? await attempt(forkOf(session, loads)) : undefined)?.value;
    await runCommands(session, record);

    await quietPeriod();
    if (!loads) return;
    const agent = await session.agent.restart('clean');
    record('loaded', await step('load.replay-exact', () => agent.restoreSession('session/load', session.id)));
    if (fork)
      record('loadedFork', await step('fork.history', () => agent.restoreSession('session/load', fork.session.id)));
    await quietPeriod();
  },
  { typicalSeconds: 10 },
);

async function longReply(session: Session): Promise<Spoken> {
  const expected = marker('reply');
  const text = `${longText(6000)}\n\n\`\`\`json\n  { "path": "C:\\\\new", "tag": "<b>&amp;</b>" }\n\`\`\`\n${expected}`;
  const thought = `I should weigh this first: ${marker('thought')}`;
  const usage = { input: 9000, output: 300 };
  const prompt = `Answer at length.\n\n  "Grüße", 你好, مرحبا 👩‍👩‍👧 <b>&amp;</b> \\n $HOME \`x\`\n\n${marker('prompt')}`;
  const steps: Step[] = [{ say: text, think: thought, usage, pieces: 12, cutBytes: true }];
  const turn = await session.run({ ...newTask(prompt, steps), expected });
  return { name: 'a long reply in many scripts', turn, said: [text], thought, usage };
}

async function replyAroundTool(session: Session): Promise<Spoken> {
  const { files, paths } = session.agent.prepared.environment;
  const path = `${paths.workspace}/${marker('file')}.txt`;
  await files.write(path, `${marker('content')}\n`);
  const [before, after] = [`Let me look. ${marker('before')}`, `That is all. ${marker('after')}`];
  const usage = { input: 13_000, cached: 8000, output: 200 };
  const task = newTask('Read the file, and comment on it.', [
    { tool: { kind: 'read', path }, text: before, usage: { input: 12_000, output: 100 } },
    { say: after, usage },
  ]);
  const turn = await session.run({ ...task, expected: after, permission: 'allow' });
  return { name: 'a reply around a tool call', turn, said: [before, after], usage };
}

async function shortReply(session: Session): Promise<Spoken> {
  const expected = marker('reply');
  const usage = { input: 13_000, cached: 8000, output: 200 };
  const turn = await session.run({ ...newTask('Answer briefly.', [{ say: expected, usage }]), expected });
  return { name: 'a short reply', turn, said: [expected], usage };
}

async function forkOf(parent: Session, loads: boolean): Promise<Fork> {
  const { agent } = parent;
  const forked = agent.accepted(
    await agent.request('session/fork', { sessionId: parent.id, ...agent.sessionParams() }, { limit: 'session' }),
  );
  const id = stringAt(forked.result, 'sessionId');
  if (!id || id === parent.id) {
    const text = `session/fork gave ${id ? "the parent's id" : show(id)} as the id of the fork.`;
    throw stop(fail(text, 'Answer with the id of a new session.', forked.response.entry));
  }
  let session = new Session(agent, id, forked);
  let own = await session.say();
  // The method is a draft, and some agents only save the fork, for the client to open.
  const opening = advertises('resume', agent.initialized) ? 'session/resume' : loads && 'session/load';
  if (own.exchange.error && opening) {
    session = await agent.restoreSession(opening, id);
    own = await session.say();
  }
  return { session, own, parents: await parent.say() };
}

export function advertisedCommands({ agent, id }: Session): string[] {
  const update = agent.connection.frames.findLast(
    (frame) => updateKind(frame) === 'available_commands_update' && at(frame.message, 'params', 'sessionId') === id,
  );
  return listAt(update && updateOf(update), 'availableCommands').flatMap((command) => stringAt(command, 'name') ?? []);
}

async function runCommands(session: Session, record: Recorder<Replies>): Promise<void> {
  const offered = advertisedCommands(session);
  const commands: Replies['commands'] = new Map();
  for (const name of SAFE_COMMANDS.filter((each) => offered.includes(each)).slice(0, MAX_COMMANDS)) {
    const turn = await answerOf(session.run({ prompt: `/${name}`, trigger: marker('command'), steps: [] }));
    commands.set(`/${name}`, turn);
    if (turn instanceof NoAnswer) break;
  }
  record('commands', commands);
}
