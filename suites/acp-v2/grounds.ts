import type { Ground } from '../../index.ts';
import { practice, v2Must, v2Should } from '../sources.ts';

export const grounds = {
  'v2.negotiated': v2Must('Initialization, Version Negotiation', 'It binds an agent that supports version 2.'),
  'v2.session-new': v2Must('Session Setup, Creating a Session', 'The time limit is a setting of the canary.'),
  'v2.turn-states': v2Must('Schema, StateUpdate', 'The stop reason is a SHOULD.'),
  'v2.reply': practice('The user gets no answer, or gets it after the client has shown the work as done.'),
  'v2.prompt-echoed': v2Must('Schema, PromptResponse'),
  'v2.prompt-accepted': v2Must('Prompt Lifecycle, Prompt Accepted'),
  'v2.second-turn': practice('The user cannot build on what they said before.'),
  'v2.failure-visible': practice(
    'Work that failed looks finished to the user. ACP v2 has the stop reason `error` for this.',
  ),
  'v2.tool-works': v2Should(
    'Tool Calls, Reporting',
    'That covers the report. Without the write, the agent cannot do its work.',
  ),
  'v2.permission-reject': v2Must('Schema, RequestPermissionOutcome'),
  'v2.cancel': v2Must('Prompt Lifecycle, Cancellation', 'Stopping the model request soon is a SHOULD.'),
  'v2.cancel-next-turn': practice("After one cancel, the user gets no answer, or the cancelled turn's."),
  'v2.close': v2Must('Session Setup, Closing Active Sessions'),
  'v2.resume': v2Must('Session Setup, Resuming Sessions, and Schema, StateUpdate'),
  'v2.replay': v2Must('Session Setup, Resuming Sessions, and Schema, ReplayComplete'),
  'v2.no-replay': v2Must('Session Setup, Resuming Sessions'),
  'v2.resume-continues': practice('The user sees a restored conversation that the model knows nothing of.'),
  'v2.list': v2Must('Session List, Listing Sessions'),
  'v2.schema': v2Must('Initialization, Protocol version', "It binds an agent to the agreed version's specification."),
} satisfies Record<string, Ground>;
