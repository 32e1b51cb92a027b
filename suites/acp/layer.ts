import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';

export const acp = defineLayer({
  id: 'acp',
  title: 'ACP protocol smoke',
  typicalSeconds: 60,
  overlapsTargets: true,
  file: fileURLToPath(new URL('acp.test.ts', import.meta.url)),
  grounds,
  checks: {
    'init.responds': 'The agent answers `initialize` over plain pipes, within the start-up limit.',
    'init.version': 'Offered protocol version 1, the agent picks the integer 1.',
    'init.version-fallback': 'Offered a version that it lacks, the agent picks one that it has.',
    'init.agent-info': 'The agent states its name and version.',
    'init.capabilities': 'The agent still advertises each capability that its adapter or the config expects.',
    'init.bare-client': 'A client that offers nothing can open a session and finish a turn.',
    'init.required-first': 'A request that comes before `initialize` is answered, at best with the error -32600.',

    'auth.terminal-gated': 'Terminal logins are offered only to a client that can run them.',
    'auth.required-error': 'Logged out, the agent refuses work with -32000 and offers a way to log in.',
    'auth.authenticate': 'After `authenticate` with an offered method, the agent opens a session.',

    'session.new': '`session/new` gives a session id in time.',
    'session.unique-id': 'No two sessions share an id.',
    'session.cwd': "A relative path means a file in the session's folder, wherever the process started.",
    'session.isolated': 'What one session was told does not reach another.',
    'session.shared-process': 'What works in a new process also works in one that has served other sessions.',
    'session.update-id': 'Each update and each request from the agent carries the id of its own session.',
    'session.concurrent':
      'A session that waits for the model or for permission holds up no other, and a cancel hits only its own.',

    'turn.stop-reason': 'A prompt ends with a defined stop reason, and with `cancelled` only if it was stopped.',
    'turn.reply': "The model's reply reaches the client as message text, and the turn ends with `end_turn`.",
    'turn.reply-before-response': 'No part of the reply comes after the response that ends its turn.',
    'turn.second': 'A second turn completes, and remembers the first.',
    'turn.resource-link': 'A prompt may hold a resource link.',
    'turn.rich-content': 'A prompt may hold each kind of content that the agent advertises.',
    'turn.failure-visible': 'When the provider answers 400, the prompt ends with a JSON-RPC error.',
    'turn.exact-reply': "The message text of a turn is the model's text: once, whole and in order, in any script.",
    'turn.exact-prompt': 'The prompt, and the turn before it, reach the model once and whole.',
    'turn.thoughts': "The model's reasoning reaches the client as thoughts, and never as message text.",
    'turn.message-ids': 'The chunks of a message share a `messageId`, if they have one, and no other message has it.',
    'turn.content-delivered': 'A link, and each advertised kind of content, reaches the model, as bytes or as a path.',
    'turn.stop-mapped': 'A reply that meets the token limit ends with `max_tokens`, and a filtered one with `refusal`.',
    'turn.overlap': 'A prompt in mid-turn is queued, merged or refused with an error, and both prompts are answered.',
    'command.completes': 'An advertised command that only reports, such as `/status`, gets its response.',
    'usage.true': 'The tokens in context that the agent reports fit the figures of the last model request.',
    'plan.sent': 'The steps that the model gives to a plan tool reach the client as a plan.',

    'provider.unauthorized': "A provider's 401 reaches the client as an error that names the cause.",
    'provider.rate-limited': "A provider's 429 reaches the client as an error that names the cause.",
    'provider.server-error': "A provider's 500 reaches the client as an error that names the cause.",
    'provider.broken-stream': 'A reply that breaks off reaches the client as an error that names the cause.',
    'provider.empty-reply': 'An empty or unfinished stream ends in an error, after a bounded number of requests.',
    'provider.context-overflow': 'After "context too long", the agent makes room or says so, and the next turn works.',

    'config.valid': 'Config options have distinct ids, and each has one of its own values as the current one.',
    'config.boolean-gated': 'Boolean options are sent only to a client that accepts them.',
    'config.set': 'Setting an option gives back every option, with the new value in force.',
    'config.invalid-value': 'An unknown option or value is refused with -32602, and nothing changes.',
    'config.expected': 'The options, values and defaults that the config lists are on offer.',
    'config.model-works': 'A turn completes on the selected model.',
    'config.model-selected': 'The selected model is the one that the provider is asked for.',

    'mode.valid': 'The current mode is one of the advertised modes.',
    'mode.set': 'Each advertised mode can be selected.',
    'mode.invalid': 'A mode that is not advertised is refused with -32602.',
    'mode.in-sync': 'The list of modes and the mode option tell the same story.',

    'mcp.stdio-accepted': 'A session can be opened with a stdio MCP server.',
    'mcp.stdio-connected': 'That server is started and asked for its tools, at the latest soon after the first turn.',
    'mcp.tool-works':
      "Over each advertised transport, a server gets its settings and the model's call, and the model its result.",
    'mcp.failure-visible': 'A server that cannot start harms no turn, and the client or the model is told of it.',
    'mcp.session-scoped': 'A session has its own MCP servers and no others, also after a load.',

    'tool.works': 'A write or a command that nothing refuses takes effect, with a bare client and with a full one.',
    'tool.reported': 'The client is told of each tool that ran.',
    'tool.announced-first': 'A tool call is announced before it is updated.',
    'tool.unique-id': 'Within a session, each tool call has its own id.',
    'tool.settled': 'When a turn ends with `end_turn`, each of its tool calls has completed or failed.',
    'tool.true-status': 'A tool call that failed or was refused ends `failed`, and one that worked ends `completed`.',
    'tool.details': "A tool call and its permission request say what was asked, and a command's call holds its output.",
    'tool.exact-content':
      "A written file holds the model's text, and a command runs once and its output reaches the model.",
    'tool.parallel': 'Several calls in one reply each run once, with a result and a permission of their own.',
    'tool.bad-call': 'After a call with broken arguments, and one to no tool, the turn ends and the next one works.',
    'tool.stdin': 'A command cannot read the messages that the client sends to the agent.',

    'permission.options': 'A permission request has options with distinct ids, one of which refuses.',
    'permission.allow': 'An operation that the client allows takes effect, and the turn ends.',
    'permission.reject': 'An operation that the client refuses leaves the workspace as it was, and the turn ends.',
    'permission.unknown-outcome': 'An answer that names no offered option is not taken for consent.',
    'permission.asked':
      'The agent asks before a write in the mode that should ask, and asks a bare client whatever it asks a full one.',
    'permission.always': '"Always" holds for that command and not for a write, and "once" holds once.',
    'subagent.permission': "A subagent's write is asked about or refused, and its turn ends and can be cancelled.",

    'client.methods-gated': "The agent calls the client's file, terminal and elicitation methods only if offered.",
    'client.updates-gated': 'Optional kinds of update are sent only to a client that asked for them.',
    'client.terminal-released': 'The agent releases each terminal that it creates.',
    'client.terminal-command': "A terminal's `command` is a program, and not a line for a shell.",
    'client.files-used': 'An agent that writes through the client also reads through it, and the other way round.',

    'cancel.stop-reason': 'A cancelled turn ends with `cancelled`, whether or not its reply has begun.',
    'cancel.stops-work': 'A cancel soon ends the turn, drops the model request for good and stops a running command.',
    'cancel.no-late-updates': 'A cancelled turn sends no content or tool update after its response.',
    'cancel.pending-permission': 'A turn cancelled while it waits for permission ends `cancelled`, its tool unrun.',
    'cancel.next-turn':
      'The turn after a cancelled one gets its own, whole reply, on a history in which each tool call has a result.',
    'cancel.idle': 'A cancel between turns harms nothing, and does not hit the next turn.',

    'load.fresh-process': 'After a clean exit, a new process loads the session.',
    'load.replay': "A load replays the user's and the agent's messages, all of them and in order.",
    'load.replay-exact': 'A replay holds each message once and whole, and the tool calls, and nothing internal.',
    'load.replay-first': 'The replay is complete before the load is answered.',
    'load.continues': 'A turn in the loaded session remembers the turns from before the restart.',
    'load.config': 'The model and mode that a load reports are the ones in force.',
    'load.unprompted': 'A session that never got a prompt can be loaded, or is refused like an unknown one.',
    'load.after-crash': 'A session with a finished turn loads after the agent was killed.',
    'resume.no-replay': '`session/resume` succeeds without replaying the history.',
    'fork.history': "A fork has its parent's history and then its own, for the model and in a replay.",
    'list.sessions': '`session/list` lists sessions once each, and only those of the folder asked for.',
    'close.cancels': '`session/close` succeeds, and cancels a running turn.',
    'delete.unlisted': 'A deleted session is on no page of the list.',

    'error.unknown-method': 'An unknown method is refused with -32601, with or without a leading underscore.',
    'error.unknown-notification': 'An unknown notification gets no answer.',
    'error.invalid-params': 'Malformed parameters are refused with -32602.',
    'error.unknown-session': 'A request about a session that does not exist is refused, at best with -32002.',
    'error.actionable': 'Each error says what went wrong, in its message or its data.',
    'error.survives': 'The agent keeps working after each bad request, and at best after a line that is not JSON.',

    'wire.stdout-clean': 'Stdout carries one JSON-RPC message on each line, and nothing else.',
    'wire.utf8': 'Stdout is well-formed UTF-8.',
    'wire.envelope': 'Each message is a well-formed JSON-RPC 2.0 request, notification or response.',
    'wire.id-echo': 'A response has exactly the id of its request: zero, a large integer or a string.',
    'wire.one-response': 'There is one response to each request, and none to anything else.',
    'wire.schema': "Each message fits the ACP schema's definition for its method.",
    'wire.extensions': 'Private methods start with an underscore, and private fields stay in `_meta`.',
    'wire.absolute-paths': 'Each path in a tool call, a file request or a session list is absolute.',
    'wire.chunked-input':
      'Requests are answered however their bytes are divided among writes, and only a newline ends one.',
    'wire.large-input': 'A request of 1 MiB is answered, and the agent lives on.',

    'process.second-instance': 'A second process works while another runs with the same home.',
    'process.exit-on-eof': 'The agent exits soon after its stdin closes, even with a session open.',
    'process.no-orphans': 'No process of the agent outlives its exit, or a SIGTERM.',

    'gateway.request-ids': "The agent's requests have ids that its gateway can read.",
    'gateway.options': "The agent's config options have a form that its gateway can read.",
    'gateway.time-limits': 'The agent answers before its gateway gives up.',
  },
});

export type AcpCheck = keyof typeof acp.checks;
export const { defineScenario, defineTopic, step, stop, blockedBy } = acp;
