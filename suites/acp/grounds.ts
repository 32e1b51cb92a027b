import type { Ground } from '../../index.ts';
import { breaks, jsonRpcMust, must, openabGuide, practice, should } from '../sources.ts';

const OPENAB = 'OpenAB 0.9.0';
const SMOKE = openabGuide('Layer 2, Pass Criteria');
const NEGOTIATION = must('Initialization, Version Negotiation');
const CANCELLATION = must('Prompt Turn, Cancellation');
const LOADING = must('Session Setup, Loading a Session');
const ONLY_THE_CODE = "ACP's Errors page gives the code, with no MUST or SHOULD.";

export const grounds = {
  'init.responds': must('Initialization', 'The time limit is a setting of the canary.'),
  'init.version': NEGOTIATION,
  'init.version-fallback': NEGOTIATION,
  'init.agent-info': should('Initialization, Implementation Information', "OpenAB's guide makes it a pass criterion."),
  'init.capabilities': breaks(
    OPENAB,
    'A client uses only what is advertised. Without `loadSession`, OpenAB starts each thread afresh after a restart.',
  ),
  'init.bare-client': should('Initialization, Capabilities', 'OpenAB 0.9.0 is such a client.'),
  'init.required-first': should(
    'Errors, Requests Before Initialization',
    'A client MUST initialize first, so no correct one is affected.',
  ),

  'auth.terminal-gated': must('Schema, AuthMethodTerminal'),
  'auth.required-error': breaks(
    'Zed',
    'It knows that a login is needed by the code -32000, and offers the methods that the agent lists.',
  ),
  'auth.authenticate': practice('A user who has logged in still cannot open a session.'),

  'session.new': must('Session Setup, Creating a Session', 'The time limit is a setting of the canary.'),
  'session.unique-id': must('Session Setup, Creating a Session'),
  'session.cwd': must('Session Setup, Working Directory'),
  'session.isolated': practice(
    "Where one process holds several sessions, one conversation's content leaks into another.",
  ),
  'session.shared-process': breaks('Zed', 'It opens every thread of an agent as a session of one process.'),
  'session.update-id': practice(
    'A client with several sessions shows the text or the question in the wrong one, or in none.',
  ),
  'session.concurrent': practice(
    'Where one process holds several sessions, one slow or cancelled conversation stops the others.',
  ),

  'turn.stop-reason': must('Prompt Turn, Check for Completion'),
  'turn.reply': openabGuide(
    'Layer 2, Pass Criteria',
    'It asks for completed turns. A client has the answer only from the message text.',
  ),
  'turn.reply-before-response': breaks(
    OPENAB,
    'It stops reading a turn at the response, so the rest of the reply is lost.',
  ),
  'turn.second': openabGuide('Layers 2 and 5, Pass Criteria'),
  'turn.resource-link': must('Initialization, Prompt capabilities'),
  'turn.rich-content': practice('A client lets the user attach what the agent advertises, and the prompt then fails.'),
  'turn.failure-visible': breaks(
    OPENAB,
    "It posts an error that comes as message text as though it were the model's answer.",
  ),
  'turn.exact-reply': practice('The user reads a reply that is doubled, cut or garbled.'),
  'turn.exact-prompt': practice('The model answers something that the user did not write.'),
  'turn.thoughts': breaks(OPENAB, 'It posts all message text, so reasoning would be published as the answer.'),
  'turn.message-ids': practice('A client that goes by these ids splits one message, or joins two.'),
  'turn.content-delivered': practice(
    'The user attaches a screenshot or a file, and the model answers without having seen it.',
  ),
  'turn.stop-mapped': practice(
    "A reply that was cut short looks whole. ACP's Stop Reasons section defines both values.",
  ),
  'turn.overlap': practice('A user who types while the agent works loses that message, or waits for ever.'),
  'command.completes': must('Prompt Turn, Check for Completion', 'A command is sent as an ordinary prompt.'),
  'usage.true': practice("The client's context meter is wrong."),
  'plan.sent': should('Agent Plan, Creating Plans'),

  'provider.unauthorized': SMOKE,
  'provider.rate-limited': SMOKE,
  'provider.server-error': SMOKE,
  'provider.broken-stream': SMOKE,
  'provider.empty-reply': practice('The user gets no answer, or half of one, and no sign that anything failed.'),
  'provider.context-overflow': practice('A long conversation stops working, and its user is not told why.'),

  'config.valid': practice('A client cannot show which value is in force, or say which option it wants to set.'),
  'config.boolean-gated': must('Session Config Options, Boolean Config Options'),
  'config.set': must('Session Config Options, Setting a Config Option'),
  'config.invalid-value': practice(`A misspelt model or mode seems to have been set. ${ONLY_THE_CODE}`),
  'config.expected': SMOKE,
  'config.model-works': SMOKE,
  'config.model-selected': practice(
    'The user is answered by, and pays for, another model than the one that they chose.',
  ),

  'mode.valid': practice('A client cannot show which mode is in force.'),
  'mode.set': practice('The user is offered a mode that they cannot enter.'),
  'mode.invalid': practice(`A misspelt mode seems to have been set. ${ONLY_THE_CODE}`),
  'mode.in-sync': should('Session Config Options, Relationship to Session Modes'),

  'mcp.stdio-accepted': must('Session Setup, Stdio Transport'),
  'mcp.stdio-connected': should('Session Setup, MCP Servers', 'It does not say by when.'),
  'mcp.tool-works': should('Session Setup, MCP Servers', 'A server whose tools cannot be called is of no use.'),
  'mcp.failure-visible': practice("A server's tools are missing, and its user cannot tell why."),
  'mcp.session-scoped': practice("One conversation acts with another's servers and credentials, or loses its own."),

  'tool.works': practice('The agent cannot change a file or run a command for its user.'),
  'tool.reported': should('Tool Calls, Creating'),
  'tool.announced-first': breaks(
    'Zed',
    'It shows an update for an unknown id as a failed call, named "Tool call not found".',
  ),
  'tool.unique-id': practice(
    "A client that keeps a session's tool calls by id overwrites the earlier call with the later.",
  ),
  'tool.settled': breaks(OPENAB, 'The finished reply still shows the tool as running.'),
  'tool.true-status': breaks(OPENAB, 'It marks a call as a success or a failure by this status alone.'),
  'tool.details': practice('The user is asked to allow something, or is shown that it ran, and cannot see what.'),
  'tool.exact-content': practice('Files are garbled, or the model works on from a result that it never got.'),
  'tool.parallel': practice(
    'Work that the model asked for is skipped, or one approval lets another operation through.',
  ),
  'tool.bad-call': practice('One slip of the model ends the conversation for good.'),
  'tool.stdin': practice("A command such as `cat` hangs, and takes the client's next requests, cancels included."),

  'permission.options': practice('The user is asked, and cannot say no or cannot say which option they mean.'),
  'permission.allow': should('Prompt Turn, Tool Invocation and Status Reporting'),
  'permission.reject': openabGuide('Layer 3, Pass Criteria', 'ACP v2 makes it a MUST.'),
  'permission.unknown-outcome': practice('An operation runs that nobody allowed. ACP v2 forbids this.'),
  'permission.asked': breaks(
    OPENAB,
    'It is a bare client, so the agent would write without the request that an editor gets.',
  ),
  'permission.always': practice(
    'An operation runs that the user never allowed, or they are asked the same thing again.',
  ),
  'subagent.permission': practice(
    'The turn hangs on a question that nobody sees, or a subagent does what its parent may not.',
  ),

  'client.methods-gated': must('File System, Terminals and Elicitation, each under Checking Support'),
  'client.updates-gated': must('Schema, SessionUpdate'),
  'client.terminal-released': must('Terminals, Executing Commands'),
  'client.terminal-command': practice('A client that starts the command without a shell finds no such program.'),
  'client.files-used': practice(
    "The agent works from the file on the disk, and overwrites an editor's unsaved changes.",
  ),

  'cancel.stop-reason': CANCELLATION,
  'cancel.stops-work': should('Prompt Turn, Cancellation', 'Work that goes on can cost money and change files.'),
  'cancel.no-late-updates': CANCELLATION,
  'cancel.pending-permission': CANCELLATION,
  'cancel.next-turn': practice("After one cancel, the user gets no answer, or the cancelled turn's."),
  'cancel.idle': breaks(OPENAB, 'It passes on `/cancel` even when no turn runs, so the next message would be lost.'),

  'load.fresh-process': SMOKE,
  'load.replay': LOADING,
  'load.replay-exact': LOADING,
  'load.replay-first': LOADING,
  'load.continues': openabGuide('Acceptance Checklist, Session persistence'),
  'load.config': breaks(
    OPENAB,
    "It takes the options from the load's result, so `/models` would show a model that is not in use.",
  ),
  'load.unprompted': practice('A client that opens a session early gets an error from which it cannot recover.'),
  'load.after-crash': breaks(
    OPENAB,
    'It kills an agent 1.5 s after SIGTERM, and starts the thread afresh if the load is refused.',
  ),

  'resume.no-replay': must('Session Setup, Resuming a Session'),
  'fork.history': practice('A forked conversation starts empty, or changes its parent. The method is a draft of ACP.'),
  'list.sessions': must('Session List, Listing Sessions'),
  'close.cancels': must('Session Setup, Closing a Session'),
  'delete.unlisted': practice(
    "A session that the user deleted is still in their history, against ACP's description of the method.",
  ),

  'error.unknown-method': should('Errors, Unknown Methods', "OpenAB's guide requires an error, with any code."),
  'error.unknown-notification': should(
    'Extensibility, Custom Notifications',
    'JSON-RPC 2.0 forbids a response to any notification.',
  ),
  'error.invalid-params': practice(`A client's mistake goes unnoticed, or looks like the agent's. ${ONLY_THE_CODE}`),
  'error.unknown-session': should(
    'Errors, Unknown Sessions',
    'OpenAB 0.9.0 takes any load that is not refused for a restored session.',
  ),
  'error.actionable': SMOKE,
  'error.survives': practice(
    'One bad request ends every session of the process. No correct client sends a line that is not JSON.',
  ),

  'wire.stdout-clean': must('Transports, stdio'),
  'wire.utf8': must('Transports'),
  'wire.envelope': jsonRpcMust('4, Request object, and 5, Response object'),
  'wire.id-echo': jsonRpcMust('5, Response object'),
  'wire.one-response': jsonRpcMust('4.1, Notification, and 5, Response object'),
  'wire.schema': must('Transports, stdio', 'It allows only valid ACP messages, which the schema defines.'),
  'wire.extensions': must(
    'Extensibility, The `_meta` Field',
    'Under Extension Methods, it allows private methods only with an underscore.',
  ),
  'wire.absolute-paths': must('Overview, Argument requirements'),
  'wire.chunked-input': breaks(
    OPENAB,
    'It writes a request and its newline separately, and a pipe may split or join any writes.',
  ),
  'wire.large-input': breaks(OPENAB, "It puts a user's images in the prompt's line, as base64."),

  'process.second-instance': breaks(OPENAB, 'It starts a process for each thread, all with one home.'),
  'process.exit-on-eof': practice('A client that crashes sends no signal, so its agent runs on for good.'),
  'process.no-orphans': practice("Commands and MCP servers pile up on the user's machine, some of them still at work."),

  'gateway.request-ids': breaks(
    OPENAB,
    'It drops a message whose id is a string, so a permission request is never answered.',
  ),
  'gateway.options': breaks(
    OPENAB,
    'It discards all config options if one has grouped choices, or a value that is not a string.',
  ),
  'gateway.time-limits': breaks(
    OPENAB,
    'It gives up on `session/new` after 120 s, and on other control requests after 30 s.',
  ),
} satisfies Record<string, Ground>;
