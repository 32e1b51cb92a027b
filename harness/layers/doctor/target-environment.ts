import { basename } from 'node:path';
import { prepareEnvironment } from '../../engine/prepare-environment.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { notApplicable, VerdictError } from '../../evidence/verdict.ts';
import { locateCli } from '../interactive/cli.ts';
import { discover } from './discover.ts';
import type { DoctorEnvironment, Program, Refused } from './environment.ts';
import { readOverrides } from './overrides.ts';

/** A target of the Vitest run, with the runtime, the model and the credentials that the other layers give it. */
export function targetDoctorEnvironment(context: ScenarioContext): DoctorEnvironment {
  const { adapter, target, plan, redactor } = context;
  const { cli, doctor } = adapter;
  if (target.onlyLayer || (!cli && !doctor?.command)) {
    throw new VerdictError(notApplicable(`The adapter ${adapter.name} names no \`cli\` of the agent's own.`));
  }
  if (target.image && doctor?.command) {
    throw new VerdictError(
      notApplicable(`The doctor's command for ${adapter.name} is one of this machine, not of the image.`),
    );
  }
  const simulation = target.faults.find((fault) => doctor?.simulations?.[fault]);

  const onThisMachine = (): Promise<Program | Refused> => {
    const [first = ''] = target.command;
    const named =
      readOverrides(adapter.name, process.env, plan.typedIn ?? plan.root).command ?? (basename(first) === cli && first);
    const command = doctor?.simulations?.[simulation ?? '']?.command ?? (named ? [named] : undefined);
    const PATH = target.env.PATH ?? process.env.PATH;
    return discover(adapter, { root: plan.typedIn ?? plan.root, env: { ...process.env, PATH }, command });
  };
  return {
    adapter,
    redactor,
    simulation,
    local: !target.image,
    locate: () => (target.image ? inImage(context) : onThisMachine()),
    open: () => context.environment(),
    async wire(environment) {
      const { env, model } = await prepareEnvironment({ ...context, environment: async () => environment });
      return { env, model };
    },
  };
}

async function inImage(context: ScenarioContext): Promise<Program | Refused> {
  const prepared = await prepareEnvironment(context, { loggedOut: true });
  const found = await locateCli(context, prepared);
  await prepared.environment.close();
  const { cli = '' } = context.adapter;
  if (found) return { command: [found], env: context.target.env };
  return { status: 'NOT_INSTALLED', command: [cli], diagnostic: `"${cli}" is not on the image's PATH.` };
}
