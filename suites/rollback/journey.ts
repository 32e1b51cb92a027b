// The layer's one scenario: the baseline, the candidate and the baseline again, on one home and one workspace.

import { adapterOf, resolvedImageOf, switchImage } from '../../experimental/image.ts';
import { notApplicable, notVerified, type ScenarioContext, type Target, type Verdict } from '../../layer.ts';
import { defineScenario, type RollbackCheck, stop } from './layer.ts';
import { withoutLending } from './saved-login.ts';
import { Volumes } from './volumes.ts';

const NAME_ONE = 'Set CANARY_BASELINE to the last good image.';

export const journey = defineScenario<Record<RollbackCheck, Verdict>>(
  'journey',
  'baseline.health',
  async (context, record) => {
    const { target, notes } = context;
    const baseline = baselineOf(target);
    const { reference, digest, id } = resolvedImageOf(baseline);
    notes.facts['Rolled back to'] = `${reference} (${digest ?? id})`;
    notes.basis.push('one home and workspace for both images');
    if (id === resolvedImageOf(target).id) notes.basis.push('the image as its own baseline');

    // Before the environment is made, so that its folders belong to the baseline's user.
    await switchImage(context, baseline);
    const environment = await context.environment();
    const contextOf = async (version: Target): Promise<ScenarioContext> => ({
      ...context,
      target: { ...version, gateway: version.gateway && { ...version.gateway, live: undefined } },
      adapter: await adapterOf(version),
      // What the gateway says of itself belongs to the discord layer, which runs only one image.
      notes: { ...notes, facts: {}, sections: [] },
      environment: async () => environment,
    });
    const [old, candidate] = [await contextOf(baseline), await contextOf(target)];

    const volumes = new Volumes(record);
    // The pod has the volume of the candidate's login.
    await volumes.login.save({ ...old, target });
    await volumes.visit('baseline', withoutLending(old));
    await switchImage(context, target);
    await volumes.visit('upgrade', withoutLending(candidate));
    await switchImage(context, baseline);
    await volumes.visit('rollback', withoutLending(old));
  },
);

function baselineOf(target: Target): Target {
  if (!target.image) throw stop(notApplicable('The target is a process, so there is no image to roll back.'));
  const { id } = resolvedImageOf(target);
  const baseline = target.baseline?.target;
  if (!baseline?.image) {
    const reason = target.baseline ? 'The baseline is not an image' : 'No baseline is named';
    throw stop(notVerified(`${reason}, so there is nothing to roll back to.`, NAME_ONE));
  }
  // A self-test proves the canary's own steps, and for that one image is enough.
  if (resolvedImageOf(baseline).id === id && !target.selfTest) {
    throw stop(notVerified('The baseline is the same image as the candidate, so going back proves nothing.', NAME_ONE));
  }
  return baseline;
}
