import { HarnessError } from '../../base/errors.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { runToEnd } from '../../runtime/run-to-end.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import type { Installation } from './hosts/host.ts';

interface Program {
  path: string;
  content: Buffer;
}

/** A layer starts many gateways of one target, and the program is large. */
const programs = new WeakMap<object, Promise<Program>>();

/** A copy of the gateway's program that talks to the fake Discord on this port. */
export async function swapProgram(
  context: ScenarioContext,
  environment: TargetEnvironment,
  { name, port, isReported }: { name: string; port: number; isReported: boolean },
): Promise<Omit<Installation, 'config'>> {
  const reading = programs.get(context.target) ?? readProgram(environment, name);
  programs.set(context.target, reading);
  const { path, content } = await reading;
  const { substitute } = await import('../../fakes/discord/swap/substitute.ts');
  const { swap } = context.target.gateway ?? {};
  const done = await substitute(content, {
    port,
    expose: (server) => environment.expose(server),
    swaps: swap && [swap],
    onRefusedHost: (host) => context.transcript.add('discord', `refused a connection to ${host}`),
  });
  context.defer(() => done.close());
  const { facts, changes } = context.notes;
  if (isReported) {
    changes.push(`A throwaway copy of ${name} ran, in which ${done.description}`);
    facts['Gateway program'] = `sha256:${done.sha256.original}`;
    facts[`Gateway copy that ran (${done.swap} swap)`] = `sha256:${done.sha256.copy}`;
  }
  return { env: done.env, program: { path, content: done.program } };
}

async function readProgram(environment: TargetEnvironment, name: string): Promise<Program> {
  const path = String((await runToEnd(environment, ['sh', '-c', 'command -v "$1"', 'sh', name])).stdout).trim();
  const content = path ? (await runToEnd(environment, ['cat', path])).stdout.bytes : undefined;
  if (content?.length) return { path, content };
  throw new HarnessError(
    `The gateway's program ${name} cannot be found or read. Give its path in \`gateway.program\`.`,
  );
}
