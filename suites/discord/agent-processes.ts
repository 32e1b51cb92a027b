import type { GatewayDriver } from '../../experimental/discord.ts';
import { notVerified } from '../../layer.ts';
import { stop } from './layer.ts';

/** Without /proc, `ps` shows a process's environment. */
const SHOW = 'for p; do cat "/proc/$p/environ" "/proc/$p/cmdline" || ps eww -o command= -p "$p"; echo; done';

/** Call it before a thread's first message. What it gives then finds the processes of that thread's agent. */
export async function watchForAgent(driver: GatewayDriver): Promise<() => Promise<string[]>> {
  const before = new Set(await driver.host.processIds());
  return async () => (await driver.host.processIds()).filter((pid) => !before.has(pid)).map(String);
}

export function noAgentProcess(): Error {
  const reason = "No new process appeared for the thread, so the canary cannot tell which one is the agent's.";
  return stop(notVerified(reason, 'This needs a gateway that keeps one agent process for each thread.'));
}

/** The variables and arguments of these processes. They can hold credentials, so they are never recorded. */
export async function startedWith(driver: GatewayDriver, pids: string[]): Promise<string[]> {
  return pids.length > 0 ? (await driver.host.shell(SHOW, pids)).split(/[\0\s]/).filter(Boolean) : [];
}

export async function killAll(driver: GatewayDriver, pids: string[]): Promise<void> {
  if (pids.length === 0) throw noAgentProcess();
  await driver.host.shell('kill -KILL "$@"', pids);
}
