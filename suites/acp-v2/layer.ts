import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';

export const acpV2 = defineLayer({
  id: 'acp-v2',
  title: 'ACP v2 lifecycle',
  file: fileURLToPath(new URL('acp-v2.test.ts', import.meta.url)),
  speaks: ['acp', 'acp-v2'],
  overlapsTargets: true,
  wantedBy: ({ speaks }) => speaks?.includes('acp-v2') ?? false,
  grounds,
  checks: {
    'v2.negotiated': 'Offered protocol version 2, the agent picks it, and offers sessions.',
    'v2.session-new': '`session/new` gives a session id in time.',
    'v2.turn-states': 'Work is reported as `running`, and ends with `idle`, at best with a stop reason.',
    'v2.reply': "The model's reply reaches the client as message text, before the idle state.",
    'v2.prompt-echoed': "A prompt's response gives the id under which the user's message is echoed.",
    'v2.prompt-accepted': "A prompt is answered while the model's reply is still open.",
    'v2.second-turn': 'A second turn completes, and remembers the first.',
    'v2.failure-visible': 'When the provider answers 400, the work ends with the stop reason `error`.',
    'v2.tool-works': 'A file write that nothing refuses takes effect, and is reported as a tool call.',
    'v2.permission-reject': 'A file write that the client refuses does not happen, and the work ends.',
    'v2.cancel': 'A cancel soon drops the model request, and ends the work as `cancelled`.',
    'v2.cancel-next-turn': 'The turn after a cancelled one gets its own, whole reply.',
    'v2.close': '`session/close` succeeds, and drops the model request of running work.',
    'v2.resume': 'A new process resumes the session, and reports its state before it answers.',
    'v2.replay': 'Asked for a replay, a resume sends the messages in order, then one `replay_complete`, then answers.',
    'v2.no-replay': 'A resume that asks for no replay sends no earlier message.',
    'v2.resume-continues': 'A turn in the resumed session remembers the turns from before the restart.',
    'v2.list': '`session/list` lists the session.',
    'v2.schema': "Each message fits the version 2 schema's definition for its method.",
  },
});

export const { defineScenario, defineTopic, step, stop, blockedBy } = acpV2;
