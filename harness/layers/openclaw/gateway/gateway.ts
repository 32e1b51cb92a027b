import type { ScriptedModel } from '../../../config/model-script.ts';
import type { Entry } from '../../../evidence/transcript.ts';
import type { Verdict } from '../../../evidence/verdict.ts';

/** The names under which the canary's parts appear in a gateway's config. */
export const NAMES = { provider: 'canary', mcpServer: 'send-file', secondAgent: 'oai' };

/** A gateway that is ready, wherever it runs. */
export interface Gateway {
  /** On this machine's loopback. */
  url: string;
  /** Undefined with no auth. */
  token: string | undefined;
  /** What to try when the token is refused. */
  tokenAdvice: string;
  /** Its answer to the readiness probe. */
  ready: Entry;
  /** Undefined in live mode, and for an attached gateway that is not pointed at it. */
  model: ScriptedModel | undefined;
  /** The port of this machine at which it looks for the `send_file` server, if it does. */
  mcpPort: number | undefined;
  /** Whether it has the agent `NAMES.secondAgent`. */
  hasSecondAgent: boolean;
  /** The failure, once the gateway has exited. */
  death(): Promise<Verdict | undefined>;
}
