import { posix } from 'node:path';
import { HarnessError } from '../base/errors.ts';
import { timeoutSignal } from '../base/running-time.mjs';
import { duration, pollUntil } from '../base/wait.ts';
import type { AgentServer } from '../config/agent-server.ts';
import { forwardTo, freePort } from '../runtime/ports.ts';
import { LoggedProcess } from './logged-process.ts';
import type { ScenarioContext } from './scenario.ts';

const POLL_MS = 200;

/**
 * Starts the server that an agent is a front for, and gives the files that both need. It has an environment of its own,
 * so that it outlives a restart of the agent and is not taken for one of the agent's children.
 */
export async function startAgentServer(
  context: ScenarioContext,
  server: AgentServer,
  env: Record<string, string>,
): Promise<Record<string, string>> {
  const { command, timeouts } = context.target;
  const environment = await context.environment();
  const port = await freePort();
  const files = server.files({ port, paths: environment.paths });
  for (const [path, content] of Object.entries(files))
    await environment.files.write(posix.join(environment.paths.home, path), content);
  const forward = await forwardTo(environment, port);
  context.defer(() => forward.close());
  const process = await environment.spawn(server.command(command), { env });
  process.stdin.end();
  const log = new LoggedProcess(context, 'server', process);

  const signal = timeoutSignal(timeouts.startup);
  const isReady = (): Promise<boolean> =>
    fetch(`http://127.0.0.1:${forward.port}${server.readyPath}`, { signal }).then(
      ({ ok }) => ok,
      () => false,
    );
  const inTime = await pollUntil(async () => log.exit !== undefined || isReady(), timeouts.startup, {
    intervalMs: POLL_MS,
  });
  if (inTime && !log.exit) return files;
  const what = log.exit ? log.ending : `was not ready after ${duration(timeouts.startup)}`;
  throw new HarnessError(`The server behind the agent ${what}. Its last output: ${log.lastLines().text}`);
}
