import type { Code } from './findings.ts';
import { type KeyWords, near } from './key-words.ts';

/** The kinds of error that are told apart, each with its finding. */
export const KINDS = {
  'no-credential': 'AUTHENTICATION_FAILED',
  'bad-credential': 'AUTHENTICATION_FAILED',
  account: 'AUTHENTICATION_FAILED',
  balance: 'RATE_LIMITED',
  'rate-limit': 'RATE_LIMITED',
  dns: 'NETWORK_FAILED',
  certificate: 'NETWORK_FAILED',
  proxy: 'NETWORK_FAILED',
  connection: 'NETWORK_FAILED',
  /** The request got no answer, and the message does not say why. */
  transport: 'NETWORK_FAILED',
  server: 'NETWORK_FAILED',
  root: 'PERMISSION_FAILED',
  sandbox: 'PERMISSION_FAILED',
  denied: 'PERMISSION_FAILED',
  integration: 'CONFIGURATION_FAILED',
  model: 'CONFIGURATION_FAILED',
  settings: 'CONFIGURATION_FAILED',
  /** No CLI says this one. The doctor finds it in the files that it lends. */
  'invalid-file': 'CONFIGURATION_FAILED',
} as const satisfies Record<string, Code>;

export type Kind = keyof typeof KINDS;

export interface Rule {
  /** Null for an error that is recognised as one, but has no code. It keeps an earlier error from being blamed. */
  kind: Kind | null;
  /** The status, or any one of the sets of key words, is enough. */
  status?: RegExp;
  words?: KeyWords[];
  /** It is often the mere consequence of another error, so it counts only when there is no other. */
  vague?: boolean;
}

const FAILED = 'fail(?:ed|ure|s)?|errors?|invalid|timed out|crashed|can not|could not|unable';
const REFUSED = 'refused|rejected|rejecting|blocked|denied|forbidden|disallowed|not (?:allowed|permitted)';
const ABSENT = 'missing|not (?:set|found|provided|configured)|unset|must (?:specify|set|provide)|require[sd]';
const UNKNOWN =
  'unknown|unrecogni[sz]ed|unsupported|invalid|no such|not (?:a )?(?:found|exist|supported|available|valid|enabled|recogni[sz]ed)|no longer|deprecated|retired|decommissioned';
const USED_UP = 'hit|reached|exceed(?:ed|s)?|exhausted|used up|out of';
const CREDENTIAL =
  'api keys?|credentials?|(?:oauth|access|refresh|auth|authentication|bearer|session|security|id|api) token';
const NOT_OF_USAGE = 'retry|context|window|tokens?|output|size|length|time|turns?|memory|heap|recursion';
const ACCOUNT = 'account|organization|subscription|plan';
const SETTINGS = 'config|configuration|(?<!(?:permission|approval|verify your|check your) )settings?|toml';

/** Most specific first. Within one message, the first rule that matches decides. */
export const RULES: readonly Rule[] = [
  // A sandbox that cannot start speaks of loopback and sockets, and an MCP server of connections and logins.
  {
    kind: 'sandbox',
    words: [
      near('^bwrap'),
      near(
        'bwrap|bubblewrap|landlock|seatbelt|seccomp|sandbox (?:exec|apply)',
        `${FAILED}|${REFUSED}|unavailable|no permissions?`,
      ),
    ],
  },
  {
    kind: 'root',
    words: [
      near(
        '(?:as|with|under) (?:the )?(?:root|sudo|superuser|administrator)|root (?:user|privileges)',
        `${REFUSED}|not|refus\\w+`,
      ),
    ],
  },
  { kind: 'integration', words: [near('r?mcp|plugins?|hooks?', `${FAILED}|timeout|closed|exited|blocked`)] },
  // A proxy's 403 is not the provider's.
  {
    kind: 'proxy',
    status: /407/,
    words: [
      near('err proxy|proxy (?:error|response|responded|authentication|connection)|connect (?:eacces|eperm)'),
      near('tunnel(?:ing)?', `${FAILED}|${REFUSED}|unsuccessful|403`),
      near('(?:proxy|firewall)(?! (?:or \\w+ )?may)', `${REFUSED}|failed`),
    ],
  },
  // Some providers tell of an empty balance or a bad key with status 400, and of a quota with 403.
  {
    kind: 'balance',
    status: /402/,
    words: [
      near('credits?|balance|funds|budget', `${USED_UP}|insufficient|too low|not enough|no|depleted|more`),
      near('insufficient quota|payment required'),
    ],
  },
  {
    kind: 'rate-limit',
    status: /429/,
    words: [
      near('rate limit(?:ed| error)|too many requests|resource exhausted|quota error|throttl(?:ed|ing)'),
      near(`quota|(?<!(?:${NOT_OF_USAGE}) )(?:limit|cap)s?`, USED_UP),
    ],
  },
  // A server that is in trouble may say so of its own logins and models.
  { kind: 'server', status: /408|5\d\d/ },
  { kind: 'settings', words: [near('region|project(?: id)?|base url|endpoint|resource name', ABSENT)] },
  {
    kind: 'no-credential',
    words: [
      near('not (?:logged|signed) in|(?:log|sign) in (?:is )?required|(?:auth|authentication) method'),
      near('(?:no|could not (?:load|find)) (?:\\w+ ){0,2}(?:api key|credentials?)'),
      near(`${CREDENTIAL}|environment variable`, ABSENT),
    ],
  },
  { kind: 'bad-credential', words: [near(CREDENTIAL, 'invalid|incorrect|not valid|expired|revoked|disabled')] },
  // The account is good, and the settings name a model that it does not have.
  {
    kind: 'model',
    words: [
      near('model', UNKNOWN),
      near('model', 'not have access|no access'),
      near(
        'no (?:\\w+ )?models? (?:is |are )?(?:available|configured|selected)|issue with the selected model|not support (?:tool|function)\\w*',
      ),
    ],
  },
  {
    kind: 'account',
    words: [
      near(ACCOUNT, 'disabled|suspended|deactivated|banned|expired|ineligible|not (?:eligible|have access)|upgrade'),
      near('country|territory|location', 'unsupported|not (?:\\w+ )?(?:supported|available)'),
    ],
  },
  {
    kind: 'bad-credential',
    status: /401|403/,
    words: [
      near(
        'unauthori[sz]ed|unauthenticated|invalid (?:grant|license|token)|(?:log|sign) in again|(?:run|please) log in',
      ),
      near('o?auth|authentication|authorization|authenticate|login', `${FAILED}|required|expired`),
      near(CREDENTIAL, `${FAILED}|${REFUSED}`),
      near('token', 'expired|revoked'),
      // The SDK of AWS gives these in place of the status.
      near('(?:access denied|unrecognized client|invalid signature) exception'),
    ],
  },
  {
    kind: 'dns',
    words: [
      near('enotfound|eai again|getaddrinfo|name resolution|no such host|name or service not known'),
      near('dns', FAILED),
      near('lookup|resolve', 'address|host|hostname', FAILED),
    ],
  },
  {
    kind: 'certificate',
    words: [
      near('certificate|cert', `${FAILED}|expired|chain|self signed|issuer|untrusted|verify`),
      near('verify leaf signature'),
    ],
  },
  {
    kind: 'settings',
    words: [
      near(SETTINGS, `${FAILED}|malformed|corrupt(?:ed)?|not valid|fix|unknown|unrecogni[sz]ed|no longer`),
      near('model provider', UNKNOWN),
    ],
  },
  {
    kind: 'server',
    words: [near('overloaded|high demand|internal server error|service unavailable|bad gateway|gateway timeout')],
  },
  {
    kind: 'connection',
    words: [
      near('econn(?:refused|reset|aborted)|etimedout|e(?:host|net)unreach|no route to host'),
      near('tls|ssl|network', `${FAILED}|unreachable`),
      near('connection', 'refused|reset|timed out|timeout'),
    ],
  },
  {
    kind: 'denied',
    words: [
      near(
        'eacces|eperm|erofs|permission denied|operation not permitted|auto rejecting|not granted|rule which prevents you',
      ),
      near('permissions?|access|approval|policy|rule|settings', REFUSED),
      near('approval', 'requires?|required'),
      near('read only', 'file system|sandbox|workspace'),
      near('sandbox', `${FAILED}|${REFUSED}`),
      near('trusted', 'directory|folder|workspace', 'not'),
    ],
  },
  { kind: null, status: /4\d\d/ },
  {
    kind: 'transport',
    words: [
      near('fetch failed|error sending request|connection (?:failed|error)|socket hang up'),
      near('(?:unable to|can not|could not|failed to) (?:connect|reach)'),
    ],
  },
  {
    kind: 'transport',
    vague: true,
    words: [
      near('connection|socket|web socket|stream', 'closed|disconnected'),
      near('stream', '(?:ended|completed) (?:without|before|unexpectedly|prematurely)'),
      near('web socket', FAILED),
      near('request', 'timed out|timeout'),
      near('waiting for network'),
    ],
  },
  { kind: 'denied', vague: true, words: [near('failed to (?:write (?:to )?file|create (?:parent )?director\\w+)')] },
];
