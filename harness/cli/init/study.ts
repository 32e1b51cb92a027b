import type { Adapter } from '../../config/adapter.ts';
import type { Target } from '../../config/target.ts';
import { askedVariables, guessedVariables } from '../../engine/guessed-variables.ts';
import { runStandalone } from '../../engine/run-standalone.ts';
import { defineScenario, type ScenarioContext } from '../../engine/scenario.ts';
import { familyOf, keysFor, type ModelVariables, scriptedWith, variablesOf } from './model-variables.ts';
import { firstContact, type Observation, refusesWithoutLogin, surveyModelName, surveyModes } from './observe.ts';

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
  /** Whether it was observed through interception, unless its own adapter decided that. */
  intercepts?: boolean;
  refusedHosts: string[];
  /** Relative to the output folder. */
  transcript: string | undefined;
}

type Contact = Awaited<ReturnType<typeof firstContact>> & Pick<Study, 'variables' | 'intercepts'>;

/** All that starting the agent a few times can tell. It is redacted. */
export async function study({ target, adapter, variables, out }: Subject): Promise<Study> {
  let found: Partial<Study> = {};
  const scenario = defineScenario('observation', 'init.responds', async (context) => {
    const contact: Contact = variables ? await withFewestVariables(context, variables) : await firstContact(context);
    const { seen, session } = contact;
    if (session) {
      await surveyModes(session, seen);
      await surveyModelName(session, seen);
      await session.agent.prepared.environment.close();
      seen.needsLogin = await refusesWithoutLogin(context);
    }
    found = { ...context.redactor.value(seen), variables: contact.variables, intercepts: contact.intercepts };
  });
  const { refusedHosts, transcripts } = await runStandalone({ target, adapter, layerId: 'init', out }, scenario);
  return { ...(found as Observation), refusedHosts, transcript: transcripts[0] };
}

/** Starts with interception and every provider's variables, then keeps only what was used, if that still works. */
async function withFewestVariables(context: ScenarioContext, given: ModelVariables): Promise<Contact> {
  const contactWith = async (variables: ModelVariables, intercepts: boolean, generic = false): Promise<Contact> => {
    const intercept = intercepts ? {} : undefined;
    const adapter = { ...context.adapter, generic, scripted: scriptedWith(variables), intercept };
    return { ...(await firstContact({ ...context, adapter })), variables, intercepts };
  };
  const usual = { ...guessedVariables(context, '{key}'), ...variablesOf(context.adapter) };
  const wide = await contactWith({ ...usual, ...given }, true, true);
  const own = { ...askedVariables(context, '{key}'), ...given };
  wide.variables = { ...usual, ...own };
  if (!wide.session || !wide.seen.model) return wide;
  const { api, hosts } = wide.seen.model;
  const hasAddress = Object.values(given).some((value) => value.includes('{url}'));
  const used = hosts.length > 0 ? keysFor(hosts, usual) : familyOf(api, usual);
  const fewer = hasAddress && hosts.length === 0 ? own : { ...used, ...own };
  // An agent that takes the model's URL may still need interception, for its account or its login.
  for (const intercepts of hosts.length > 0 ? [true] : [false, true]) {
    const narrow = await contactWith(fewer, intercepts);
    if (narrow.session) return narrow;
  }
  return wide;
}
