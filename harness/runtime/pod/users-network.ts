import { readFile } from 'node:fs/promises';
import { usersNetwork } from '../process/variables.ts';
import type { PodEnvironment } from './pod-environment.ts';

const LOOPBACK_PROXY = /^(?<before>(?:\w+:\/\/)?(?:[^@/]*@)?)(?:localhost|127\.0\.0\.1):(?<port>\d+)/i;

/** The user's proxy and CA settings, made to work in a pod that has a network. They last while `environment` is open. */
export async function carryUsersNetwork(environment: PodEnvironment): Promise<Record<string, string>> {
  const carried: Record<string, string> = {};
  for (const [name, value] of Object.entries(usersNetwork())) {
    if (/proxy$/i.test(name) || name === 'NODE_USE_SYSTEM_CA') {
      const local = /^no_/i.test(name) ? undefined : LOOPBACK_PROXY.exec(value)?.groups;
      const origin = local && new URL(await environment.expose({ port: Number(local.port) }));
      carried[name] = origin ? value.replace(LOOPBACK_PROXY, `$<before>${origin.host}`) : value;
      continue;
    }
    // A folder of certificates is left out, and the image's own applies.
    const certificates = await readFile(value).catch(() => undefined);
    if (!certificates) continue;
    carried[name] = `${environment.paths.outside}/${name}.pem`;
    await environment.files.write(carried[name], certificates);
  }
  return carried;
}
