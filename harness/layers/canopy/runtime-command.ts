import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { RUNTIME_FAULTS } from '../../../fixtures/control-runtime/faults.mjs';
import { UsageError } from '../../base/errors.ts';
import { pick } from '../../base/suggest.ts';
import type { RuntimeStep } from '../../config/canopy-schema.ts';
import type { RunPlan } from '../../config/target.ts';
import type { Account } from '../../fakes/canopy/records.ts';
import { resolveCommand } from '../../runtime/command/resolve-command.ts';
import type { TargetEnvironment, TargetProcess } from '../../runtime/runtime.ts';

const CONTROL = fileURLToPath(new URL('../../../fixtures/control-runtime/main.mjs', import.meta.url));

export interface RuntimeCommand {
  command: string[];
  env: Record<string, string>;
  secrets?: string[];
}

/** CANARY_CANOPY_FAULT names faults of both the control runtime and the fake node. */
export function chosenFaults(): { runtime: string[]; node: string[] } {
  const words = (process.env.CANARY_CANOPY_FAULT ?? '').split(/[\s,]+/).filter(Boolean);
  const known = Object.keys(RUNTIME_FAULTS);
  return {
    runtime: words.flatMap((word) => pick(word, known) ?? []),
    node: words.filter((word) => !pick(word, known)),
  };
}

/** CanopyKit's daemon queues work for an agent, and neither claims nor replies. */
export function defaultSteps(command: string | string[] = []): RuntimeStep[] {
  const line = [command].flat().join(' ');
  if (!/(^|[\s/\\"'])canopykit(\.exe)?["']?\s+run(\s|$)/i.test(line)) return ['claim', 'reply'];
  return /\s--mark-seen\b/.test(line) ? ['move-cursor', 'mark-seen'] : ['move-cursor'];
}

export function stepsOf({ canopy }: RunPlan): RuntimeStep[] {
  return canopy?.runtime?.does ?? defaultSteps(canopy?.runtime?.command);
}

export async function runtimeCommand(plan: RunPlan): Promise<RuntimeCommand> {
  const { canopy, root } = plan;
  const { command, env = {} } = canopy?.runtime ?? {};
  const faults = chosenFaults().runtime;
  if (!command) {
    const control = { CANARY_CANOPY_FAULT: faults.join(','), CONTROL_RUNTIME_DOES: stepsOf(plan).join(',') };
    return { command: [process.execPath, CONTROL], env: { ...env, ...control } };
  }
  if (faults.length > 0) {
    throw new UsageError(`${faults[0]} is a fault of the control runtime, but canopy.runtime.command is set.`);
  }
  const where = 'canopy.runtime.command';
  const resolved = await resolveCommand(command, { root, env: { ...process.env, ...env }, where });
  return {
    command: resolved.command,
    env: { ...resolved.env, ...env, PATH: resolved.env.PATH },
    secrets: resolved.secrets,
  };
}

/** Starts one copy as one agent. It learns where the fake is from variables, or from `{name}` in its command. */
export async function startRuntime(
  environment: TargetEnvironment,
  runtime: RuntimeCommand,
  { url, agent, channelId }: { url: string; agent: Account; channelId: string },
): Promise<TargetProcess> {
  const inHome = (name: string): string => posix.join(environment.paths.home, name);
  const files = { api_key_file: inHome('api-key'), config: inHome('canopykit.json'), data_dir: inHome('data') };
  const config = {
    base_url: url,
    api_key: agent.key,
    event_poll_interval_seconds: 1,
    watched_channel_ids: [channelId],
    agent_handles: [agent.username],
    agent_user_ids: [agent.id],
  };
  await environment.files.write(files.api_key_file, agent.key, { mode: 0o600 });
  await environment.files.write(files.config, JSON.stringify(config), { mode: 0o600 });
  await environment.files.mkdir(files.data_dir);

  const values = new Map(Object.entries({ ...files, base_url: url, api_key: agent.key, agent_id: agent.username }));
  const fill = (text: string): string => text.replace(/\{(\w+)\}/g, (whole, name) => values.get(name) ?? whole);
  const env = {
    ...Object.fromEntries(Object.entries(runtime.env).map(([name, value]) => [name, fill(value)])),
    ...Object.fromEntries([...values].map(([name, value]) => [`CANOPY_${name.toUpperCase()}`, value])),
    CANOPYKIT_API_KEY: agent.key,
  };
  return environment.spawn(runtime.command.map(fill), { env });
}
