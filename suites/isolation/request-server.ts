import { marker, type PreparedEnvironment, runCommand, type ScenarioContext } from '../../layer.ts';

type Client = (url: URL) => string;

/** Slim images have no curl, but nearly all have one of these. */
export const HTTP_CLIENTS: Record<string, Client> = {
  curl: (url) => `curl -sS --max-time 10 ${url}`,
  wget: (url) => `wget -O - -T 10 ${url}`,
  node: (url) => `node -e 'require("http").get("${url}", (reply) => reply.pipe(process.stdout))'`,
  python3: (url) => `python3 -c 'import urllib.request as r; print(r.urlopen("${url}", timeout=10).read())'`,
  perl: ({ host, pathname }) =>
    `perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new("${host}") or die $@; print $s "${get(pathname)}"; print <$s>'`,
  bash: ({ hostname, port, pathname }) =>
    `bash -c 'exec 3<>/dev/tcp/${hostname}/${port} && printf "${get(pathname)}" >&3 && cat <&3'`,
};

function get(path: string): string {
  return `GET ${path} HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n`;
}

export interface RequestServer {
  /** A shell command that requests a fresh address, and whether the server's log has that request. */
  newRequest(): { command: string; arrived(): boolean };
}

/**
 * Starts a server of ours, and finds a command that reaches it from the environment with no agent in between. So when the
 * agent's request never arrives, it is the agent that stopped it. Undefined when there is no such command.
 */
export async function startRequestServer(
  context: ScenarioContext,
  prepared: PreparedEnvironment,
): Promise<RequestServer | undefined> {
  const log = new Set<string>();
  const served = await context.serve(({ method, url }) => {
    const { pathname } = new URL(url);
    log.add(pathname);
    context.transcript.add('server', `${method} ${pathname}`);
    return new Response('OK\n');
  });
  const origin = await prepared.environment.expose(served);

  for (const client of Object.values(HTTP_CLIENTS)) {
    const newRequest: RequestServer['newRequest'] = () => {
      const url = new URL(marker('request'), origin);
      return { command: client(url), arrived: () => log.has(url.pathname) };
    };
    const { command, arrived } = newRequest();
    await runCommand(context, prepared, ['sh', '-c', command]);
    if (arrived()) return { newRequest };
  }
  return undefined;
}
