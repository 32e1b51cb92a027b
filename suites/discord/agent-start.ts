import { sayTask } from '../../acp.ts';
import { AGENT_VARIABLES, type ChatTurn, gatewayOf } from '../../experimental/discord.ts';
import { joinWords, show } from '../../experimental/layer.ts';
import { type CheckContext, fail, fromFindings, notApplicable, observed, pass, type Verdict } from '../../layer.ts';
import { INHERITED } from './command-setup.ts';
import { awaitHandshake, opening } from './conversation.ts';
import { startExtraGateway } from './extra-gateways.ts';
import { blockedBy, defineScenario, defineTopic, stop } from './layer.ts';
import { plainGateway } from './scripted-gateway.ts';
import { findingsOf } from './scripted-turns.ts';
import { noAcpInLog } from './session.ts';
import { deployed } from './start.ts';

/** The arguments that an operator would write: those after the agent's own program, which `env` may come before. */
function ownArguments(command: readonly string[]): string[] {
  const isWrapped = /(^|\/)env$/.test(command[0] ?? '');
  return command.slice(isWrapped ? command.findIndex((word, at) => at > 0 && !/^-|=/.test(word)) + 1 : 1);
}

/** Whether the agent that the gateway started for this message answered it, or at least answered `initialize`. */
function hasStarted(turn: ChatTurn): boolean {
  const hello = turn.driver.log.callsSince(turn.entry, 'initialize')[0]?.response;
  return turn.answered || Boolean(turn.script?.requests.length) || (hello !== undefined && !hello.error);
}

const argsOnly = defineScenario<{ started: { turn: ChatTurn; args: string[] } }>(
  'args-only',
  'start.args-only',
  async (context, record) => {
    const { override } = (await gatewayOf(context)).features.require('agentCommand');
    const stock = await context.observation(opening, 'realMention');
    if (!stock.driver.startsDefaultCommand) throw stop(noDefaultCommand());
    if (!hasStarted(stock)) throw stop(await notStarted(context, stock, blockedBy('start.stock-command')));
    const args = ownArguments(stock.driver.prepared.command);
    const driver = await startExtraGateway(context, 'args-only', { setUp: () => ({ settings: [override({ args })] }) });
    await driver.run('args-only', async () => {
      const turn = await driver.send(sayTask(!driver.prepared.model));
      record('started', { args, turn: await awaitHandshake(turn) });
    });
  },
);

function noDefaultCommand(): Verdict {
  return notApplicable("The agent's command cannot come from the image's variable, so the config names it.");
}

/** `verdict` holds only if the agent starts with no gateway in between, and the log would have shown its start. */
async function notStarted(
  context: Pick<CheckContext, 'observation'>,
  turn: ChatTurn,
  verdict: Verdict,
): Promise<Verdict> {
  const { stopped } = await context.observation(deployed, 'direct');
  if (stopped && !stopped.gap) return blockedBy('mention.one-reply');
  return turn.driver.adapter.readLog || turn.script ? verdict : noAcpInLog();
}

export const agentStart = defineTopic({
  scenarios: [argsOnly],
  checks: {
    'start.stock-command': async (context) => {
      const { variable } = (await gatewayOf(context)).features.require('agentCommand');
      const turn = await context.observation(opening, 'realMention');
      if (!turn.driver.startsDefaultCommand) return noDefaultCommand();
      if (hasStarted(turn)) return pass(`The gateway started the command in ${variable}.`, ...turn.proof);
      if (!turn.driver.chat.threads().includes(turn.thread)) await context.observation(opening, 'working');
      const text = `With no command in its config, the gateway did not start the one in ${variable}. The thread shows ${turn.shown}.`;
      return notStarted(context, turn, fail(text, `Take the default command from ${variable}.`, ...turn.proof));
    },

    'start.args-only': async ({ observation }) => {
      const { turn, args } = await observation(argsOnly, 'started');
      const config = `With only \`args = ${JSON.stringify(args)}\` in the config,`;
      if (hasStarted(turn)) return pass(`${config} the agent started.`, ...turn.proof);
      const text = `${config} the agent did not start. Its default command is ${joinWords(turn.driver.prepared.command)}. The thread shows ${turn.shown}.`;
      const advice = "The gateway should keep the default command's first word, so that word must be the agent itself.";
      return fail(text, advice, ...turn.proof);
    },

    'start.command-only': async (context) => {
      (await gatewayOf(context)).features.require('agentCommand');
      const { agent } = await context.observation(plainGateway, 'gateway');
      const { args, entry } = agent.processes[0] ?? {};
      if (entry && args?.length === 0) return pass('The program that the config names got no argument.', entry);
      const text = `The program that the config names was started with the arguments ${show(args)}.`;
      return fail(text, 'When the config sets `command` and no `args`, pass none.', entry);
    },

    'start.environment': async ({ observation }) => {
      const gateway = await observation(plainGateway, 'gateway');
      const { environment, env: configured } = gateway.prepared;
      const [process] = gateway.agent.processes;
      const wanted = {
        HOME: environment.paths.home,
        ...configured,
        ...(gateway.features.present.inheritVariables && { [AGENT_VARIABLES.inherited]: INHERITED }),
      };
      const { workspace } = environment.paths;
      const cwd = gateway.agent.requests.find(({ method }) => method === 'session/new')?.params.cwd;
      const findings = findingsOf(
        [process?.entry],
        cwd !== workspace && `The session's \`cwd\` is ${show(cwd)}, not the configured folder.`,
        ...Object.entries(wanted).map(
          ([name, value]) =>
            process?.env[name] !== value && `The agent's ${name} is ${show(process?.env[name])}, not ${show(value)}.`,
        ),
      );
      const advice = "Give the agent the gateway's own HOME, and the folder and the variables that the config names.";
      if (findings.length > 0) return fromFindings(findings, advice);
      return pass(
        'The agent had its folder, its home and its variables.',
        observed('variables', show(wanted)),
        process?.entry,
      );
    },
  },
});
