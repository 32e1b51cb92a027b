import type { Code } from './findings.ts';

export interface Rule {
  /** Null for an error that is recognised as one, but has no code. It keeps an earlier error from being blamed. */
  code: Code | null;
  /** Either of these is enough. The status is the last HTTP status in the message. */
  wording?: RegExp;
  status?: RegExp;
  /** It is often the mere consequence of another error, so it counts only when there is no other. */
  vague?: boolean;
}

/** Whole words, in any letter case. `a ~ b` means that b follows a closely. */
function anyOf(...phrases: string[]): RegExp {
  return new RegExp(`(?<![a-z\\d])(?:${phrases.join('|').replaceAll(' ~ ', '\\b.{0,60}?\\b')})(?![a-z\\d])`, 'i');
}

const FAILED = '(?:fail(?:ed|ure|s)?|errors?|invalid|timed out|crashed|cannot|could not|unable to)';
const INTEGRATION = '(?:mcp(?:[ _]?servers?)?|plugins?|hooks?)';
const SETTINGS = '(?:config|configuration|settings|toml)';
const CREDENTIAL = '(?:api[ _-]?key|x-api-key|credentials?|(?:oauth|access|refresh|auth|bearer|session)[ _]token)';

/** Most specific first. Within one message, the first rule that matches decides. */
export const RULES: readonly Rule[] = [
  // A sandbox that cannot start speaks of loopback and sockets, and an MCP server of connections and logins.
  {
    code: 'PERMISSION_FAILED',
    wording: anyOf(
      'bwrap(?=:)',
      '(?:bubblewrap|landlock|seatbelt|seccomp|sandbox-exec|sandbox_apply) ~ (?:failed|unavailable|denied|not permitted)',
    ),
  },
  {
    code: 'CONFIGURATION_FAILED',
    wording: anyOf(
      `${INTEGRATION} ~ (?:${FAILED}|timeout|closed|exited|blocked)`,
      `(?:failed to|could not|unable to|error|invalid|blocked by) (?:\\w+ ){0,3}${INTEGRATION}`,
    ),
  },
  // A proxy's 403 is not the provider's.
  {
    code: 'NETWORK_FAILED',
    status: /407/,
    wording: anyOf(
      'proxy (?:\\w+ ){0,2}(?:refused|rejected|blocked|denied|failed|error|required|responded|response)',
      '(?:blocked|refused|rejected|denied) by (?:\\w+ ){0,2}(?:proxy|firewall)',
      'ERR_PROXY\\w*|tunnel(?:ing)? ~ (?:failed|error|403)|unsuccessful tunnel|connect (?:EACCES|EPERM)',
    ),
  },
  // Some providers tell of an empty balance or a bad key with status 400, and of a quota with 403.
  {
    code: 'RATE_LIMITED',
    status: /402|429/,
    wording: anyOf(
      'rate[ _-]?limit(?:ed|[ _]?(?:error|exceeded|reached))|too many requests|RESOURCE_EXHAUSTED|\\w*QuotaError',
      '(?:hit|reached|exceeded|exhausted) (?:\\w+ ){0,3}(?:quota|(?:usage|rate|session|weekly|your) limit)',
      '(?:quota|usage[ _]limit)[ _](?:\\w+ ){0,2}(?:exceeded|reached|exhausted)',
      'insufficient[ _](?:quota|credits?|balance|funds)|credit balance is too low|out of credits',
    ),
  },
  {
    code: 'AUTHENTICATION_FAILED',
    status: /401|403/,
    wording: anyOf(
      'unauthori[sz]ed|unauthenticated|not (?:logged|signed) in|(?:log|sign)[ -]?in (?:is required|required|again)',
      'auth(?:entication|orization)?[ _]?(?:is )?(?:failed|required|error)|failed to authenticate|\\w*Auth(?:entication)?Error',
      `(?:invalid|incorrect|missing|expired|revoked|no)[ _](?:\\w+ )?${CREDENTIAL}|invalid[ _](?:grant|license)`,
      `${CREDENTIAL} ~ (?:invalid|not valid|expired|rejected|revoked|missing|not set|could not be refreshed)`,
      'token (?:has |is )?expired|missing environment variable|must specify the \\w+_KEY|auth method',
    ),
  },
  {
    code: 'CONFIGURATION_FAILED',
    wording: anyOf(
      `(?:invalid|malformed|fix the|error (?:loading|parsing|reading|in)|failed to (?:load|parse|read)) (?:\\w+ )?${SETTINGS}`,
      `${SETTINGS}(?:\\.\\w+)?(?: file)?:? (?:at \\S+ )?(?:is |has )?(?:parse )?(?:${FAILED}|corrupt(?:ed)?|not valid)`,
      'Config\\w*Error|\\w*ModelNotFound\\w*|model[ _]not[ _]found|(?:unknown|unsupported|invalid) model',
      'model (?:provider )?\\S+ (?:not found|does not exist|is not (?:found|supported))|issue with the selected model',
    ),
  },
  {
    code: 'NETWORK_FAILED',
    status: /408|5\d\d/,
    wording: anyOf(
      'ENOTFOUND|EAI_AGAIN|ECONN(?:REFUSED|RESET|ABORTED)|ETIMEDOUT|E(?:HOST|NET)UNREACH|getaddrinfo',
      'failed to lookup address|could not resolve host|name resolution|no route to host',
      `(?:dns|tls|ssl) ~ ${FAILED}|network (?:is )?(?:unreachable|error|failure|failed)`,
      `certificate ~ (?:${FAILED}|expired|chain)|(?:self[ -]signed|invalid peer|issuer|first) certificate|CERT_\\w+`,
      'connection[ _]?(?:refused|reset|timed out|timeout)|(?:unable to|cannot|could not|failed to) connect',
      'overloaded(?:_error)?|high demand|internal server error|service unavailable|bad gateway',
    ),
  },
  {
    code: 'PERMISSION_FAILED',
    wording: anyOf(
      'EACCES|EPERM|EROFS|(?:permission|access) ?(?:is |was )?denied|operation not permitted',
      'read-only ~ (?:file ?system|sandbox|workspace)|sandbox ~ (?:denied|failed|error|read-only)',
      'approval (?:\\w+ )?(?:denied|required)|requires? (?:user )?approval|rejected by user approval|auto-rejecting',
      "denied by (?:\\w+ ){0,2}(?:policy|settings|rule)|haven't granted|permission to \\w+ ~ denied|rejected permission",
      'rule which prevents you|not (?:running in|inside) a trusted (?:directory|folder)',
    ),
  },
  { code: null, status: /4\d\d/ },
  {
    code: 'NETWORK_FAILED',
    wording: anyOf('fetch failed|error sending request|connection (?:failed|error)|socket hang up'),
  },
  {
    code: 'NETWORK_FAILED',
    vague: true,
    wording: anyOf(
      'connection (?:was )?closed|websocket ~ (?:closed|failed|error)|stream disconnected|request timed out',
      'waiting for network',
    ),
  },
  {
    code: 'PERMISSION_FAILED',
    vague: true,
    wording: anyOf('failed to (?:write (?:to )?file|create (?:parent )?director\\w+)'),
  },
];
