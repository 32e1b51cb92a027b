import { at, show, stringAt } from '../../../base/json.ts';
import type { ScriptedTurn } from '../../../config/model-script.ts';
import type { Entry, Transcript } from '../../../evidence/transcript.ts';
import type { Finding } from '../../../evidence/verdict.ts';
import { type Artifact, type Part, type Task, type TaskFrame, taskFrame } from '../a2a.ts';
import { type ChatEvent, isEnding, textOf } from '../protocol.ts';
import type { RecordingProxy, Tapped } from '../recording-proxy.ts';

export interface Emitted {
  frame: TaskFrame;
  entry: Entry;
}

export interface ReceivedFile {
  name: string | undefined;
  bytes: Buffer;
  artifact: Artifact;
  entry: Entry;
}

export type GatewayEnding = ChatEvent & { text: string; entry: Entry };

/** One task: what the caller received, what passed to and from the gateway, and what the model saw. */
export class TaskRun {
  readonly task: Task;
  /** Is in the task's text, and nowhere else. */
  readonly trigger: string;
  /** Undefined in live mode. */
  readonly turn: ScriptedTurn | undefined;
  readonly assigned: Entry;
  readonly frames: Emitted[] = [];
  /** Frames that a caller could not use, and other breaches of `handle`'s contract. */
  readonly breaches: Finding[] = [];
  readonly ended: Promise<void>;
  readonly #proxy: RecordingProxy;
  readonly #transcript: Transcript;
  #end = (): void => {};

  constructor(
    task: Task,
    trigger: string,
    turn: ScriptedTurn | undefined,
    proxy: RecordingProxy,
    transcript: Transcript,
  ) {
    this.task = task;
    this.trigger = trigger;
    this.turn = turn;
    this.#proxy = proxy;
    this.#transcript = transcript;
    this.assigned = transcript.add('to backend', JSON.stringify(task));
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
  }

  receive(emitted: unknown): void {
    const entry = this.#transcript.add('from backend', JSON.stringify(emitted) ?? 'undefined');
    const { data: frame, error } = taskFrame.safeParse(emitted);
    if (frame?.taskId === this.task.taskId) {
      this.frames.push({ frame, entry });
      if (this.endings.length > 0) this.#end();
      return;
    }
    const [issue] = error?.issues ?? [];
    const what = issue ? `${issue.path.join('.')} does not fit (${issue.message})` : "taskId is not its task's";
    this.breaches.push({ text: `In a ${show(at(emitted, 'type'))} frame, ${what}.`, proof: [entry] });
  }

  get endings(): Emitted[] {
    return this.frames.filter(({ frame }) => frame.type === 'task.complete' || frame.type === 'task.fail');
  }

  /** The first ending's: `completed`, `canceled` or `failed`. */
  get state(): string | undefined {
    const frame = this.endings[0]?.frame;
    return frame?.type === 'task.fail' ? 'failed' : stringAt(frame, 'status', 'state');
  }

  /** Completes "The task ...". */
  get outcome(): string {
    const frame = this.endings[0]?.frame;
    if (frame?.type === 'task.fail') return `failed with ${frame.error.code}: ${show(frame.error.message)}`;
    return frame ? `ended as ${this.state}` : 'did not end';
  }

  /** The ending, or else the task itself. */
  get proof(): Entry {
    return this.endings[0]?.entry ?? this.assigned;
  }

  /** Those before the ending. A caller has stopped listening after it. */
  get artifacts(): { artifact: Artifact; entry: Entry }[] {
    const last = this.endings[0]?.entry.line ?? Infinity;
    return this.frames.flatMap(({ frame, entry }) =>
      frame.type === 'task.artifact' && entry.line < last ? [{ artifact: frame.artifact, entry }] : [],
    );
  }

  /** The artifacts' text. A backend may send it in pieces. */
  get streamedText(): string {
    return textIn(this.artifacts.flatMap(({ artifact }) => artifact.parts));
  }

  /** The artifacts' text, and the ending's. */
  get text(): string {
    const frame = this.endings[0]?.frame;
    return `${this.streamedText}\n${textIn((frame?.type === 'task.complete' && frame.status.message?.parts) || [])}`.trim();
  }

  /** What the caller was told besides these texts. A backend may repeat them in the ending. */
  textBesides(...texts: string[]): string {
    return texts.reduce((rest, text) => rest.replaceAll(text, ''), this.text).trim();
  }

  get files(): ReceivedFile[] {
    return this.artifacts.flatMap(({ artifact, entry }) =>
      artifact.parts.flatMap((part) =>
        part.kind === 'file'
          ? [{ name: part.file.name, bytes: Buffer.from(part.file.bytes ?? '', 'base64'), artifact, entry }]
          : [],
      ),
    );
  }

  get data(): unknown[] {
    return this.artifacts.flatMap(({ artifact }) =>
      artifact.parts.flatMap((part) => (part.kind === 'data' ? [part.data] : [])),
    );
  }

  /** The backend's `chat.send` for this task. */
  get sent(): Tapped | undefined {
    return this.#proxy.frames.find(
      ({ method, frame }) => method === 'chat.send' && stringAt(frame, 'params', 'message')?.includes(this.trigger),
    );
  }

  /** The gateway's answer to it. */
  get answer(): Tapped | undefined {
    const { sent } = this;
    const later = sent ? this.#proxy.frames.slice(this.#proxy.frames.indexOf(sent) + 1) : [];
    return later.find(({ frame }) => at(frame, 'type') === 'res' && at(frame, 'id') === at(sent?.frame, 'id'));
  }

  /** The gateway's terminal events for the run. */
  get gatewayEndings(): GatewayEnding[] {
    return this.#proxy
      .chatEventsOf(stringAt(this.answer?.frame, 'payload', 'runId'))
      .filter(isEnding)
      .map((event) => ({ ...event, text: textOf(event.message) }));
  }

  get gatewayEnding(): GatewayEnding | undefined {
    return this.gatewayEndings[0];
  }

  /** What users wrote, as the model's first request for this task has it, from the task's own message on. */
  get prompt(): string {
    const messages = this.turn?.requests[0]?.messages ?? [];
    const own = messages.slice(messages.findIndex(({ text }) => text.includes(this.trigger)));
    return own.map(({ text }) => text).join('\n');
  }
}

function textIn(parts: Part[]): string {
  return parts.map((part) => (part.kind === 'text' ? part.text : '')).join('');
}
