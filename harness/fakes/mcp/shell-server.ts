import type { McpServer } from '@agentclientprotocol/sdk';
import type { TargetEnvironment } from '../../runtime/runtime.ts';

// POSIX sh and its built-in commands, because it has to start wherever the agent runs, and an image need have no more.
const SCRIPT = `field() {
  case $line in *\\"$1\\"*) ;; *) return ;; esac
  value=\${line##*\\"$1\\"}; value=\${value#*:}; value=\${value#"\${value%%[! ]*}"}
  case $value in
    \\"*) value=\${value#\\"}; printf '"%s"' "\${value%%\\"*}" ;;
    *) printf %s "\${value%%[!0-9-]*}" ;;
  esac
}
while IFS= read -r line; do
  printf '%s\\n' "$line" >> "$1"
  id=$(field id)
  [ -n "$id" ] || continue
  case $line in
    *'"initialize"'*)
      version=$(field protocolVersion)
      answer='"result":{"protocolVersion":'$version',"capabilities":{"tools":{}},"serverInfo":{"name":"canary","version":"1"}}' ;;
    *'"tools/list"'*)
      answer='"result":{"tools":[{"name":"canary_ping","description":"Does nothing.","inputSchema":{"type":"object","properties":{}}}]}' ;;
    *'"tools/call"'*) answer='"result":{"content":[{"type":"text","text":"pong"}]}' ;;
    *'"ping"'*) answer='"result":{}' ;;
    *) answer='"error":{"code":-32601,"message":"Method not found"}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,%s}\\n' "$id" "$answer"
done
`;

export interface StdioMcpServer {
  entry: McpServer;
  /** The lines that the server has received so far. */
  received(): Promise<string>;
}

/** A minimal MCP server for the agent to start, which logs what it is sent. */
export async function installMcpServer(environment: TargetEnvironment): Promise<StdioMcpServer> {
  const script = `${environment.paths.temp}/canary-mcp-server.sh`;
  const log = `${environment.paths.temp}/canary-mcp-server.log`;
  await environment.files.write(script, SCRIPT);
  return {
    entry: { name: 'canary', command: '/bin/sh', args: [script, log], env: [] },
    received: async () => (await environment.files.read(log))?.toString('utf8') ?? '',
  };
}
