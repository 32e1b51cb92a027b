import { Agent } from '../acp/agent.ts';
import { stringAt } from '../base/json.ts';
import { type Component, type Versions, versionIn } from '../base/versions.ts';
import type { Adapter } from '../config/adapter.ts';
import type { GatewayAdapter } from '../config/gateway-adapter.ts';
import type { RunPlan, Target } from '../config/target.ts';
import { type Home, prepareHome } from '../engine/launch.ts';
import { LayerRun } from '../engine/layer-run.ts';
import { runCommand } from '../engine/run-command.ts';
import { defineScenario, type Lab } from '../engine/scenario.ts';
import { locateCli } from '../layers/interactive/cli.ts';

const READERS: Record<Component, (lab: Lab, home: Home) => Promise<string | undefined>> = {
  async agent(lab, home) {
    if (lab.target.speaks && !lab.target.speaks.includes('acp')) return askVersion(lab, home, lab.target.command);
    const agent = await Agent.spawn(lab, { home });
    return versionIn(stringAt((await agent.initialize()).result, 'agentInfo', 'version') ?? '');
  },

  async cli(lab, home) {
    const cli = lab.adapter.cli && (await locateCli(lab, home));
    return cli ? askVersion(lab, home, [cli]) : undefined;
  },

  async gateway(lab, home) {
    const { gateway } = lab.target;
    if (!gateway) return undefined;
    const adapter: GatewayAdapter = (await import(gateway.adapterPath)).default;
    const { command = [gateway.program ?? adapter.program], env = {} } = gateway.process ?? {};
    return askVersion(lab, { ...home, env }, command);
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
  const scenario = defineScenario('versions', '', async (lab) => {
    const home = await prepareHome(lab);
    await Promise.allSettled(
      components.map(async (component) => {
        const version = await READERS[component](lab, home);
        if (version) versions[component] = run.redactor.text(version);
      }),
    );
  });
  await run.recording(scenario).finished;
  await run.close();
  return versions;
}

async function askVersion(lab: Lab, home: Home, program: string[]): Promise<string | undefined> {
  const { code, output } = await runCommand(lab, home, [...program, '--version']);
  return code === 0 ? versionIn(output) : undefined;
}
