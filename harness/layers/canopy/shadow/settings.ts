import { unescape as percentDecode } from 'node:querystring';
import { UsageError } from '../../../base/errors.ts';
import { pick, suggest } from '../../../base/suggest.ts';
import { type Environment, userPath } from '../../../base/user-paths.ts';
import type { CanopyConfig } from '../../../config/canopy-schema.ts';
import { LONGEST_TIMEOUT } from '../../../config/variables.ts';
import { NODE_FAULTS, SETUP_FAULTS } from '../../../fakes/canopy/faults.ts';
import { findKey, KEY_VARIABLE, type KeyProblem } from './api-key.ts';
import type { Level } from './criteria.ts';
import { type KitConfig, readKitConfig } from './kit-files.ts';

const DEFAULT_BASE_URL = 'http://localhost:7770';
const FAKE_FAULTS = Object.keys({ ...NODE_FAULTS, ...SETUP_FAULTS });

/** The `canopy` key of the project's config, and what only the command line can say. */
export interface Options extends CanopyConfig {
  apiKey?: string;
  /** Runs on the fake even if a node is configured. */
  fake?: boolean;
  faults?: string[];
}

export interface Settings {
  kind: 'live' | 'fake';
  faults: string[];
  /** With no credentials and no trailing slash. */
  baseUrl: string;
  /** `user:password` from the base URL, for a proxy in front of the node. */
  basicAuth?: string | undefined;
  key: string | KeyProblem;
  /** What must appear in no output. */
  secrets: string[];
  agentId: string;
  /** Without one, the cursor is not saved. */
  dataDir?: string | undefined;
  polls: number;
  pollIntervalMs: number;
  heartbeatFallbackMs: number;
  requestTimeoutMs: number;
  eventLimit: number;
  inboxLimit: number;
  backlogCeiling: number;
  minLevel: Level;
  watchedChannelIds: string[];
  agentHandles: string[];
  agentUserIds: string[];
  requireDirectAddress: boolean;
  /** Set only when the user also consented to writes. */
  testChannel?: string | undefined;
}

export function resolveSettings(options: Options, root: string, env: Environment): Settings {
  const path = (typed: string | undefined): string | undefined => typed && userPath(typed.trim(), root, env);
  // An empty value counts: CI sets a missing secret to nothing, and a pass on the fake would hide that.
  const signs = [options.baseUrl, options.apiKey, options.apiKeyFile, options.config, env[KEY_VARIABLE]];
  const live = !options.fake && signs.some((sign) => sign !== undefined);
  const file: KitConfig = live && options.config ? readKitConfig(path(options.config) as string) : {};
  const { baseUrl, basicAuth, password } = splitUrl(options.baseUrl ?? (file.base_url || DEFAULT_BASE_URL));
  const key = live ? findKey(options.apiKey, path(options.apiKeyFile), file.api_key, env[KEY_VARIABLE]) : '';
  const agentId = options.agentId?.trim() || (live ? undefined : 'sample_shadow_agent');
  if (!agentId) {
    throw new UsageError("A live node needs the agent's id, such as its username. Give --agent-id or canopy.agentId.");
  }
  const ms = (seconds: number, least: number): number =>
    Math.min(Math.round(Math.max(seconds, least) * 1000), LONGEST_TIMEOUT);
  const whole = (value: number): number => Math.max(Math.floor(value), 1);
  const secrets = [key, options.apiKey, file.api_key, env[KEY_VARIABLE], basicAuth, password];

  return {
    kind: live ? 'live' : 'fake',
    faults: faultsOf(options.faults ?? [], live),
    baseUrl,
    basicAuth: live ? basicAuth : undefined,
    key,
    secrets: secrets.filter((secret) => typeof secret === 'string'),
    agentId,
    dataDir: live ? path(options.dataDir || 'data/canopykit') : undefined,
    polls: whole(options.polls ?? 3),
    pollIntervalMs: ms(options.pollInterval ?? 0, 0),
    heartbeatFallbackMs: ms(options.heartbeatFallback ?? 30, 1),
    requestTimeoutMs: ms(options.requestTimeout ?? 10, 0.1),
    eventLimit: whole(options.eventLimit ?? 20),
    inboxLimit: whole(options.inboxLimit ?? 5),
    backlogCeiling: file.backlog_ceiling ?? 100,
    minLevel: options.minValidationLevel ?? 'compatibility_pass',
    watchedChannelIds: channelIds(names(options.watchedChannelIds ?? file.watched_channel_ids)),
    agentHandles: names(options.agentHandles ?? file.agent_handles).map((handle) => handle.replace(/^@/, '')),
    agentUserIds: names(options.agentUserIds ?? file.agent_user_ids),
    requireDirectAddress: options.requireDirectAddress ?? file.require_direct_address ?? true,
    testChannel: testChannelOf(options, live),
  };
}

function splitUrl(typed: string): { baseUrl: string; basicAuth?: string; password?: string } {
  const text = typed.trim();
  const full = /^[a-z][a-z0-9+.-]*:\/\//i.test(text) ? text : `http://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash) {
    // It is not quoted, because it may hold a password.
    throw new UsageError(`The base URL is not a plain http or https address. Give one such as ${DEFAULT_BASE_URL}.`);
  }
  const baseUrl = url.origin + url.pathname.replace(/\/+$/, '').replace(/\/api(\/v1)?$/i, '');
  if (!url.username && !url.password) return { baseUrl };
  const password = percentDecode(url.password);
  return { baseUrl, basicAuth: `${percentDecode(url.username)}:${password}`, password };
}

function names(typed: string | string[] | null | undefined): string[] {
  const all = typeof typed === 'string' ? typed.split(',') : (typed ?? []);
  return [...new Set(all.map((name) => name.trim()).filter(Boolean))];
}

/** In a URL, `..` would lead to another route however it is encoded. */
function channelIds(ids: string[]): string[] {
  const wrong = ids.find((id) => /^\.\.?$/.test(id) || !id.isWellFormed());
  if (wrong) throw new UsageError(`${JSON.stringify(wrong)} is not a channel id. Copy the id from the node.`);
  return ids;
}

function faultsOf(typed: string[], live: boolean): string[] {
  const words = names(typed.join(',').split(/[\s,]+/));
  if (live && words.length > 0) {
    throw new UsageError(`Faults are for the fake node, but a live one is configured. Remove "${words[0]}".`);
  }
  return words.map((word) => {
    const fault = pick(word, FAKE_FAULTS);
    if (!fault) throw new UsageError(`The fake node has no fault "${word}". ${suggest(word, FAKE_FAULTS)}`);
    return fault;
  });
}

function testChannelOf({ allowWrites = false, testChannel }: Options, live: boolean): string | undefined {
  const [channel] = channelIds(names([testChannel ?? '']));
  if (allowWrites !== Boolean(channel)) {
    throw new UsageError(
      'A write needs both consent and a channel. Give --allow-writes and --test-channel, or neither.',
    );
  }
  return live ? channel : undefined;
}
