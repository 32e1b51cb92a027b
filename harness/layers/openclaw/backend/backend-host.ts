import { HarnessError } from '../../../base/errors.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import type { TargetEnvironment } from '../../../runtime/runtime.ts';
import type { BackendOptions } from '../a2a.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { reserveGateway } from '../gateway/reserve.ts';
import { openLocalEnvironment } from '../local-environment.ts';
import { RecordingProxy } from '../recording-proxy.ts';
import { BackendDriver } from './backend-driver.ts';
import { BackendProcess } from './backend-process.ts';

/** The backend under test and its gateway, lent to one scenario at a time. */
export class BackendHost {
  readonly gateway: Gateway;
  /** The backend's. Files for it to send go in its workspace. */
  readonly environment: TargetEnvironment;
  readonly #context: ScenarioContext;
  #process: BackendProcess;

  private constructor(
    context: ScenarioContext,
    gateway: Gateway,
    environment: TargetEnvironment,
    process: BackendProcess,
  ) {
    this.#context = context;
    this.gateway = gateway;
    this.environment = environment;
    this.#process = process;
  }

  static async open(context: ScenarioContext, gateway: Gateway): Promise<BackendHost> {
    const environment = await openLocalEnvironment(context, 'backend');
    return new BackendHost(context, gateway, environment, await BackendProcess.start(context, environment));
  }

  /** A new backend with these options, the scenario's alone until it ends. */
  async driver(context: ScenarioContext, options: Partial<BackendOptions> = {}): Promise<BackendDriver> {
    const { startup, control, grace } = context.target.timeouts;
    await reserveGateway(context, this.gateway);
    if (this.#process.log.exit) this.#process = await BackendProcess.start(this.#context, this.environment);
    const process = this.#process;
    const proxy = await RecordingProxy.open(context, this.gateway.url);
    const problem = await process.callWithin(startup, 'create', {
      url: proxy.url,
      token: this.gateway.token,
      handshakeTimeoutMs: control,
      ...options,
    });
    if (problem)
      throw new HarnessError(`The backend could not be made: ${problem}. See "Your own backend" in docs/openclaw.md.`);
    const driver = new BackendDriver(context, this.gateway, proxy, process);
    context.defer(async () => {
      await driver.abandon();
      // A backend with no `close` would keep the port of its MCP server, and one that hangs would stall the next.
      if ((await process.callWithin(grace, 'close')) || options.sendFileMcp) await process.kill();
    });
    return driver;
  }
}
