// What a backend is given and what it emits: A2A tasks, framed as vicoop-bridge frames them.
import * as z from 'zod';

export const OPENAI_COMPAT = 'https://github.com/planetarium/oai2a2a/extensions/openai-compat/v1';

const file = z.looseObject({
  name: z.string().optional(),
  mimeType: z.string().optional(),
  /** Base64. */
  bytes: z.string().optional(),
  uri: z.string().optional(),
});
const part = z.discriminatedUnion('kind', [
  z.looseObject({ kind: z.literal('text'), text: z.string() }),
  z.looseObject({ kind: z.literal('file'), file }),
  z.looseObject({ kind: z.literal('data'), data: z.record(z.string(), z.unknown()) }),
]);
const parts = z.array(part);
const status = z.looseObject({ state: z.string(), message: z.looseObject({ parts }).optional() });
const artifact = z.looseObject({ artifactId: z.string(), name: z.string().optional(), parts });
const taskId = z.string();

export const taskFrame = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('task.status'), taskId, status }),
  z.looseObject({ type: z.literal('task.artifact'), taskId, artifact }),
  z.looseObject({ type: z.literal('task.complete'), taskId, status }),
  z.looseObject({
    type: z.literal('task.fail'),
    taskId,
    error: z.looseObject({ code: z.string(), message: z.string() }),
  }),
]);

export type Part = z.output<typeof part>;
export type Artifact = z.output<typeof artifact>;
export type TaskFrame = z.output<typeof taskFrame>;

export interface Task {
  type: 'task.assign';
  taskId: string;
  contextId: string;
  message: {
    role: 'user';
    messageId: string;
    parts: Part[];
    metadata?: Record<string, unknown>;
    extensions?: string[];
  };
}

/** Turns A2A tasks into gateway calls. A task ends with one `task.complete` or one `task.fail`. */
export interface Backend {
  handle(task: Task, emit: (frame: TaskFrame) => void, signal: AbortSignal): Promise<void>;
  close?(): Promise<void> | void;
}

export interface FileRules {
  /** A relative path starts at the first. */
  allowedRoots: string[];
  maxBytes?: number;
}

export interface BackendOptions {
  url: string;
  token?: string | undefined;
  taskTimeoutMs?: number;
  handshakeTimeoutMs?: number;
  /** Turns on `[bridge-attach: path]`. */
  attachOutputs?: FileRules;
  /** Serves the `send_file` tool at `http://127.0.0.1:<port>/mcp`. */
  sendFileMcp?: FileRules & { port: number };
  /** The agent for openai-compat tasks. The default is `main`. */
  openaiCompatAgent?: string;
}

/** What a backend module exports, as its default or as `createOpenclawBackend`. */
export type BackendFactory = (options: BackendOptions) => Backend | Promise<Backend>;
