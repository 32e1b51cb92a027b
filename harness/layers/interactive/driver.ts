import type { Task } from '../../acp/task.ts';
import type { ScriptedTurn } from '../../config/model-script.ts';
import type { PreparedEnvironment } from '../../engine/prepare-environment.ts';
import type { Evidence } from '../../evidence/records.ts';
import type { VerdictError } from '../../evidence/verdict.ts';

export type Choice = 'allow' | 'deny';

/** One thing to ask of the agent. Its prompt is one line. */
export interface Request extends Task {
  expected: string;
  /** How to answer a request for permission. Absent when none is expected. */
  answer?: Choice;
  /** Makes it a task to cancel, as soon as this says that it is running. */
  cancelWhen?(script: ScriptedTurn | undefined): Promise<boolean>;
}

/** What came of a request, once its turn is over or cancelled. */
export interface Reply {
  /** Undefined in live mode. */
  script: ScriptedTurn | undefined;
  /** The answers that were given to requests for permission. */
  choices: Choice[];
  cancelled: boolean;
  /** Whether the agent has shown this text to its user. */
  shows(text: string): boolean;
}

/** One way to talk to the agent: over ACP, or in its CLI by a script or a person. Every operation runs on each. */
export interface Driver {
  readonly prepared: PreparedEnvironment;
  /** It is in a mode that is stated to ask before a write. */
  readonly asks: boolean;
  /** Starts the agent if it is not running. Throws a VerdictError when the agent hangs, dies or refuses. */
  send(request: Request): Promise<Reply>;
  /** Why a failure since the last call may be the driver's own doing. */
  takeDoubt?(): VerdictError | undefined;
  /** What the agent last showed, redacted. */
  evidence(): Evidence | undefined;
  /** Ends the agent, so that one operation's trouble is not the next one's. */
  reset(): Promise<void>;
}
