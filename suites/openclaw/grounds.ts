import type { Ground } from '../../index.ts';
import { breaks, openclawGuide, practice } from '../sources.ts';

const BRIDGE = 'vicoop-bridge';
const CANCEL = openclawGuide('Expected output, post-ack cancel path');
const STREAMING = openclawGuide('Streaming verification');
const ATTACHMENT = openclawGuide('Outbound attachment verification');
const SEND_FILE = openclawGuide('MCP `send_file` tool verification');
const ONE_AGENT = openclawGuide('Single-agent run');
const TWO_AGENTS = openclawGuide('Dual-agent run');
const ROUTING = openclawGuide('Verifying the routing split');
const FILE_LEAK = practice("A caller can have the model send any file that the backend's user can read.");

export const grounds = {
  'gateway.ready': openclawGuide('Bring up the gateway'),
  'gateway.replies': breaks(BRIDGE, 'It completes a task only when the run ends as `final`.'),
  'gateway.frames-fit': breaks(BRIDGE, "It builds a task's text and ending from the fields of these frames."),
  'gateway.stays-up': practice("One caller's task ends the tasks of all the others."),
  'connect.accepted': breaks(BRIDGE, 'After a refused handshake, it fails the task with `gateway_closed`.'),
  'connect.wrong-token': practice('Anyone who can reach the port can run the agent.'),
  'connect.wrong-protocol': practice('A client of another version is let in, and fails later for no clear reason.'),
  'events.one-ending': practice('A client that waits for the ending hangs, and one that acts on each acts twice.'),
  'events.seq-rises': practice('A client that sorts or drops events by `seq` loses the ending of a run.'),
  'events.aborted-by-cancel': breaks(BRIDGE, 'It reports every `aborted` as a task that the caller canceled.'),
  'events.every-text': breaks(BRIDGE, 'It streams only what `session.message` holds.'),
  'mcp.offered': openclawGuide(
    'MCP `send_file` tool verification',
    'It starts the server after the gateway, and expects the tool in the catalog.',
  ),
  'mcp.late-server': practice('A backend that starts its server late leaves a conversation without the tool for good.'),
  'context.concurrent': practice("One task gets another's answer, and the other completes with none."),
  'context.capitals': practice('A caller whose ids have capitals gets part of the answer, or none.'),
  'task.completes': STREAMING,
  'task.ends-once': practice('The caller waits for good, or cannot tell how the task ended.'),
  'abort.event': CANCEL,
  'abort.task-canceled': CANCEL,
  'abort.model-dropped': practice('The operator pays for a reply that nobody will read.'),
  'abort.before-ack': practice('A quick cancel is lost, and the agent does the work all the same.'),
  'abort.before-start': practice('The agent does work that the caller has withdrawn.'),
  'stream.before-ending': STREAMING,
  'stream.distinct-ids': STREAMING,
  'stream.text-once': practice('The caller gets an answer with parts missing, repeated or out of order.'),
  'file-in.pdf': openclawGuide(
    'File-passthrough verification',
    'It asks only that the file is accepted, which is of no use unless the model gets it.',
  ),
  'attach.file': ATTACHMENT,
  'attach.marker-stripped': ATTACHMENT,
  'attach.outside-refused': FILE_LEAK,
  'attach.oversize-refused': practice("One large file can use up the backend's memory, or the caller's."),
  'send-file.registered': SEND_FILE,
  'send-file.bytes': SEND_FILE,
  'send-file.artifact-name': SEND_FILE,
  'send-file.outside-refused': FILE_LEAK,
  'send-file.ambiguous-task': SEND_FILE,
  'compat.one-agent.call': ONE_AGENT,
  'compat.one-agent.answer': ONE_AGENT,
  'compat.two-agents.call': TWO_AGENTS,
  'compat.two-agents.answer': TWO_AGENTS,
  'compat.no-tools': TWO_AGENTS,
  'compat.one-agent.rate': openclawGuide('Single-agent run', 'It measured about 5 in 10, and sets no threshold.'),
  'compat.two-agents.rate': openclawGuide('Dual-agent run', 'It measured 10 in 10, and sets no threshold.'),
  'routing.extension': ROUTING,
  'routing.plain': ROUTING,
  'failure.provider-error': practice('The caller takes a task that failed for one that is done, or waits for good.'),
  'failure.empty-reply': practice('The caller is told that the task is done or canceled, and has no answer.'),
} satisfies Record<string, Ground>;
