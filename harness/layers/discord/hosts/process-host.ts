import { basename, join } from 'node:path';
import type { GatewayAdapter } from '../../../config/gateway-adapter.ts';
import type { TargetGateway } from '../../../config/target-gateway.ts';
import { runToEnd } from '../../../runtime/run-to-end.ts';
import type { TargetEnvironment, TargetProcess } from '../../../runtime/runtime.ts';
import type { Host, Installation } from './host.ts';

export async function processHost(
  environment: TargetEnvironment,
  adapter: GatewayAdapter,
  launch: NonNullable<TargetGateway['process']>,
  { config, env, program }: Installation,
): Promise<Host> {
  const beside = (path: string): string => join(environment.paths.start, basename(path));
  await environment.files.write(beside(adapter.configPath), config, { mode: 0o600 });
  if (program) await environment.files.write(beside(program.path), program.content, { mode: 0o700 });
  const command = [
    ...launch.command.map((word) => (word === program?.path ? beside(word) : word)),
    ...adapter.args(beside(adapter.configPath)),
  ];
  let running: TargetProcess | undefined;
  return {
    start: async () => {
      running = await environment.spawn(command, { env: { ...launch.env, ...env } });
      return running;
    },
    terminate: async () => running?.signal('SIGTERM'),
    kill: () => environment.endProcesses('kill'),
    processIds: async () => (await environment.processes()).map(({ pid }) => pid),
    shell: async (script, args) => String((await runToEnd(environment, ['sh', '-c', script, 'sh', ...args])).stdout),
  };
}
