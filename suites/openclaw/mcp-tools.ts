import { show } from '../../experimental/layer.ts';
import { type DirectRun, NAMES } from '../../experimental/openclaw.ts';
import { type Evidence, fail, notVerified, observed, pass, type RunContext, warn } from '../../layer.ts';
import { direct } from './direct-runs.ts';
import { blockedBy, defineTopic, stop } from './layer.ts';
import { startup } from './startup.ts';
import { describeEnding } from './traits.ts';

/** The port at which the gateway looks for the `send_file` server. */
export async function requireMcpPort({ observation }: RunContext): Promise<number> {
  const { mcpPort } = await observation(startup, 'gateway');
  if (mcpPort) return mcpPort;
  if ((await observation(startup, 'registration')).result === 'fail') throw stop(blockedBy('send-file.registered'));
  const advice = 'Register it with `openclaw mcp set`, as docs/openclaw.md shows.';
  throw stop(notVerified(`The attached gateway has no MCP server "${NAMES.mcpServer}" on its loopback.`, advice));
}

function offered({ turn }: DirectRun): Evidence {
  return observed(
    'tools in the model request',
    show(
      turn.requests[0]?.tools.map(({ name }) => name),
      1000,
    ),
  );
}

export const mcpTools = defineTopic({
  scenarios: [],
  checks: {
    async 'mcp.offered'(context) {
      await requireMcpPort(context);
      const { run, offer } = await context.observation(direct, 'newSession');
      if (offer === 'listed') return pass('The model was offered the tool.', offered(run));
      if (offer === 'behind tool_search') {
        const advice = 'Tell the model to search for it, or set `tools.toolSearch` to false in openclaw.json.';
        return warn(
          'The tool is not in the list of the model, which gets it only from `tool_search`.',
          advice,
          offered(run),
        );
      }
      const advice = "Look for the server's name in the gateway's output, and check the agent's `tools` settings.";
      return fail(
        'The server was up before the session began, and the model could not find its tool.',
        advice,
        offered(run),
      );
    },

    async 'mcp.late-server'(context) {
      await requireMcpPort(context);
      const [ending] = (await context.observation(direct, 'runs'))['a tool call'].endings;
      if (ending && ending.state !== 'final') {
        const advice = 'A server that is down should cost a session only its own tools.';
        return fail(`While the server was down, a run ended as ${describeEnding(ending)}.`, advice, ending.entry);
      }
      if ((await context.observation(direct, 'newSession')).offer === 'missing') return blockedBy('mcp.offered');
      const { run, offer } = await context.observation(direct, 'oldSession');
      if (offer !== 'missing')
        return pass('A session worked while the server was down, and got its tool later.', offered(run), ending?.entry);
      return warn(
        'A session that began while the server was down still lacked its tool several turns later.',
        'A backend has to serve MCP before the first `chat.send` of a context.',
        offered(run),
      );
    },
  },
});
