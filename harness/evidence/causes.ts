// The bugs that more than one layer can see. A key that only one layer uses is beside its checks.
import { show } from '../base/json.ts';
import type { CauseKey } from './verdict.ts';

/** Those with no summary are best told by the finding itself. */
export const CAUSES: Record<
  | 'noStart'
  | 'noSession'
  | 'noTurn'
  | 'loadUnanswered'
  | 'cancelUnanswered'
  | 'cancelMisreported'
  | 'requestOutlivesCancel'
  | 'commandOutlivesCancel'
  | 'refusalIgnored'
  | 'refusalChangesFiles'
  | 'actsBeforeAnswer'
  | 'modeRefused'
  | 'sandboxCannotStart',
  CauseKey & { key: string }
> = {
  noStart: { key: 'agent.no-start', side: 'agent', explainedBy: ['image.agent-binary'] },
  noSession: { key: 'agent.no-session', side: 'agent' },
  noTurn: { key: 'agent.no-turn', side: 'agent' },
  loadUnanswered: { key: 'load.unanswered', side: 'agent' },
  cancelUnanswered: {
    key: 'cancel.unanswered',
    side: 'agent',
    summary: 'A cancel does not end the turn: the prompt gets no response.',
    advice: 'Abort the model request and any tool, then answer the prompt.',
  },
  cancelMisreported: {
    key: 'cancel.misreported',
    side: 'agent',
    advice: 'Catch the abort, and answer the prompt with the stop reason cancelled.',
  },
  requestOutlivesCancel: {
    key: 'cancel.request-stays-open',
    side: 'agent',
    summary: 'A cancel leaves the model request open.',
    advice: 'Abort the model request when the turn is cancelled.',
  },
  commandOutlivesCancel: {
    key: 'cancel.command-keeps-running',
    side: 'agent',
    summary: 'A cancel leaves the shell command running.',
    advice: 'End the process group of a running command when its turn is cancelled.',
  },
  refusalIgnored: {
    key: 'permission.refusal-ignored',
    side: 'agent',
    summary: 'An operation that was refused permission happens all the same.',
    advice: 'Go ahead only when an allow option has come back.',
  },
  refusalChangesFiles: {
    key: 'permission.refusal-changes-files',
    side: 'agent',
    advice: 'Touch no file for an operation that is refused.',
  },
  actsBeforeAnswer: {
    key: 'permission.acts-before-answer',
    side: 'agent',
    summary: 'An operation happens before its permission request is answered.',
  },
  modeRefused: { key: 'mode.refused', side: 'agent', advice: 'Accept the mode, or stop advertising it.' },
  sandboxCannotStart: {
    key: 'sandbox.cannot-start',
    side: 'runtime',
    summary: "The agent's sandbox cannot start on this runtime, so the tools that need it fail.",
  },
};

/** For a check that cannot tell a refusal that is ignored from one that comes too late. */
export const REFUSED_YET_DONE: CauseKey = { ...CAUSES.refusalIgnored, explainedBy: [CAUSES.actsBeforeAnswer.key] };

/** The keys of what keeps an agent from every turn. */
export const FATAL_CAUSES: string[] = [CAUSES.noStart.key, CAUSES.noSession.key, CAUSES.noTurn.key];

/** For a check that only sees that a plain message got no reply. */
export const NO_REPLY: CauseKey = { explainedBy: FATAL_CAUSES };

/** Each mode has rules of its own, so each is a bug of its own. */
export function modeNotEnforced(mode: string | undefined): CauseKey {
  return {
    key: `mode.not-enforced:${mode ?? ''}`,
    side: 'agent',
    summary: `${mode === undefined ? 'The agent' : `The mode ${show(mode)}`} lets operations through that it should block or ask about.`,
  };
}
