import { Changes } from '../../base/wait.ts';
import { type GatewayAdapter, type GatewayWorld, TOKEN_VARIABLE } from '../../config/gateway-adapter.ts';
import type { GatewaySettings } from '../../config/gateway-features.ts';
import { namesAgentCommand, overlay } from '../../config/gateway-settings.ts';
import type { TargetGateway } from '../../config/target-gateway.ts';
import { resolvedImageOf } from '../../config/target-image.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { notApplicable, VerdictError } from '../../evidence/verdict.ts';
import type { ScriptedAgent } from '../../fakes/agent/scripted-agent.ts';
import type { FakeDiscord } from '../../fakes/discord/fake-discord.ts';
import { openRuntime } from '../../runtime/open-runtime.ts';
import type { PodEnvironment } from '../../runtime/pod/pod-environment.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import { defaultCommandVariables } from './agent-command.ts';
import { prepareRealAgent, prepareScriptedAgent } from './agents.ts';
import type { BotAccount, Chat } from './chats/chat.ts';
import { Features } from './features.ts';
import { GatewayDriver } from './gateway-driver.ts';
import { containerHost } from './hosts/container-host.ts';
import { processHost } from './hosts/process-host.ts';
import { swapProgram } from './swap-program.ts';
import { threadSections } from './thread-text.ts';

/** What there is before the gateway's config is written. */
export interface GatewaySurroundings {
  context: ScenarioContext;
  features: Features;
  fake: FakeDiscord;
  environment: TargetEnvironment;
  agentCommand: string[];
  /** Absent when the target's own agent is behind the gateway. */
  agent: ScriptedAgent | undefined;
}

export interface GatewaySetup {
  /** Laid over the generated config, in order. */
  settings?: (GatewaySettings | undefined)[];
  /** Variables of the gateway's own process. */
  env?: Record<string, string>;
}

export interface DeployOptions {
  /** With `scripted`, nothing that the user has said about the real agent applies, and nor does `gateway.settings`. */
  agent?: 'real' | 'scripted';
  /** It needs the fake Discord. */
  setUp?(surroundings: GatewaySurroundings): GatewaySetup | Promise<GatewaySetup>;
  /** Another gateway, whose fake Discord this one uses too. */
  joins?: GatewayDriver | undefined;
  /** Whom it logs in as, if not the fake's first bot. */
  bot?: BotAccount;
  /** The layer has another gateway, which the report's facts are about. */
  isExtra?: boolean;
}

/** The target's gateway, its adapter and its features. Halts as Not applicable if the target has none. */
export async function gatewayOf({
  target,
}: Pick<ScenarioContext, 'target'>): Promise<{ settings: TargetGateway; adapter: GatewayAdapter; features: Features }> {
  // Without the image, nobody knows whether it has a gateway.
  if (target.image) resolvedImageOf(target);
  const settings = target.gateway;
  if (!settings)
    throw new VerdictError(notApplicable('The target has no chat gateway. Name one in `gateway` or CANARY_GATEWAY.'));
  const adapter: GatewayAdapter = (await import(settings.adapterPath)).default;
  return { settings, adapter, features: new Features(adapter, target) };
}

/** Makes the target's gateway ready to start, with Discord on one side and an agent and its model on the other. */
export async function deploy(context: ScenarioContext, options: DeployOptions = {}): Promise<GatewayDriver> {
  const { notes } = context;
  const { settings, adapter, features } = await gatewayOf(context);
  const isScripted = options.agent === 'scripted';
  const changes = options.joins?.changes ?? new Changes();
  // Deferred first, so that the token stays claimed until the gateway is gone.
  const live =
    settings.live && (await (await import('./chats/live-chat.ts')).LiveChat.open(context, settings.live, changes));
  const loading = live ? undefined : import('../../fakes/discord/fake-discord.ts');
  const { prepared, agentEnv, agent } = isScripted
    ? await prepareScriptedAgent(context, changes)
    : await prepareRealAgent(live ? withNetwork(context) : context);
  const { environment, command } = prepared;
  await loading;
  const chat = live ?? (await openFakeChat(context, environment, changes, options));
  const { fake } = chat;
  notes.basis.push(live && !live.apiUrl ? 'real Discord' : live ? `Discord at ${live.apiUrl}` : 'fake Discord');
  notes.changes.push(...(adapter.changes ?? []));
  notes.facts.Gateway = `${adapter.name}, ${settings.process ? 'as a process' : "started by the image's stock command"}`;

  const setup = fake && (await options.setUp?.({ context, features, fake, environment, agentCommand: command, agent }));
  const program = settings.process?.command[0] ?? settings.program ?? adapter.program;
  const swapped =
    fake && adapter.compiledIn
      ? await swapProgram(context, environment, { name: program, port: fake.port, isReported: !options.isExtra })
      : undefined;
  const byDefault = isScripted ? undefined : defaultCommandVariables(context.target, features, command);
  const own = (setup?.settings ?? []).map((each) => each ?? {}).reduce(overlay, isScripted ? {} : settings.settings);
  const { config, env, mode } = adapter.configure({
    tokenVariable: TOKEN_VARIABLE,
    apiUrl: chat.apiUrl,
    channelId: chat.channelId,
    userId: chat.userId,
    agent: { command, cwd: environment.paths.workspace, env: agentEnv, isDefault: byDefault !== undefined },
    mode: isScripted ? undefined : modeToSelect(context),
    settings: own,
    faults: settings.faults,
  });
  const install = {
    config,
    program: swapped?.program,
    env: { ...env, ...byDefault, ...swapped?.env, ...setup?.env, [TOKEN_VARIABLE]: chat.token },
  };
  const host = settings.process
    ? await processHost(environment, adapter, settings.process, install)
    : await containerHost(environment as PodEnvironment, settings.configPath ?? adapter.configPath, install);

  const expect = isScripted ? {} : { ...(mode && { mode }), ...settings.expect };
  const startsDefaultCommand = byDefault !== undefined && !namesAgentCommand(own);
  const parts = { context, adapter, prepared, chat, host, changes, agent, startsDefaultCommand };
  const driver = new GatewayDriver({ ...parts, settings: { ...settings, settings: own, expect } });
  context.defer(async () => {
    const sections = threadSections(driver);
    notes.sections.push(...sections);
    const first = driver.threadLogs[0]?.threads[0];
    if (first && !options.isExtra)
      notes.facts['Gateway evidence'] =
        chat.link(first) ?? `${sections.length} threads of the fake Discord, as transcripts`;
    await driver.stop('kill');
  });
  return driver;
}

/** An agent with no config options gets its mode some other way, and a gateway's attempt would only be refused. */
function modeToSelect({ target, adapter }: ScenarioContext): GatewayWorld['mode'] {
  const id = target.isolation.mode;
  const hasOptions = [...target.expect.capabilities, ...(adapter.capabilities ?? [])].includes('configOptions');
  return id !== undefined && hasOptions ? { option: target.optionIds.mode ?? 'mode', id } : undefined;
}

/** Real Discord needs a route out, which a runtime otherwise has only for a live model. */
function withNetwork(context: ScenarioContext): ScenarioContext {
  const environment = async (): Promise<TargetEnvironment> => {
    const runtime = await openRuntime(context.plan, { ...context.target, model: 'live' }, 'discord');
    context.defer(() => runtime.close());
    context.notes.facts['Platform and runtime'] = runtime.description;
    return runtime.open('gateway');
  };
  return { ...context, environment };
}

async function openFakeChat(
  context: ScenarioContext,
  environment: TargetEnvironment,
  changes: Changes,
  { joins, bot }: DeployOptions,
): Promise<Chat> {
  const [{ FakeDiscord }, { FakeChat }] = await Promise.all([
    import('../../fakes/discord/fake-discord.ts'),
    import('./chats/fake-chat.ts'),
  ]);
  let fake = joins?.chat.fake;
  if (!fake) {
    const started = await FakeDiscord.start({
      // The suite types faster than people do, so the global limit would be its doing. One check injects a 429.
      requestsPerSecond: Infinity,
      log: (line) => context.transcript.add('discord', line),
      onChange: () => changes.notify(),
    });
    context.defer(() => started.close());
    started.origin = await environment.expose(started);
    fake = started;
  }
  const chat = new FakeChat(fake, context.target.timeouts, bot);
  context.redactor.add(chat.token);
  return chat;
}
