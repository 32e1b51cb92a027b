import type { Adapter } from '../../config/adapter.ts';
import type { Target } from '../../config/target.ts';
import { runStandalone } from '../../engine/run-standalone.ts';
import { defineScenario, type ScenarioContext } from '../../engine/scenario.ts';
import { familyOf, type ModelVariables, scriptedWith, variablesOf } from './model-variables.ts';
import { firstContact, type Observation, refusesWithoutLogin, surveyModes } from './observe.ts';

export interface Subject {
  target: Target;
  /** The user's own, or else the generic one. */
  adapter: Adapter;
  /** For the generic adapter, the variables that the user adds. Undefined keeps the adapter's `scripted` as it is. */
  variables: ModelVariables | undefined;
  out: string;
}

export interface Study extends Observation {
  /** Those with which it was observed, unless its own adapter set them. */
  variables?: ModelVariables;
  refusedHosts: string[];
  /** Relative to the output folder. */
  transcript: string | undefined;
}

type Contact = Awaited<ReturnType<typeof firstContact>> & Pick<Study, 'variables'>;

/** All that starting the agent a few times can tell. It is redacted. */
export async function study({ target, adapter, variables, out }: Subject): Promise<Study> {
  let found: Partial<Study> = {};
  const scenario = defineScenario('observation', 'init.responds', async (context) => {
    const contact: Contact = variables ? await withFewestVariables(context, variables) : await firstContact(context);
    const { seen, session } = contact;
    if (session) {
      await surveyModes(session, seen);
      seen.needsLogin = await refusesWithoutLogin(context);
    }
    found = { ...context.redactor.value(seen), variables: contact.variables };
  });
  const { refusedHosts, transcripts } = await runStandalone({ target, adapter, layerId: 'init', out }, scenario);
  return { ...(found as Observation), refusedHosts, transcript: transcripts[0] };
}

/** Starts with every provider's variables, then keeps only those of the API that was called, if that still works. */
async function withFewestVariables(context: ScenarioContext, own: ModelVariables): Promise<Contact> {
  const contactWith = async (variables: ModelVariables): Promise<Contact> => ({
    ...(await firstContact({ ...context, adapter: { ...context.adapter, scripted: scriptedWith(variables) } })),
    variables,
  });
  const usual = variablesOf(context.adapter);
  const wide = await contactWith({ ...usual, ...own });
  if (!wide.session || !wide.seen.model) return wide;
  const hasAddress = Object.values(own).some((value) => value.includes('{url}'));
  const narrow = await contactWith(hasAddress ? own : { ...familyOf(wide.seen.model.api, usual), ...own });
  return narrow.session ? narrow : wide;
}
