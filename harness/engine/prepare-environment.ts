import { posix } from 'node:path';
import { marker } from '../base/marker.ts';
import type { LaunchWithServer } from '../config/agent-server.ts';
import type { ScriptedModel } from '../config/model-script.ts';
import type { Traffic } from '../fakes/interception/traffic.ts';
import { startScriptedModel } from '../fakes/model/scripted-model.ts';
import type { TargetEnvironment } from '../runtime/runtime.ts';
import { startAgentServer } from './agent-server.ts';
import { connectScriptedModel } from './connect-scripted-model.ts';
import { lendCredentials } from './credentials.ts';
import { printStartCommand } from './debug/start-command.ts';
import { guessedVariables } from './guessed-variables.ts';
import { modelLog } from './model-log.ts';
import { noteModelRoute } from './model-route.ts';
import type { ScenarioContext } from './scenario.ts';
import { warmCaches } from './warm-caches.ts';

/** One for all scenarios, because the redactor searches every line for each value that it knows. */
export const MADE_UP_KEY = marker('key').toLowerCase().replaceAll('-', '');

/** An environment made ready for the target: its files are written and its model is listening. */
export interface PreparedEnvironment {
  environment: TargetEnvironment;
  /** The ACP command, with the adapter's arguments. */
  command: string[];
  env: Record<string, string>;
  /** Undefined in live mode, when logged out, and for an adapter with no way to a scripted model. */
  model: ScriptedModel | undefined;
  /** What the target has asked of other hosts, if the adapter intercepts. */
  traffic?: Traffic | undefined;
}

export interface PrepareOptions {
  /** No key, no credentials and no model. */
  loggedOut?: boolean;
  /** The agent will not be started, so neither is the server behind it. */
  withoutServer?: boolean;
  env?: Record<string, string> | undefined;
}

interface Connected {
  launch: LaunchWithServer;
  model?: ScriptedModel;
  traffic?: Traffic;
}

export async function prepareEnvironment(
  context: ScenarioContext,
  options: PrepareOptions = {},
): Promise<PreparedEnvironment> {
  const { adapter, target } = context;
  const environment = await context.environment();
  await warmCaches(context, environment);
  const { launch, model, traffic }: Connected = options.loggedOut
    ? { launch: adapter.loggedOut ?? {} }
    : await connectModel(context, environment);
  const server = !options.withoutServer && launch.server;
  const shared = server && (await startAgentServer(context, server, { ...launch.env, ...target.env }));
  await Promise.all(
    Object.entries({ ...shared, ...launch.files }).map(([path, content]) =>
      environment.files.write(posix.join(environment.paths.home, path), content),
    ),
  );
  const faults: Record<string, string> = target.faults.length > 0 ? { CANARY_FAULT: target.faults.join(',') } : {};
  const prepared = {
    environment,
    model,
    traffic,
    command: [...target.command, ...(launch.args ?? [])],
    env: {
      ...(model && guessedVariables(context, MADE_UP_KEY)),
      ...launch.env,
      ...target.env,
      ...faults,
      ...options.env,
    },
  };
  if (context.plan.debug && (target.image || environment.isKept)) printStartCommand(context, prepared, MADE_UP_KEY);
  return prepared;
}

async function connectModel(context: ScenarioContext, environment: TargetEnvironment): Promise<Connected> {
  const { adapter, target, notes } = context;
  if (target.model === 'live') {
    notes.basis.push('live model');
    const credentials = await lendCredentials(target, environment, context.redactor);
    // The user's own files win over the adapter's, which would otherwise replace a login with settings.
    const files = Object.entries(adapter.live?.files ?? {}).filter(
      ([path]) => !target.credentials.files.includes(path),
    );
    return {
      launch: { ...adapter.live, files: Object.fromEntries(files), env: { ...adapter.live?.env, ...credentials } },
    };
  }
  if (!adapter.scripted && !adapter.intercept) {
    notes.basis.push('no model');
    return { launch: {} };
  }
  notes.basis.push('scripted model');
  notes.changes.push(...(adapter.changes ?? []));
  const model = await startScriptedModel({
    dialect: adapter.dialect,
    ...modelLog(context),
  });
  context.defer(() => model.close());
  context.redactor.add(MADE_UP_KEY);
  const connected = await connectScriptedModel({
    adapter,
    environment,
    model,
    key: MADE_UP_KEY,
    log: (line) => context.transcript.add('network', line),
    defer: (cleanup) => context.defer(cleanup),
  });
  context.defer(() => {
    if (model.requests.length > 0) noteModelRoute(context, [...(connected.traffic?.modelHosts ?? [])]);
  });
  return { ...connected, model };
}
