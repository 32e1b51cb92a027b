// Steps that the scenarios on the scripted agent share.
import { newTask } from '../../acp.ts';
import type { AgentPrompt, ChatTurn } from '../../experimental/discord.ts';
import { quietPeriod } from '../../experimental/layer.ts';
import { type EvidenceRef, type Finding, fail, fromFindings, marker, pass, type Verdict } from '../../layer.ts';
import { stop } from './layer.ts';
import type { ScriptedGateway } from './scripted-gateway.ts';

/** What the agent does with a prompt. A turn counts as answered once the thread shows `answer`. */
export type Play = (prompt: AgentPrompt, answer: string) => unknown;

export const plainly: Play = (prompt, answer) => prompt.say(answer).end();

export interface Sending {
  /** Without one, the message is a mention in the channel. */
  thread?: string | undefined;
  /** What the message begins with. */
  text?: string;
}

/** Posts a message whose prompt goes to `play`. It does not wait for the bot. */
export function send(
  gateway: ScriptedGateway,
  play: Play,
  { thread, text = 'Go on.' }: Sending = {},
): Promise<ChatTurn> {
  const task = { ...newTask(text, []), expected: marker('answer') };
  gateway.agent.script(task.trigger, (prompt) => play(prompt, task.expected));
  return gateway.send(task, thread);
}

/** A whole turn. */
export async function ask(gateway: ScriptedGateway, play: Play, sending?: Sending): Promise<ChatTurn> {
  return gateway.finish(await send(gateway, play, sending));
}

export interface OpenTurn {
  turn: ChatTurn;
  prompt: AgentPrompt;
  answer: string;
}

/** Posts a message, and waits until the agent has its prompt. The scenario then plays the agent, step by step. */
export async function open(gateway: ScriptedGateway, sending?: Sending): Promise<OpenTurn> {
  const turn = await send(gateway, () => {}, sending);
  await gateway.finish(turn, () => turn.received.length > 0, { waitsForEnd: false });
  const [prompt] = turn.received;
  if (prompt) return { turn, prompt, answer: turn.task.expected ?? '' };
  const text = `A message never reached the agent. The thread shows ${turn.shown}.`;
  throw stop(fail(text, 'Read the transcript: the first mention was answered.', ...turn.proof));
}

/** Has the agent answer an open turn, and waits until the thread shows that. */
export async function close({ turn, prompt, answer }: OpenTurn): Promise<ChatTurn> {
  plainly(prompt, answer);
  await turn.driver.soon(() => turn.answered);
  return turn.answered ? turn.driver.finish(turn) : turn;
}

/** All that the bot has in the thread, whichever message it answers. */
export function shownIn({ driver, thread }: ChatTurn): string {
  const mine = driver.chat.messages(thread).filter(({ author }) => author.id === driver.chat.botId);
  return mine.map(({ content }) => content).join('\n');
}

/** Has the agent of a finished turn exit, so that the thread's next message needs a new process. */
export async function exitAgent(gateway: ScriptedGateway, { received: [prompt] }: ChatTurn): Promise<void> {
  gateway.provoke("the thread's agent exits");
  prompt?.process.exit(1);
  await gateway.soon(() => !prompt?.process.running);
  // A message that came in the same instant would meet a dead pipe, which is another case.
  await quietPeriod();
}

/** The sentences that are given become findings. */
export function findingsOf(proof: readonly EvidenceRef[], ...texts: (string | false | undefined)[]): Finding[] {
  return texts.flatMap((text) => (text ? [{ text, proof: [...proof] }] : []));
}

/** Fails on any finding, and otherwise passes on the evidence of this turn. */
export function judge(findings: readonly Finding[], advice: string, reason: string, turn: ChatTurn): Verdict {
  return findings.length > 0 ? fromFindings(findings, advice) : pass(reason, ...turn.proof);
}
