import { HarnessError } from '../../base/errors.ts';
import { type GatewayAdapter, type GatewayWorld, TOKEN_VARIABLE } from '../../config/gateway-adapter.ts';
import type { TargetGateway } from '../../config/target-gateway.ts';
import { resolvedImageOf } from '../../config/target-image.ts';
import { prepareHome } from '../../engine/launch.ts';
import type { Lab } from '../../engine/scenario.ts';
import { Halt, notApplicable } from '../../evidence/verdict.ts';
import { Changes } from '../../fakes/discord/changes.ts';
import { openRuntime } from '../../runtime/open-runtime.ts';
import type { PodPlace } from '../../runtime/pod/pod-place.ts';
import type { Place } from '../../runtime/runtime.ts';
import type { Chat } from './chats/chat.ts';
import { containerHost } from './hosts/container-host.ts';
import { type Installation, outputOf } from './hosts/host.ts';
import { processHost } from './hosts/process-host.ts';
import { Stage } from './stage.ts';
import { threadSections } from './thread-text.ts';

/** What the runtime gives every process, and a gateway would clear. */
const RUNTIME_VARIABLE = /^(TMPDIR|\w*_PROXY|\w*_CERTS?|\w*_CERT_(FILE|DIR)|\w*_CA_BUNDLE)=(.*)$/gim;

/**
 * Makes the target's gateway ready to start, with Discord on one side and the agent and its model on the other. It
 * takes over the fake Discord of an `earlier` one in the same place.
 */
export async function deploy(lab: Lab, earlier?: Stage): Promise<Stage> {
  const { target, notes } = lab;
  // Without the image, nobody knows whether it has a gateway.
  if (target.image) resolvedImageOf(target);
  const settings = target.gateway;
  if (!settings)
    throw new Halt(notApplicable('The target has no chat gateway. Name one in `gateway` or CANARY_GATEWAY.'));

  const changes = earlier?.changes ?? new Changes();
  // Deferred first, so that the token stays claimed until the gateway is gone.
  const live =
    settings.live && (await (await import('./chats/live-chat.ts')).LiveChat.open(lab, settings.live, changes));
  const loading = live ? undefined : import('../../fakes/discord/fake-discord.ts');
  const home = await prepareHome(live ? withNetwork(lab) : lab);
  const { place } = home;
  await loading;
  const chat = live ?? earlier?.chat ?? (await openFakeChat(lab, place, changes));
  const adapter: GatewayAdapter = (await import(settings.adapterPath)).default;
  notes.basis.push(live && !live.apiUrl ? 'real Discord' : live ? `Discord at ${live.apiUrl}` : 'fake Discord');
  notes.changes.push(...(adapter.changes ?? []));
  notes.facts.Gateway = `${adapter.name}, ${settings.process ? 'as a process' : "started by the image's stock command"}`;

  const [swapped, variables] = await Promise.all([
    chat.fake && adapter.compiledIn ? swapProgram(lab, place, chat.fake.port, programOf(settings, adapter)) : undefined,
    outputOf(place, ['env']),
  ]);
  const passedOn = [...String(variables).matchAll(RUNTIME_VARIABLE)].map((match) => [match[1], match.at(-1)]);
  const { config, env, mode } = adapter.configure({
    tokenVariable: TOKEN_VARIABLE,
    apiUrl: chat.apiUrl,
    channelId: chat.channelId,
    userId: chat.userId,
    agent: { command: home.command, cwd: place.paths.workspace, env: { ...Object.fromEntries(passedOn), ...home.env } },
    mode: modeToSelect(lab),
    settings: settings.settings,
    faults: settings.faults,
  });
  const install = { config, program: swapped?.program, env: { ...env, ...swapped?.env, [TOKEN_VARIABLE]: chat.token } };
  const host = settings.process
    ? await processHost(place, adapter, settings.process, install)
    : await containerHost(place as PodPlace, settings.configPath ?? adapter.configPath, install);

  const expect = { ...(mode && { mode }), ...settings.expect };
  const stage = new Stage({ lab, adapter, settings: { ...settings, expect }, home, chat, host, changes });
  lab.defer(async () => {
    const sections = threadSections(stage);
    notes.sections.push(...sections);
    const first = stage.scenes[0]?.threads[0];
    if (first)
      notes.facts['Gateway evidence'] =
        chat.link(first) ?? `${sections.length} threads of the fake Discord, as transcripts`;
    await stage.stop('kill');
  });
  return stage;
}

/** An agent with no config options gets its mode some other way, and a gateway's attempt would only be refused. */
function modeToSelect({ target, adapter }: Lab): GatewayWorld['mode'] {
  const id = target.isolation.mode;
  const hasOptions = [...target.expect.capabilities, ...(adapter.capabilities ?? [])].includes('configOptions');
  return id !== undefined && hasOptions ? { option: target.optionIds.mode ?? 'mode', id } : undefined;
}

/** Real Discord needs a route out, which a runtime otherwise has only for a live model. */
function withNetwork(lab: Lab): Lab {
  const place = async (): Promise<Place> => {
    const runtime = await openRuntime(lab.plan, { ...lab.target, model: 'live' }, 'discord');
    lab.defer(() => runtime.close());
    lab.notes.facts['Platform and runtime'] = runtime.description;
    return runtime.open('gateway');
  };
  return { ...lab, place };
}

async function openFakeChat(lab: Lab, place: Place, changes: Changes): Promise<Chat> {
  const [{ FakeDiscord }, { FakeChat }] = await Promise.all([
    import('../../fakes/discord/fake-discord.ts'),
    import('./chats/fake-chat.ts'),
  ]);
  const fake = await FakeDiscord.start({
    // The suite types faster than people do, so the global limit would be its doing. One check injects a 429.
    requestsPerSecond: Infinity,
    log: (line) => lab.transcript.add('discord', line),
    onChange: () => changes.notify(),
  });
  lab.defer(() => fake.close());
  lab.redactor.add(fake.token);
  fake.origin = await place.expose(fake);
  return new FakeChat(fake, lab.target.timeouts);
}

function programOf(settings: TargetGateway, adapter: GatewayAdapter): string {
  return settings.process?.command[0] ?? settings.program ?? adapter.program;
}

async function swapProgram(lab: Lab, place: Place, port: number, name: string): Promise<Omit<Installation, 'config'>> {
  const path = String(await outputOf(place, ['sh', '-c', 'command -v "$1"', 'sh', name])).trim();
  const original = path ? await outputOf(place, ['cat', path]) : undefined;
  if (!original?.length) {
    throw new HarnessError(
      `The gateway's program ${name} cannot be found or read. Give its path in \`gateway.program\`.`,
    );
  }
  const { substitute } = await import('../../fakes/discord/swap/substitute.ts');
  const { swap } = lab.target.gateway ?? {};
  const done = await substitute(original, {
    port,
    expose: (server) => place.expose(server),
    swaps: swap && [swap],
    onRefusedHost: (host) => lab.transcript.add('discord', `refused a connection to ${host}`),
  });
  lab.defer(() => done.close());
  const { facts, changes } = lab.notes;
  changes.push(`A throwaway copy of ${name} ran, in which ${done.description}`);
  facts['Gateway program'] = `sha256:${done.sha256.original}`;
  facts[`Gateway copy that ran (${done.swap} swap)`] = `sha256:${done.sha256.copy}`;
  return { env: done.env, program: { path, content: done.program } };
}
