import pLimit from 'p-limit';
import { HarnessError } from '../../../base/errors.ts';
import type { Lab } from '../../../engine/scenario.ts';
import { Halt } from '../../../evidence/verdict.ts';
import type { Place } from '../../../runtime/runtime.ts';
import type { BackendOptions } from '../a2a.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { openLocalPlace } from '../local-place.ts';
import { Tap } from '../tap.ts';
import { BackendProcess } from './backend-process.ts';
import { Bench } from './bench.ts';

/**
 * The backend under test and its gateway, lent to one scenario at a time. Every new chat session contacts the
 * `send_file` server, so scenarios that overlapped would change each other's results.
 */
export class Workshop {
  readonly gateway: Gateway;
  /** The backend's. Files for it to send go in its workspace. */
  readonly place: Place;
  readonly #lab: Lab;
  readonly #lock = pLimit(1);
  #process: BackendProcess;

  private constructor(lab: Lab, gateway: Gateway, place: Place, process: BackendProcess) {
    this.#lab = lab;
    this.gateway = gateway;
    this.place = place;
    this.#process = process;
  }

  static async open(lab: Lab, gateway: Gateway): Promise<Workshop> {
    const place = await openLocalPlace(lab, 'backend');
    return new Workshop(lab, gateway, place, await BackendProcess.start(lab, place));
  }

  /** A new backend with these options, the scenario's alone until it ends. */
  async bench(lab: Lab, options: Partial<BackendOptions> = {}): Promise<Bench> {
    const { startup, control, grace } = lab.target.timeouts;
    await new Promise<void>((granted) => {
      const released = new Promise<void>((release) => lab.defer(release));
      void this.#lock(() => {
        granted();
        return released;
      });
    });
    const died = await this.gateway.death();
    if (died) throw new Halt(died, 'gateway.stays-up');
    if (this.#process.log.exit) this.#process = await BackendProcess.start(this.#lab, this.place);
    const process = this.#process;
    const tap = await Tap.open(lab, this.gateway.url);
    const problem = await process.callWithin(startup, 'create', {
      url: tap.url,
      token: this.gateway.token,
      handshakeTimeoutMs: control,
      ...options,
    });
    if (problem)
      throw new HarnessError(`The backend could not be made: ${problem}. See "Your own backend" in docs/openclaw.md.`);
    const bench = new Bench(lab, this.gateway, tap, process);
    lab.defer(async () => {
      await bench.abandon();
      // A backend with no `close` would keep the port of its MCP server, and one that hangs would stall the next.
      if ((await process.callWithin(grace, 'close')) || options.sendFileMcp) await process.kill();
    });
    return bench;
  }
}
