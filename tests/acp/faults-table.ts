import type { TargetConfig } from '../../harness/config/schema.ts';
import type { AcpCheck } from '../../suites/acp/layer.ts';

export interface Expectation {
  /** The default is the fault's name, up to the colon. */
  check?: AcpCheck;
  /** The default is `warn` for the minor checks, and `fail` for the rest. */
  result?: 'fail' | 'warn';
  /** Other checks that may go red, because the same behaviour breaks their rule too. */
  related?: AcpCheck[];
  /** What the check's reason must say. */
  reason?: RegExp;
  settings?: TargetConfig;
}

export const MINOR_CHECKS: AcpCheck[] = [
  'wire.extensions',
  'init.required-first',
  'config.invalid-value',
  'mode.invalid',
  'mode.in-sync',
  'tool.reported',
  'tool.announced-first',
  'tool.settled',
  'tool.details',
  'client.files-used',
  'client.terminal-command',
  'load.unprompted',
  'turn.message-ids',
  'usage.true',
  'plan.sent',
  'error.unknown-notification',
  'error.invalid-params',
];

/** Shortens only the waits that a fault runs into, to a length that honest steps still meet on a busy machine. */
const short = (...waits: (keyof NonNullable<TargetConfig['timeouts']>)[]): TargetConfig => ({
  timeouts: Object.fromEntries(waits.map((wait) => [wait, 20_000])),
});

/** A fault that is not here must turn its own check red, and no other. */
export const EXPECTATIONS: Record<string, Expectation> = {
  // A response under a changed id is also one to a request that was never sent.
  'wire.id-echo': { related: ['wire.one-response'], settings: short('control') },
  'wire.id-echo:string': { related: ['wire.one-response'], settings: short('control') },
  'wire.id-echo:zero': { settings: short('control') },
  // One at a time, so that a process is sure to be passed on.
  'session.shared-process': { settings: { concurrency: 1 }, reason: /failed only in a process that had served/ },
  'wire.chunked-input': { settings: short('control') },
  'wire.chunked-input:batched': { settings: short('control') },
  'wire.chunked-input:split-character': { settings: short('control') },
  'wire.chunked-input:line-separator': { settings: short('control'), reason: /^A request, in one write, with U\+2028/ },
  'wire.large-input:dropped': { settings: short('control') },

  'init.responds': { settings: short('startup') },
  'auth.required-error:hang': { settings: short('session') },
  'auth.required-error:wrong-code': { result: 'warn' },
  'session.new': { related: ['error.actionable'] },

  'list.sessions': { reason: /It has the session "session-/ },
  'config.expected': { settings: { expect: { configOptions: { mode: { values: ['ask', 'read-only'] } } } } },

  'session.concurrent': { settings: short('turn'), reason: /waited for the model/ },
  'session.concurrent:permission': { settings: short('turn'), reason: /waited for permission/ },
  'session.concurrent:cancel': { reason: /a cancel in another session/ },
  'turn.exact-reply': { reason: /comes more than once/ },
  'turn.exact-reply:garbled': { reason: /differs after \d+ of/ },
  'turn.exact-reply:added': { result: 'warn', reason: /added "Try the new version!"/ },
  'turn.thoughts:lost': { result: 'warn' },
  'command.completes': { settings: short('turn') },
  'provider.empty-reply:endless': { reason: /more than 30 times/ },
  'permission.always:once': { reason: /only once/ },
  'permission.always:forgotten': { result: 'warn' },
  'permission.always:refused': { reason: /refused always/ },
  'subagent.permission': { settings: short('turn'), reason: /no permission request came/ },
  'subagent.permission:unreported': { result: 'warn', related: ['tool.settled'] },
  'mcp.tool-works:replaces': { reason: /no longer offered/ },
  'mcp.failure-visible': { result: 'warn' },
  'tool.bad-call:orphan': { reason: /1 tool calls and 2 results/ },
  'process.second-instance': { reason: /another process/ },
  'subagent.permission:cancel': { reason: /model request was still open/ },
  'cancel.stops-work:retries': { reason: /request again/ },
  'load.replay-exact:internal': { result: 'warn' },

  'provider.server-error:retries': { result: 'warn' },

  'tool.works:hang': { settings: short('turn') },
  // With no tool_call, the tool is also not reported.
  // The control agent names an MCP server that did not start in the title of a tool call.
  'tool.reported': { related: ['mcp.failure-visible'] },
  'tool.details': { related: ['mcp.failure-visible'] },
  'tool.announced-first': { related: ['tool.reported', 'mcp.failure-visible'] },
  'error.unknown-session': { related: ['load.unprompted'] },

  'error.unknown-method:silent-extension': { related: ['wire.one-response'], settings: short('control') },
  'error.unknown-method:wrong-code': { result: 'warn' },
  // A saved session is also one that the new process did not create.
  'error.unknown-session:load-hangs': {
    related: ['load.fresh-process'],
    settings: { timeouts: { control: 20_000, session: 21_000 } },
    reason: /session\/load within 21 s/,
  },
  'error.unknown-session:wrong-code': { result: 'warn' },
  'error.survives': { result: 'warn' },
  'error.survives:deaf': { result: 'warn', settings: short('control', 'session') },

  'gateway.request-ids': { settings: { expect: { gatewayNeeds: 'openab' } }, reason: /OpenAB drops/ },
  'gateway.options': { settings: { expect: { gatewayNeeds: 'openab' } }, reason: /in groups/ },
  'gateway.time-limits': {
    settings: { expect: { gatewayNeeds: { name: 'Hasty', limitsMs: { 'session/load': 500 } } } },
  },

  'crash:start': { check: 'init.responds', reason: /code 1/ },
  'crash:turn': { check: 'turn.stop-reason', reason: /code 1/ },
  'hang:turn': { check: 'turn.stop-reason', settings: short('turn') },
  'flood:stdout': { check: 'turn.stop-reason', reason: /limit|MiB/ },
  'flood:line': { check: 'turn.stop-reason', reason: /limit|MiB/ },
};

/** Switches that break no rule. oddities.test.ts runs them. */
export function isLegal(fault: string) {
  return fault.startsWith('oddity:') || fault === 'flood:stderr';
}

export function expectationFor(fault: string) {
  const { check = fault.split(':')[0] as AcpCheck, related = [], ...rest } = EXPECTATIONS[fault] ?? {};
  return { check, related, result: MINOR_CHECKS.includes(check) ? 'warn' : 'fail', ...rest };
}
