import { Agent } from '../acp/agent.ts';
import { stringAt } from '../base/json.ts';
import { type Component, type Versions, versionIn } from '../base/versions.ts';
import type { Adapter } from '../config/adapter.ts';
import type { GatewayAdapter } from '../config/gateway-adapter.ts';
import type { RunPlan, Target } from '../config/target.ts';
import { LayerRun } from '../engine/layer-run.ts';
import { type PreparedEnvironment, prepareEnvironment } from '../engine/prepare-environment.ts';
import { runCommand } from '../engine/run-command.ts';
import { defineScenario, type ScenarioContext } from '../engine/scenario.ts';
import { locateCli } from '../layers/interactive/cli.ts';

const READERS: Record<
  Component,
  (context: ScenarioContext, prepared: PreparedEnvironment) => Promise<string | undefined>
> = {
  async agent(context, prepared) {
    if (context.target.speaks && !context.target.speaks.includes('acp'))
      return askVersion(context, prepared, context.target.command);
    const agent = await Agent.spawn(context, { prepared });
    return versionIn(stringAt((await agent.initialize()).result, 'agentInfo', 'version') ?? '');
  },

  async cli(context, prepared) {
    const cli = context.adapter.cli && (await locateCli(context, prepared));
    return cli ? askVersion(context, prepared, [cli]) : undefined;
  },

  async gateway(context, prepared) {
    const { gateway } = context.target;
    if (!gateway) return undefined;
    const adapter: GatewayAdapter = (await import(gateway.adapterPath)).default;
    const { command = [gateway.program ?? adapter.program], env = {} } = gateway.process ?? {};
    return askVersion(context, { ...prepared, env }, command);
  },
};

/** Asks the target's programs for their versions. One that gives none is left out: the layers will say what is wrong. */
export async function readVersions(
  plan: RunPlan,
  target: Target,
  adapter: Adapter,
  components: Component[],
): Promise<Versions> {
  const versions: Versions = {};
  // This needs no login, so even in a live run it gets no credentials and no network.
  const image = target.image && { ...target.image, login: undefined, volumes: undefined };
  const offline: Target = { ...target, model: 'scripted', image };
  const run = new LayerRun({ ...plan, out: plan.scratch.inside }, offline, adapter, 'versions');
  const scenario = defineScenario('versions', '', async (context) => {
    const prepared = await prepareEnvironment(context, { withoutServer: !components.includes('agent') });
    await Promise.allSettled(
      components.map(async (component) => {
        const version = await READERS[component](context, prepared);
        if (version) versions[component] = run.redactor.text(version);
      }),
    );
  });
  await run.recording(scenario).finished;
  await run.close();
  return versions;
}

async function askVersion(
  context: ScenarioContext,
  prepared: PreparedEnvironment,
  program: string[],
): Promise<string | undefined> {
  const { code, output } = await runCommand(context, prepared, [...program, '--version']);
  return code === 0 ? versionIn(output) : undefined;
}
