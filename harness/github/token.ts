import { UsageError } from '../base/errors.ts';

const VARIABLES = ['GITHUB_TOKEN', 'GH_TOKEN'];
const GH_TIMEOUT_MS = 15_000;

export interface Token {
  value: string;
  /** Where it came from. Messages name this, and never the value. */
  source: string;
}

/** Undefined when the user has none, which is enough to read a public repository. */
export async function findToken(api: URL, env: NodeJS.ProcessEnv): Promise<Token | undefined> {
  for (const source of VARIABLES) {
    const value = env[source]?.trim();
    if (!value) continue;
    // fetch would refuse it too, but with the value in its message.
    if (!/^[!-~]+$/.test(value)) {
      throw new UsageError(
        `${source} has a space, a line break or a non-ASCII character in it. Set it to the token alone.`,
      );
    }
    return { value, source };
  }
  // Asked by host, so that the login for one server is never sent to another.
  const host = api.host.replace(/^api\./, '');
  const { execa } = await import('execa');
  const options = { env, extendEnv: false, reject: false, timeout: GH_TIMEOUT_MS };
  const { failed, stdout } = await execa('gh', ['auth', 'token', '--hostname', host], options);
  return !failed && /^[!-~]+$/.test(stdout.trim()) ? { value: stdout.trim(), source: '`gh auth token`' } : undefined;
}
