import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';

export const openclaw = defineLayer({
  id: 'openclaw',
  title: 'OpenClaw gateway',
  typicalSeconds: 120,
  side: 'gateway',
  file: fileURLToPath(new URL('openclaw.test.ts', import.meta.url)),
  speaks: 'openclaw',
  wantedBy: (target) => target.openclaw !== undefined,
  grounds,
  checks: {
    'gateway.ready': 'The gateway starts on loopback and reports that it is ready.',
    'gateway.replies': "A plain `chat.send` reaches the model, and its run ends as `final` with the model's reply.",
    'gateway.frames-fit': 'Every frame that a backend relies on still has its known fields.',
    'gateway.stays-up': 'The gateway outlives every exercise.',

    'connect.accepted': 'The handshake agrees on a protocol version and grants the right to write.',
    'connect.wrong-token': 'A wrong token is refused.',
    'connect.wrong-protocol': 'An unsupported protocol version is refused.',

    'events.one-ending': 'The gateway ends each run with one terminal event, and sends no `chat` event after it.',
    'events.seq-rises': 'Each `chat` event of a run has a higher `seq` than the one before it.',
    'events.aborted-by-cancel': 'The gateway ends a run as `aborted` only after a cancel.',
    'events.every-text': "Each of the assistant's texts in a tool-using run comes in a `session.message`.",

    'mcp.offered': 'The model is offered the tool of a registered MCP server that came up after the gateway.',
    'mcp.late-server': 'A session works while its MCP server is down, and gets the tool once the server is up.',

    'task.completes': "A task that is not canceled ends as completed, with the model's reply and no other text.",
    'task.ends-once': 'Every task has well-formed frames, one ending, and nothing after it.',

    'context.concurrent': 'Of two tasks at once on one context, each gets its own reply, and only that.',
    'context.capitals': 'A task whose context id has capitals streams as any other does.',

    'abort.event': 'A cancel after the acknowledgement ends the run as `aborted`, with the stop reason `rpc`.',
    'abort.task-canceled': 'That task ends as canceled.',
    'abort.model-dropped': 'Its model request is dropped.',
    'abort.before-ack': 'A cancel between `chat.send` and its acknowledgement stops the run and cancels the task.',
    'abort.before-start': 'A task that is canceled before it starts ends as canceled, and leaves no run going.',

    'stream.before-ending': 'An artifact arrives before the terminal frame.',
    'stream.distinct-ids': "A task's artifacts have distinct ids.",
    'stream.text-once': 'Each text of a tool-using turn reaches the caller once, in order.',

    'file-in.pdf': "A caller's PDF reaches the model as its extracted text, or as a whole file that the API reads.",

    'attach.file': '`[bridge-attach: path]` gives a file part with the same bytes and name.',
    'attach.marker-stripped': 'The marker of a file that was sent is removed, and the text around it is kept.',
    'attach.outside-refused': 'A path outside the allowed roots is refused, also by `..` or a symlink.',
    'attach.oversize-refused': 'A file above the size limit is refused.',

    'send-file.registered': '`openclaw mcp set` saves the server.',
    'send-file.bytes': '`send_file` gives a file part with the same bytes and name.',
    'send-file.artifact-name': 'Its artifact is named `send-file`.',
    'send-file.outside-refused': '`send_file` refuses a path outside the allowed roots.',
    'send-file.ambiguous-task': 'While two tasks overlap, `send_file` answers `ambiguous-task` and sends nothing.',

    'compat.one-agent.call':
      "With one agent, the caller's functions reach the model, and its envelope comes back as data.",
    'compat.one-agent.answer':
      "With one agent, a function's result reaches the model, and its answer comes back as text.",
    'compat.two-agents.call':
      "With two agents, the caller's functions reach the model, and its envelope comes back as data.",
    'compat.two-agents.answer':
      "With two agents, a function's result reaches the model, and its answer comes back as text.",
    'compat.no-tools': 'The second agent is offered no tools.',
    'compat.one-agent.rate': 'With one agent, a live model complies in both turns at least as often as the threshold.',
    'compat.two-agents.rate':
      'With two agents, a live model complies in both turns at least as often as the threshold.',

    'routing.extension': 'An openai-compat task reaches `agent:oai:<context>`.',
    'routing.plain': 'A plain task reaches `agent:main:<context>`.',

    'failure.provider-error': 'A provider error ends the task as failed.',
    'failure.empty-reply': 'An empty reply ends the task as failed.',
  },
});

export type OpenclawCheck = keyof typeof openclaw.checks;
export const { defineScenario, defineTopic, step, stop, blockedBy } = openclaw;
