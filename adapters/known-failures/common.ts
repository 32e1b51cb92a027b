// Defects that several agents have. Each adapter adds the versions in which its own agent has them.
import type { KnownFailure } from '../../harness/config/target.ts';

export const ungatedTerminalLogin: KnownFailure = {
  check: 'auth.terminal-gated',
  symptom: 'was offered to a client that did not set auth.terminal',
  reason: 'It offers its terminal login to every client.',
};

export const hiddenProviderError: KnownFailure = {
  check: 'turn.failure-visible',
  symptom: 'After a 400, the prompt ended with the stop reason "end_turn"',
  reason: "A provider's error is dropped, and the turn ends normally.",
};

export const cutReplyEndsNormally: KnownFailure = {
  check: 'turn.stop-mapped',
  symptom: /^Stopped by .*, the turn ended with the stop reason "end_turn"/,
  reason: 'A reply that was cut short ends with end_turn.',
};

export const emptyStreamEndsNormally: KnownFailure = {
  check: 'provider.empty-reply',
  symptom: '"end_turn" and no word of a failure',
  reason: 'An empty or unfinished stream ends the turn normally.',
};

export const failedCommandCompletes: KnownFailure = {
  check: 'tool.true-status',
  symptom: 'A command that exited with 3 was reported as completed',
  reason: 'A command is shown as completed whatever its exit code.',
};

export const unresolvedPath: KnownFailure = {
  check: 'wire.absolute-paths',
  symptom: 'The path "where.txt" in a tool location is not absolute',
  reason: 'A relative path from the model is passed on unresolved.',
};

// opencode's, which its forks inherit.

export const ungatedClientWrite: KnownFailure = {
  check: 'client.methods-gated',
  symptom: 'sent fs/write_text_file to a client that did not advertise',
  reason: 'After an approved edit it calls fs/write_text_file on every client.',
};

export const sharedMcpServers: KnownFailure = {
  check: 'mcp.session-scoped',
  symptom: 'A session called an MCP server that only another session had been given',
  reason: "A session's MCP servers are offered to every session in the same folder.",
};

export const subagentNeverAsks: KnownFailure = {
  check: 'subagent.permission',
  symptom: 'A subagent wanted to write a file, and no permission request came',
  reason: "A subagent's permission request is never sent, and the turn hangs.",
};
