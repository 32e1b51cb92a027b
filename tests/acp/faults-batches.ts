/**
 * Faults that share a run of the whole layer, with a blank line between runs. Those of a run must not hide each other's
 * checks. A fault that is not here runs on its own, which is always right and only costs time.
 */
const TABLE = `
wire.stdout-clean error.unknown-method init.version-fallback config.valid provider.unauthorized turn.resource-link
turn.thoughts mcp.stdio-accepted tool.true-status client.terminal-released cancel.idle load.fresh-process

wire.utf8 wire.large-input init.agent-info config.boolean-gated provider.rate-limited turn.rich-content
turn.exact-prompt mcp.stdio-connected tool.exact-content cancel.stop-reason load.replay list.sessions

wire.envelope auth.terminal-gated config.model-works provider.server-error
turn.content-delivered mcp.tool-works tool.parallel client.updates-gated cancel.no-late-updates load.continues
delete.unlisted

wire.schema error.actionable auth.required-error config.set provider.broken-stream mcp.session-scoped tool.stdin
cancel.next-turn load.replay-exact close.cancels process.no-orphans

wire.absolute-paths init.capabilities auth.authenticate config.model-selected turn.failure-visible permission.always
cancel.pending-permission load.replay-first resume.no-replay process.exit-on-eof

wire.one-response mode.valid turn.stop-mapped turn.overlap client.methods-gated session.cwd load.after-crash
fork.history

wire.id-echo mode.set provider.empty-reply tool.unique-id load.config gateway.time-limits

wire.chunked-input provider.context-overflow command.completes subagent.permission session.concurrent config.expected

tool.works turn.exact-reply session.update-id gateway.request-ids provider.unauthorized:unnamed mcp.tool-works:env
init.agent-info:no-version

permission.options gateway.options provider.rate-limited:unnamed turn.rich-content:audio
mcp.stdio-connected:not-contacted load.replay:no-user wire.stdout-clean:first-start

permission.allow session.unique-id provider.server-error:unnamed turn.rich-content:embedded
mcp.stdio-connected:no-tools load.replay:out-of-order wire.stdout-clean:json-log

permission.reject session.isolated provider.broken-stream:unnamed turn.content-delivered:link
init.version-fallback:echo list.sessions:no-match wire.stdout-clean:pretty

permission.unknown-outcome turn.second turn.failure-visible:error-text turn.content-delivered:embedded
config.valid:duplicate-id list.sessions:repeated wire.stdout-clean:on-exit

permission.asked cancel.stops-work turn.stop-mapped:filter config.set:stale mcp.tool-works:headers
wire.envelope:version process.no-orphans:sigterm error.unknown-session

tool.true-status:refused turn.exact-reply:garbled provider.empty-reply:endless mcp.tool-works:arguments
cancel.stop-reason:error delete.unlisted:later-page wire.schema:update-kind process.no-orphans:detached

tool.true-status:worked turn.exact-reply:after-tool provider.context-overflow:stuck mcp.tool-works:result
cancel.stop-reason:before-update error.unknown-session:prompt wire.schema:result

tool.exact-content:output turn.exact-prompt:history mcp.session-scoped:load cancel.stop-reason:after-update
wire.absolute-paths:diff wire.chunked-input:decodes-each-read auth.required-error:as-reply

tool.parallel:swapped subagent.permission:unasked cancel.stops-work:command load.replay-exact:doubled
close.cancels:end-turn wire.envelope:string-code process.exit-on-eof:session-open

tool.parallel:permission cancel.stops-work:own-command fork.history:replay load.config:mode
wire.one-response:notification error.survives:notification

permission.always:once subagent.permission:cancel cancel.no-late-updates:tool fork.history:shared
client.methods-gated:terminal wire.id-echo:zero

permission.always:refused cancel.next-turn:history session.concurrent:permission client.terminal-released:cancelled
wire.chunked-input:batched auth.required-error:hang

permission.reject:command session.concurrent:cancel wire.chunked-input:split-character mcp.tool-works:replaces
tool.bad-call

session.cwd:command cancel.stops-work:model-request wire.chunked-input:line-separator mcp.failure-visible:fatal
tool.bad-call:orphan process.second-instance

permission.options:duplicate-ids cancel.stops-work:retries wire.large-input:dropped

wire.extensions init.required-first config.invalid-value mode.invalid tool.reported turn.message-ids usage.true
plan.sent error.invalid-params client.files-used

wire.extensions:field mode.in-sync tool.announced-first error.unknown-notification usage.true:cached plan.sent:status
turn.thoughts:lost auth.required-error:wrong-code

config.invalid-value:unknown-id mode.in-sync:stale-option tool.settled error.survives load.replay-exact:internal
permission.always:forgotten

tool.details tool.settled:failed error.unknown-method:wrong-code turn.exact-reply:added provider.server-error:retries
load.unprompted

tool.details:output error.unknown-session:wrong-code mcp.failure-visible client.terminal-command
subagent.permission:unreported
`;

export const BATCHES: string[][] = TABLE.split('\n\n').map((batch) => batch.trim().split(/\s+/));
