import { basename } from 'node:path';
import { prepareHome } from '../../engine/launch.ts';
import type { Lab } from '../../engine/scenario.ts';
import { Halt, notApplicable } from '../../evidence/verdict.ts';
import { locateCli } from '../interactive/cli.ts';
import { discover } from './discover.ts';
import { readOverrides } from './overrides.ts';
import type { Program, Refused, Site } from './site.ts';

/** A target of the Vitest run, with the runtime, the model and the credentials that the other layers give it. */
export function targetSite(lab: Lab): Site {
  const { adapter, target, plan, redactor } = lab;
  const { cli, doctor } = adapter;
  if (target.onlyLayer || (!cli && !doctor?.command)) {
    throw new Halt(notApplicable(`The adapter ${adapter.name} names no \`cli\` of the agent's own.`));
  }
  if (target.image && doctor?.command) {
    throw new Halt(notApplicable(`The doctor's command for ${adapter.name} is one of this machine, not of the image.`));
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
    locate: () => (target.image ? inImage(lab) : onThisMachine()),
    open: () => lab.place(),
    async wire(place) {
      const { env, model } = await prepareHome({ ...lab, place: async () => place });
      return { env, model };
    },
  };
}

async function inImage(lab: Lab): Promise<Program | Refused> {
  const home = await prepareHome(lab, { loggedOut: true });
  const found = await locateCli(lab, home);
  await home.place.close();
  const { cli = '' } = lab.adapter;
  if (found) return { command: [found], env: lab.target.env };
  return { status: 'NOT_INSTALLED', command: [cli], diagnostic: `"${cli}" is not on the image's PATH.` };
}
