import pLimit, { type LimitFunction } from 'p-limit';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import { VerdictError } from '../../../evidence/verdict.ts';
import type { Gateway } from './gateway.ts';

const locks = new WeakMap<Gateway, LimitFunction>();

/**
 * Gives the scenario sole use of a running gateway until it ends. Every new chat session contacts the `send_file`
 * server, so scenarios that overlapped would change each other's results.
 */
export async function reserveGateway(context: ScenarioContext, gateway: Gateway): Promise<void> {
  const lock = locks.get(gateway) ?? pLimit(1);
  locks.set(gateway, lock);
  await new Promise<void>((granted) => {
    const released = new Promise<void>((release) => context.defer(release));
    void lock(() => {
      granted();
      return released;
    });
  });
  const died = await gateway.death();
  if (died) throw new VerdictError(died, 'gateway.stays-up');
}
