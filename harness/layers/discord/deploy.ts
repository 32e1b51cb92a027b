import { HarnessError } from '../../base/errors.ts';
import { Changes } from '../../base/wait.ts';
import { type GatewayAdapter, type GatewayWorld, TOKEN_VARIABLE } from '../../config/gateway-adapter.ts';
import type { TargetGateway } from '../../config/target-gateway.ts';
import { resolvedImageOf } from '../../config/target-image.ts';
import { prepareEnvironment } from '../../engine/prepare-environment.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { notApplicable, VerdictError } from '../../evidence/verdict.ts';
import { openRuntime } from '../../runtime/open-runtime.ts';
import type { PodEnvironment } from '../../runtime/pod/pod-environment.ts';
import { runToEnd } from '../../runtime/run-to-end.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { Chat } from './chats/chat.ts';
import { GatewayDriver } from './gateway-driver.ts';
import { containerHost } from './hosts/container-host.ts';
import type { Installation } from './hosts/host.ts';
import { processHost } from './hosts/process-host.ts';
import { threadSections } from './thread-text.ts';

/** What the runtime gives every process, and a gateway would clear. */
const RUNTIME_VARIABLE = /^(TMPDIR|\w*_PROXY|\w*_CERTS?|\w*_CERT_(FILE|DIR)|\w*_CA_BUNDLE)=(.*)$/gim;

/**
 * Makes the target's gateway ready to start, with Discord on one side and the agent and its model on the other. It
 * takes over the fake Discord of an `earlier` one in the same environment.
 */
export async function deploy(context: ScenarioContext, earlier?: GatewayDriver): Promise<GatewayDriver> {
  const { target, notes } = context;
  // Without the image, nobody knows whether it has a gateway.
  if (target.image) resolvedImageOf(target);
  const settings = target.gateway;
  if (!settings)
    throw new VerdictError(notApplicable('The target has no chat gateway. Name one in `gateway` or CANARY_GATEWAY.'));

  const changes = earlier?.changes ?? new Changes();
  // Deferred first, so that the token stays claimed until the gateway is gone.
  const live =
    settings.live && (await (await import('./chats/live-chat.ts')).LiveChat.open(context, settings.live, changes));
  const loading = live ? undefined : import('../../fakes/discord/fake-discord.ts');
  const prepared = await prepareEnvironment(live ? withNetwork(context) : context);
  const { environment } = prepared;
  await loading;
  const chat = live ?? earlier?.chat ?? (await openFakeChat(context, environment, changes));
  const adapter: GatewayAdapter = (await import(settings.adapterPath)).default;
  notes.basis.push(live && !live.apiUrl ? 'real Discord' : live ? `Discord at ${live.apiUrl}` : 'fake Discord');
  notes.changes.push(...(adapter.changes ?? []));
  notes.facts.Gateway = `${adapter.name}, ${settings.process ? 'as a process' : "started by the image's stock command"}`;

  const [swapped, variables] = await Promise.all([
    chat.fake && adapter.compiledIn
      ? swapProgram(context, environment, chat.fake.port, programOf(settings, adapter))
      : undefined,
    runToEnd(environment, ['env']),
  ]);
  const passedOn = [...`${variables.stdout}`.matchAll(RUNTIME_VARIABLE)].map((match) => [match[1], match.at(-1)]);
  const { config, env, mode } = adapter.configure({
    tokenVariable: TOKEN_VARIABLE,
    apiUrl: chat.apiUrl,
    channelId: chat.channelId,
    userId: chat.userId,
    agent: {
      command: prepared.command,
      cwd: environment.paths.workspace,
      env: { ...Object.fromEntries(passedOn), ...prepared.env },
    },
    mode: modeToSelect(context),
    settings: settings.settings,
    faults: settings.faults,
  });
  const install = { config, program: swapped?.program, env: { ...env, ...swapped?.env, [TOKEN_VARIABLE]: chat.token } };
  const host = settings.process
    ? await processHost(environment, adapter, settings.process, install)
    : await containerHost(environment as PodEnvironment, settings.configPath ?? adapter.configPath, install);

  const expect = { ...(mode && { mode }), ...settings.expect };
  const driver = new GatewayDriver({
    context,
    adapter,
    settings: { ...settings, expect },
    prepared,
    chat,
    host,
    changes,
  });
  context.defer(async () => {
    const sections = threadSections(driver);
    notes.sections.push(...sections);
    const first = driver.threadLogs[0]?.threads[0];
    if (first)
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

async function openFakeChat(context: ScenarioContext, environment: TargetEnvironment, changes: Changes): Promise<Chat> {
  const [{ FakeDiscord }, { FakeChat }] = await Promise.all([
    import('../../fakes/discord/fake-discord.ts'),
    import('./chats/fake-chat.ts'),
  ]);
  const fake = await FakeDiscord.start({
    // The suite types faster than people do, so the global limit would be its doing. One check injects a 429.
    requestsPerSecond: Infinity,
    log: (line) => context.transcript.add('discord', line),
    onChange: () => changes.notify(),
  });
  context.defer(() => fake.close());
  context.redactor.add(fake.token);
  fake.origin = await environment.expose(fake);
  return new FakeChat(fake, context.target.timeouts);
}

function programOf(settings: TargetGateway, adapter: GatewayAdapter): string {
  return settings.process?.command[0] ?? settings.program ?? adapter.program;
}

async function swapProgram(
  context: ScenarioContext,
  environment: TargetEnvironment,
  port: number,
  name: string,
): Promise<Omit<Installation, 'config'>> {
  const path = String((await runToEnd(environment, ['sh', '-c', 'command -v "$1"', 'sh', name])).stdout).trim();
  const original = path ? (await runToEnd(environment, ['cat', path])).stdout.bytes : undefined;
  if (!original?.length) {
    throw new HarnessError(
      `The gateway's program ${name} cannot be found or read. Give its path in \`gateway.program\`.`,
    );
  }
  const { substitute } = await import('../../fakes/discord/swap/substitute.ts');
  const { swap } = context.target.gateway ?? {};
  const done = await substitute(original, {
    port,
    expose: (server) => environment.expose(server),
    swaps: swap && [swap],
    onRefusedHost: (host) => context.transcript.add('discord', `refused a connection to ${host}`),
  });
  context.defer(() => done.close());
  const { facts, changes } = context.notes;
  changes.push(`A throwaway copy of ${name} ran, in which ${done.description}`);
  facts['Gateway program'] = `sha256:${done.sha256.original}`;
  facts[`Gateway copy that ran (${done.swap} swap)`] = `sha256:${done.sha256.copy}`;
  return { env: done.env, program: { path, content: done.program } };
}
