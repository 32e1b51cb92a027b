/** What can be switched on in the fake gateway, by name. */
export const GATEWAY_FAULTS = {
  'gateway-wont-start': 'Exits as it starts.',
  'gateway-crashes': 'Drops everything when it is sent a file, and exits a second later.',
  'gateway-refuses-token': 'Refuses the right token.',
  'gateway-accepts-any-token': 'Accepts a wrong token.',
  'gateway-accepts-any-protocol': 'Accepts a protocol version that it lacks.',
  'gateway-new-protocol': 'Speaks only a protocol version that no client knows.',
  'gateway-drifts': 'Sends the id of a user message as a number.',
  'gateway-mute': 'Ends each run as final, with no text.',
  'gateway-echoes': 'Ends each run with the prompt in place of the reply.',
  'gateway-ends-twice': 'Follows the ending of a failed run with an `error` whose `seq` is 1.',
  'gateway-final-after-abort': 'Follows the `aborted` of a cancel with a bare `final`, as 2026.7.1 can.',
  'gateway-never-ends': 'Sends no terminal event after a provider error.',
  'gateway-repeats-seq': 'Gives `final` the `seq` of the last delta.',
  'gateway-lowers-seq': 'Gives `final` the `seq` 0.',
  'gateway-aborts-empty': 'Ends a run with an empty reply as aborted.',
  'gateway-omits-text': 'Leaves the text before a tool call out of `session.message`, and keeps it in the history.',
  'gateway-hides-mcp': 'Offers MCP tools only through `tool_search` and `tool_call`.',
  'gateway-tries-mcp-once': 'Never tries an MCP server again in a session that found it down.',
  'gateway-needs-mcp': 'Fails a run that calls a tool while an MCP server is down.',
  'gateway-cannot-read-pdf': 'Gives the model the path of a PDF, and none of its text.',
  'gateway-ignores-abort': 'Answers chat.abort, and lets the run go on.',
  'gateway-abort-reason': 'Gives a canceled run the stop reason `user`.',
  'gateway-keeps-request': 'Reports a run as aborted, and leaves its model request open.',
  'gateway-loses-text': 'Loses the text that comes before a tool call.',
  'gateway-drops-files': 'Acknowledges an attachment, and drops it.',
  'gateway-forgets-mcp': '`mcp set` succeeds and saves nothing.',
  'gateway-ignores-mcp': 'Never contacts an MCP server.',
  'gateway-strips-tags': 'Removes the system instructions and the history from a message.',
  'gateway-offers-denied-tools': 'Offers tools to an agent whose tools are denied.',
  'gateway-hides-errors': 'Turns a failed run into an ordinary reply.',
  'gateway-queues-message': 'Sends a bare `final`, and the reply later. A real release does this in a busy session.',
  'gateway-late-message':
    'Sends the closing message after `final`. Real releases do this at times, so it is no defect.',
};

/** What can be switched on in the backend under test, by name. */
export const BACKEND_FAULTS = {
  'backend-mute': 'Emits no artifact.',
  'backend-echoes-prompt': "Emits the caller's own message as an artifact.",
  'backend-overlaps-context': 'Sends a task to the gateway while another of its context is running.',
  'backend-keeps-capitals': 'Misses the messages of a context whose id has capitals, and emits only the closing text.',
  'backend-ignores-cancel': 'Never passes a cancel on.',
  'backend-completes-cancels': 'Ends a canceled task as completed.',
  'backend-ends-twice': 'Repeats the ending of a failed task.',
  'backend-buffers': 'Puts the text in the ending, and not in artifacts.',
  'backend-same-artifact-id': 'Gives every artifact the same id.',
  'backend-repeats-text': 'Emits each text twice.',
  'backend-corrupts-files': 'Drops the first bytes of each file.',
  'backend-keeps-marker': 'Sends the marker along with its file.',
  'backend-trusts-paths': 'Sends files from anywhere.',
  'backend-no-size-limit': 'Sends files of any size.',
  'backend-misnames-artifact': 'Names the artifact of send_file `file`.',
  'backend-guesses-task': 'Does not notice that tasks overlap.',
  'backend-drops-envelope': 'Passes an envelope on as text.',
  'backend-never-routes': 'Sends openai-compat tasks to the main agent.',
  'backend-always-routes': 'Sends plain tasks to the second agent.',
  'backend-completes-failures': 'Ends a failed task as completed.',
};

export type GatewayFault = keyof typeof GATEWAY_FAULTS;
export type BackendFault = keyof typeof BACKEND_FAULTS;

/** By protocol: the faults that the real releases have, and so the fake too. */
export const RELEASE_FAULTS: Record<3 | 4, GatewayFault[]> = {
  3: ['gateway-tries-mcp-once', 'gateway-cannot-read-pdf'],
  4: ['gateway-repeats-seq', 'gateway-ends-twice', 'gateway-aborts-empty', 'gateway-omits-text', 'gateway-hides-mcp'],
};
