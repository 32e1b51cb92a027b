// Options and modes are set and mis-set. No model is needed.

import { type Exchange, NoAnswer, type Session } from '../../acp.ts';
import { type ConfigOption, configOptionsOf, listedModes, optionChoice, Prober } from '../../experimental/acp.ts';
import { conversation } from './conversation.ts';
import { defineScenario, step } from './layer.ts';

export const NO_SUCH = 'canary-no-such-thing';

export interface BadOption {
  before: ConfigOption;
  unknownId: Exchange;
  unknownValue: Exchange;
  /** The options afterwards, where the agent has another option with which to ask for them. */
  after: Exchange | undefined;
}

export interface OptionChange {
  id: string;
  value: string;
  /** The options before. */
  before: ConfigOption[];
  answer: Exchange;
}

export interface ModeChange {
  id: string;
  answer: Exchange;
  /** The options afterwards, if one of them mirrors the mode. */
  after: Exchange | undefined;
}

interface Settings {
  /** Two sessions, opened one after the other. */
  twins: [Session, Session];
  badOption: BadOption | NoAnswer | undefined;
  badMode: Exchange | NoAnswer | undefined;
  modeChanges: ModeChange[] | NoAnswer;
  optionChanges: OptionChange[] | NoAnswer;
}

export const settings = defineScenario<Settings>('settings', 'session.new', async (context, record) => {
  await context.observation(conversation, 'session');
  const prober = new Prober(context, { shared: 'last' });
  const twins = await prober.attempt(
    async (session): Promise<Settings['twins']> => [session, await session.agent.newSession()],
  );
  if (twins instanceof NoAnswer) throw twins;
  record('twins', twins);
  // Each probe has a session to itself, so that a bad value which is accepted spoils no other.
  const probe = <T>(work: (session: Session) => Promise<T>): Promise<T | NoAnswer> =>
    prober.attempt(async ({ agent }) => work(await step('session.new', () => agent.newSession())));
  const offered = twins[0].opened.result;
  const hasOptions = selectable(configOptionsOf(offered)).length > 0;
  const hasModes = listedModes(offered) !== undefined;

  record('optionChanges', hasOptions ? await probe(changeOptions) : []);
  record('modeChanges', hasModes ? await probe(changeModes) : []);
  record('badOption', hasOptions ? await probe(setBadOption) : undefined);
  record('badMode', hasModes ? await probe((session) => session.setMode(NO_SUCH)) : undefined);
});

/** The options that are sound enough to set. `config.valid` reports the others. */
function selectable(options: ConfigOption[]): ConfigOption[] {
  const alone = ({ id }: ConfigOption): boolean => options.filter((other) => other.id === id).length === 1;
  return options.filter((option) => alone(option) && option.values.some((value) => value === option.current));
}

/** ACP has no request that only reads the options, so another option is set to the value that it has. */
async function readOptions(session: Session, besides: string): Promise<Exchange | undefined> {
  const other = selectable(session.options).find(({ id }) => id !== besides);
  return other && session.setOption(other.id, String(other.current));
}

async function changeOptions(session: Session): Promise<OptionChange[]> {
  const changes: OptionChange[] = [];
  const set = async (id: string, value: string): Promise<void> => {
    const before = session.options;
    changes.push({ id, value, before, answer: await session.setOption(id, value) });
  };
  // The model goes last, since it decides which other options exist.
  const isModel = ({ id }: ConfigOption): number => Number(id === session.models?.optionId);
  for (const { id } of selectable(session.options).sort((a, b) => isModel(a) - isModel(b))) {
    const option = selectable(session.options).find((each) => each.id === id);
    if (!option) continue;
    const { current, values } = option;
    if (changes.length === 0) await set(id, String(current));
    const other = values.find((value) => value !== current);
    if (other !== undefined) await set(id, other);
  }
  return changes;
}

async function changeModes(session: Session): Promise<ModeChange[]> {
  const mirror = optionChoice(session.opened.result, 'mode', session.agent.context.target.optionIds.mode)?.optionId;
  const changes: ModeChange[] = [];
  for (const id of session.modes?.values ?? []) {
    const answer = await session.setMode(id);
    changes.push({ id, answer, after: mirror && !answer.error ? await readOptions(session, mirror) : undefined });
  }
  return changes;
}

async function setBadOption(session: Session): Promise<BadOption | undefined> {
  // Some agents take any name as a model on purpose, for models that they do not list.
  const options = selectable(session.options);
  const option = options.find(({ id }) => id !== session.models?.optionId) ?? options[0];
  if (!option) return undefined;
  const fresh = configOptionsOf((await readOptions(session, option.id))?.result);
  const before = fresh.find(({ id }) => id === option.id) ?? option;
  const unknownId = await session.setOption(NO_SUCH, String(before.current));
  const unknownValue = await session.setOption(before.id, NO_SUCH);
  return { before, unknownId, unknownValue, after: await readOptions(session, before.id) };
}
