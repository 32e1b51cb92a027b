import type { Entry } from '../evidence/transcript.ts';

export type ModelApi = 'responses' | 'chat' | 'messages' | 'gemini';

/** What a check wants done. The dialect turns it into a call to a tool that the request really offered. */
export type ToolIntent =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; content: string }
  /** `escalate` asks to leave the agent's sandbox, where its shell tool can. */
  | { kind: 'shell'; command: string; escalate?: boolean };

export interface PlanEntry {
  step: string;
  status: 'pending' | 'in_progress' | 'completed';
}

export interface NamedCall {
  /** A string is the tool's name, with or without the agent's prefix. */
  name: string | RegExp;
  /** By default, each required argument gets a value that fits the tool's schema. */
  input?: ToolCall['input'] | ((tool: OfferedTool) => ToolCall['input']);
}

/** One tool call. */
export type CallPart =
  /** `via` picks the call in the dialect's place, for a tool that the check brought itself. */
  | { tool: ToolIntent; via?(request: ModelRequest): ToolCall | undefined }
  /** A tool that is not on offer is sought with the agent's tool search, or called from its code tool. */
  | { call: NamedCall }
  /** Calls the agent's tool for plans or to-do lists. */
  | { plan: PlanEntry[] }
  /** Starts a subagent and waits for it. These steps answer the subagent's own requests. */
  | { subagent: Step[] };

export type ReplyPart = { think: string } | { say: string } | CallPart;

/** `input` includes `cached`, and `output` includes `reasoning`. Each API reports them in its own way. */
export interface TokenUsage {
  input: number;
  output: number;
  cached: number;
  reasoning: number;
}

export interface ReplyOptions {
  /** Reasoning, which comes before all else. */
  think?: string;
  /** The reply is cut short by the token limit, or by a content filter. */
  finish?: 'length' | 'filter';
  usage?: Partial<TokenUsage>;
  /** The number of events that carry each text and each call's arguments. The default is 3. */
  pieces?: number;
  /** Sends the reply in separate writes that end inside characters and inside events. */
  cutBytes?: boolean;
}

/** A complete reply. If it calls tools, the next step answers the request that carries their results. */
export type ReplyStep = ({ say: string } | (CallPart & { text?: string }) | { reply: ReplyPart[] }) & ReplyOptions;

/** Every retry fails in the same way, unless `times` limits the failures. The next step then follows. */
export type FailureStep =
  /** Answers this HTTP status, or "context too long", in the provider's own error shape. */
  (
    | { fail: number | 'context-length'; message?: string }
    /** Streams this text, then cuts the connection before the finish marker. */
    | { breakAfter: string }
    /** Streams this text, then ends the body properly, but with no finish marker. */
    | { endAfter: string }
    /** Answers 200, with no bytes. */
    | { empty: true }
  ) & { times?: number };

export type Step =
  | ReplyStep
  /** Streams `hold` (nothing if it is empty), then a number every 500 ms. `release` ends it with the text `rest`. */
  | { hold: string; rest?: string }
  | FailureStep;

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
  /** The tool's group on the Responses API. Needed only if two groups have a tool of this name. */
  namespace?: string;
  /** Sent in place of the JSON of `input`, wherever the API carries arguments as text. It need not be valid. */
  json?: string;
}

/** An image, a sound or a file that travels inside a request. */
export interface Attachment {
  mimeType: string;
  /** Base64. */
  data: string;
  /** A file's name, where the request gives one. */
  name?: string;
}

export interface ModelMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  text: string;
  /** Left out when there are none, as are the other lists. */
  attachments?: Attachment[];
  /** The images, sounds and files that it names by URL or by the provider's file id, without their bytes. */
  links?: string[];
  /** On a reply: the reasoning that the agent sends back with it. */
  reasoning?: string;
  /** On a reply: the tools that it called. */
  calls?: (ToolCall & { id: string })[];
  /** On a tool result: the call that it answers. Either field is empty when the request leaves it out. */
  call?: { id: string; name: string };
  /** On a tool result that is marked as an error. Only Anthropic's and Gemini's APIs have such a mark. */
  isError?: boolean;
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

/** A tool call that the model sent, and what came back, once it has. */
export interface ScriptedCall {
  call: ToolCall;
  result?: string;
  isError?: boolean;
  attachments?: Attachment[];
  /** How many results the latest request with any had for this call. More than one is a doubled result. */
  results: number;
}

/** What happened to one scripted turn. */
export interface ScriptedTurn {
  /** The turn's own requests, retries included and side calls left out. */
  readonly requests: readonly ModelRequest[];
  /** The script's tool calls that were sent, in order. Searching for a tool and waiting for a subagent are left out. */
  readonly toolCalls: readonly ScriptedCall[];
  /** The turn of each `subagent` in the script, whether or not it has started. */
  readonly subagents: readonly ScriptedTurn[];
  /** How many side calls reviewed one of this turn's actions. */
  readonly reviews: number;
  /** Set when the script could not be followed: no offered tool fits a step, or the request cap was met. */
  readonly problem: { kind: 'no-tool' | 'request-cap'; message: string; advice?: string } | undefined;
  /** The transcript's entry for the model's latest reply in this turn, to cite as evidence. */
  readonly lastReply?: Entry | undefined;
  /** Resolves when a `hold` step, its own or a subagent's, has sent its text and is waiting. */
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
