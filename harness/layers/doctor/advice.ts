// Findings that name the thing to fix. They are shared, so they hold names of variables and files, and no value or path.
import type { Adapter } from '../../config/adapter.ts';
import type { Cause } from './classify.ts';
import { finding } from './findings.ts';
import type { Lent, LentFile } from './lent.ts';
import type { Finding } from './report-schema.ts';

/** `lent` is absent if the run had nothing of the user's. */
export function causeFinding(cause: Cause, adapter: Adapter, lent: Lent | undefined): Finding {
  const general = finding(cause.code);
  if (cause.kind === 'root') {
    return {
      ...general,
      summary: 'The CLI refuses to run this way as root.',
      action: 'Run it as another user, or remove the flag or setting that it names.',
    };
  }
  if (!lent) return general;
  if (cause.kind === 'invalid-file') return invalidFileFinding(lent) ?? general;
  if (cause.code === 'AUTHENTICATION_FAILED') return { ...general, action: loginAdvice(cause, adapter, lent) };
  if (cause.code === 'NETWORK_FAILED') return { ...general, action: networkAdvice(cause, lent) ?? general.action };
  if (cause.code !== 'CONFIGURATION_FAILED') return general;
  return { ...general, action: settingsAdvice(cause, lent) ?? general.action };
}

export function invalidFileFinding({ files }: Lent): Finding | undefined {
  const invalid = files.filter((file) => file.invalid);
  if (invalid.length === 0) return undefined;
  const places = invalid.map(({ name, invalid }) => `\`${name}\`${invalid?.line ? ` (line ${invalid.line})` : ''}`);
  return {
    ...finding('CONFIGURATION_FAILED'),
    summary: 'A file of your settings or login is not valid JSON, so the CLI does not use it.',
    action: `Fix ${places.join(' and ')}. Look for a trailing comma or a comment.`,
  };
}

/** The files that an error names, or else all that could hold the setting. */
function suspectFiles({ line }: Cause, { files }: Lent): LentFile[] {
  const named = files.filter(({ path }) => line.includes(path));
  return named.length > 0 ? named : files.filter(({ isSettings }) => isSettings);
}

function loginAdvice({ kind }: Cause, adapter: Adapter, { credentials }: Lent): string {
  const logIn = adapter.authCommand ? `log in with \`${adapter.authCommand}\`` : 'log in';
  if (kind === 'account') return `Check the account's plan and region. To use another account, ${logIn}.`;
  if (kind === 'bad-credential' && credentials.length > 0) {
    return `The CLI was given ${list(credentials)}. Renew the key and check that it may use the model, or unset it and ${logIn}.`;
  }
  if (kind === 'bad-credential') return `Renew your key or ${logIn}, and check that the account may use the model.`;
  const keys = adapter.credentials?.env ?? [];
  return `To give it a credential, ${logIn}${keys.length > 0 ? `, or set ${list(keys, 'or')}` : ''}.`;
}

function networkAdvice({ kind }: Cause, { proxies, endpoints, authorities }: Lent): string | undefined {
  const checks = [
    kind === 'certificate' && authorities.length > 0 && `the certificates in ${list(authorities)}`,
    kind === 'certificate' &&
      authorities.length === 0 &&
      'that your CA is trusted (`NODE_EXTRA_CA_CERTS`, `SSL_CERT_FILE`)',
    proxies.length > 0 && `the proxy in ${list(proxies)}, which the doctor passed on`,
    endpoints.length > 0 && `the address in ${list(endpoints)}`,
    kind === 'dns' && "this machine's DNS",
    kind === 'server' && "the provider's status page",
  ].filter(Boolean);
  return checks.length > 0 ? `Check ${checks.join(', and ')}.` : undefined;
}

function settingsAdvice(cause: Cause, lent: Lent): string | undefined {
  const names = suspectFiles(cause, lent).map(({ name }) => name);
  const files = list(names, 'or');
  if (cause.kind === 'model') {
    const places = list([...lent.models, ...names], 'or');
    return `Choose a model that your account can use${places && `, in ${places}`}.`;
  }
  if (!files) return undefined;
  return cause.kind === 'integration'
    ? `Fix the MCP server, plugin or hook in ${files}, or turn it off.`
    : `Fix ${files}.`;
}

function list(names: string[], joiner = 'and'): string {
  return names.map((name) => `\`${name}\``).join(` ${joiner} `);
}
