import type { Entry } from '../evidence/transcript.ts';

export type ModelApi = 'responses' | 'chat' | 'messages' | 'gemini';

/** What a check wants done. The dialect turns it into a call to a tool that the request really offered. */
export type ToolIntent =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; content: string }
  /** `escalate` asks to leave the agent's sandbox, where its shell tool can. */
  | { kind: 'shell'; command: string; escalate?: boolean };

export type Step =
  /** Streams this text in several pieces and ends the turn. */
  | { say: string }
  /**
   * Calls a tool, after saying `text` if given. The next step answers the request that carries the result.
   * `via` picks the call in the dialect's place, for a tool that the check brought itself.
   */
  | { tool: ToolIntent; text?: string; via?(request: ModelRequest): ToolCall | undefined }
  /** Calls the tool of this name, with or without the agent's prefix. Otherwise it is like `tool`. */
  | { call: { name: string; input?: ToolCall['input'] }; text?: string }
  /** Streams `hold` (nothing if it is empty), then a number every 500 ms. `release` ends it with the text `rest`. */
  | { hold: string; rest?: string }
  /** Answers this HTTP status, in the provider's own error shape, for every retry too. */
  | { fail: number; message?: string }
  /** Streams this text, then cuts the connection before the finish marker, for every retry too. */
  | { breakAfter: string };

export interface OfferedTool {
  name: string;
  description: string;
  /** The JSON Schema of its arguments. A tool without one takes raw text. */
  schema?: Record<string, unknown>;
  /** The group in which the Responses API offered it. */
  namespace?: string;
}

/** `input` is an object of arguments, or raw text for a tool that has no schema. */
export interface ToolCall {
  name: string;
  input: Record<string, unknown> | string;
}

/** An image, a sound or a file that travels inside a request. */
export interface Attachment {
  mimeType: string;
  /** Base64. */
  data: string;
}

export interface ModelMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  text: string;
  /** Left out when there are none. */
  attachments?: Attachment[];
  /** On a tool result: the call that it answers. Either field is empty when the request leaves it out. */
  call?: { id: string; name: string };
}

/** One request, in the same form for every API. */
export interface ModelRequest {
  api: ModelApi;
  model: string;
  stream: boolean;
  headers: Record<string, string>;
  body: Record<string, unknown>;
  tools: OfferedTool[];
  /** The conversation, oldest first. System prompts have the role `system`, and tool results the role `tool`. */
  messages: ModelMessage[];
  /** The JSON Schema that the reply must fit, when the request asks for structured output. */
  outputSchema?: Record<string, unknown>;
}

/** A request that is not the turn itself: a title, a routing question, a review. It uses up no scripted step. */
export interface SideCall {
  name: string;
  matches(request: ModelRequest): boolean;
  /** The reply's text. A side call that approves actions in the client's place answers as `approve` says. */
  answer(request: ModelRequest, approve: boolean): string;
  /** It decides whether an action may run. */
  reviews?: boolean;
}

/** How one agent talks to its model. Whatever is left out is worked out from the request. */
export interface Dialect {
  sideCalls?: SideCall[];
  /** Undefined leaves the choice to the generic mapping, which goes by tool names and schemas. */
  toolCall?(intent: ToolIntent, request: ModelRequest): ToolCall | undefined;
}

/** What happened to one scripted turn. */
export interface ScriptedTurn {
  /** The turn's own requests, retries included and side calls left out. */
  readonly requests: readonly ModelRequest[];
  /** The tool calls that were sent, in order, each with the result that came back, once it has. */
  readonly toolCalls: readonly { call: ToolCall; result?: string }[];
  /** How many side calls reviewed one of this turn's actions. */
  readonly reviews: number;
  /** Set when the script could not be followed: no offered tool fits a step, or the request cap was met. */
  readonly problem: { kind: 'no-tool' | 'request-cap'; message: string; advice?: string } | undefined;
  /** The transcript's entry for the model's latest reply in this turn, to cite as evidence. */
  readonly lastReply?: Entry | undefined;
  /** Resolves when a `hold` step has sent its text and is waiting. */
  readonly held: Promise<void>;
  /** Resolves when the agent closes a held reply. */
  readonly dropped: Promise<void>;
  /** Finishes the held reply, if it is still open. The turn holds no reply after this. */
  release(): void;
}

export interface ScriptedModel {
  readonly port: number;
  /** Every model request, side calls included. */
  readonly requests: readonly ModelRequest[];
  /**
   * Scripts the turn whose prompt contains `trigger`. When a conversation holds several triggers, the turn scripted
   * last wins. Once the steps are used up, the model says "Done.". Reviews approve unless `approve` is false.
   * `toolless` says that the turn's own requests may offer no tools, which otherwise marks a side call.
   */
  script(trigger: string, steps: readonly Step[], options?: { approve?: boolean; toolless?: boolean }): ScriptedTurn;
  close(): Promise<void>;
}

export interface ScriptedModelOptions {
  dialect?: Dialect;
  /** Gets one short line for each request and each reply, for the transcript. */
  log?(line: string): Entry | undefined;
  /** Gets the whole body of each request for a reply, as JSON. */
  logBody?(body: string): void;
  /** The default is a free one. */
  port?: number;
}
