import { type ChatTurn, type CommandOutcome, selectOption } from '../../experimental/discord.ts';
import { type JsonObject, show } from '../../experimental/layer.ts';
import { type Check, type Finding, fail, observed, pass, type Scenario } from '../../layer.ts';
import { type DiscordCheck, defineTopic } from './layer.ts';
import { defineScriptedScenario, type ScriptedGateway, type Where } from './scripted-gateway.ts';
import { ask, close, exitAgent, findingsOf, judge, open, plainly } from './scripted-turns.ts';

/** Discord counts characters, so these are too long also for a gateway that counts bytes or cuts between them. */
const MANY = Array.from({ length: 30 }, (_, index) => ({
  value: `provider/model-${index + 1}`,
  name: `${index + 1} ${'模型 é'.repeat(28)}`,
  description: `x${'非常に有能 🦜'.repeat(40)}`,
}));

interface Picking {
  picks: { turn: ChatTurn; findings: Finding[] };
}

const modelsCommand = ({ adapter }: ScriptedGateway): string => adapter.commands?.models ?? 'models';

/** Picks a value in the thread of a turn. Gives the findings that it was not offered, or that the agent was not told. */
async function pick(
  gateway: ScriptedGateway,
  turn: ChatTurn,
  what: string,
  value: string,
  command = modelsCommand(gateway),
): Promise<Finding[]> {
  const known = gateway.agent.requests.length;
  const { menu, picked } = await gateway.chat.pick(turn.thread, command, value);
  const proof = [observed(`answer to /${command}`, menu.text), picked && observed('answer to the pick', picked.text)];
  if (!picked?.ok) return findingsOf(proof, `${what} could not be picked. ${(picked ?? menu).text}`);
  const isTold = (): boolean => gateway.agent.requests.slice(known).some((request) => tells(request, value));
  return findingsOf(
    proof,
    !(await gateway.soon(isTold)) && `${what} was picked, and the agent was not told ${show(value)}.`,
  );
}

/** An agent with no config options takes `session/set_model`, or else a command in a prompt. */
function tells({ params, isAnswered, error }: ScriptedGateway['agent']['requests'][number], value: string): boolean {
  return isAnswered && !error && JSON.stringify(params).includes(`${value}"`);
}

function picking(
  name: string,
  owner: DiscordCheck,
  where: Where,
  run: (gateway: ScriptedGateway) => Promise<Picking['picks']>,
): Scenario<Picking> {
  return defineScriptedScenario<Picking>(
    name,
    owner,
    where,
    async (gateway, record) => void record('picks', await run(gateway)),
  );
}

async function offering(gateway: ScriptedGateway, ...configOptions: JsonObject[]): Promise<ChatTurn> {
  gateway.agent.configOptions = configOptions;
  return gateway.converse();
}

const many = picking('many-models', 'models.many', {}, async (gateway) => {
  const turn = await offering(gateway, selectOption('model', MANY));
  const findings = await pick(gateway, turn, 'The 3rd of 30 models', 'provider/model-3');
  if (findings.length > 0) return { turn, findings };
  const beyond = await pick(gateway, turn, 'The 28th of 30 models', 'provider/model-28');
  return { turn, findings: beyond.map((finding) => ({ ...finding, minor: !gateway.features.present.pagedMenus })) };
});

const grouped = picking('grouped-models', 'models.grouped', {}, async (gateway) => {
  const group = (name: string): JsonObject => ({ group: name, name, options: [{ value: `${name}/model`, name }] });
  const turn = await offering(gateway, {
    ...selectOption('model', [group('one'), group('two')]),
    currentValue: 'one/model',
  });
  return { turn, findings: await pick(gateway, turn, 'A model in a group', 'two/model') };
});

const legacy = picking('legacy-models', 'models.legacy', { needs: ['legacyModels'] }, async (gateway) => {
  const { agent } = gateway;
  const availableModels = ['old-one', 'old-two'].map((modelId) => ({ modelId, name: modelId }));
  const offer = { configOptions: undefined, models: { currentModelId: 'old-one', availableModels } };
  agent.once('session/new', (request) => agent.proceed(request, offer));
  agent.once('session/set_config_option', (request) => request.fail({ code: -32601, message: 'Method not found' }));
  agent.once('session/set_model', (request) => request.respond({}));
  const turn = await gateway.converse();
  return { turn, findings: await pick(gateway, turn, 'A model in `models`', 'old-two') };
});

const updated = picking('updated-models', 'models.updated', {}, async (gateway) => {
  const configOptions = [selectOption('model', ['scripted-small', 'added-in-a-turn'])];
  const turn = await ask(gateway, (prompt, answer) => {
    gateway.agent.configOptions = configOptions;
    prompt.update({ sessionUpdate: 'config_option_update', configOptions });
    plainly(prompt, answer);
  });
  const findings = await pick(gateway, turn, 'A model that an update added', 'added-in-a-turn');
  await exitAgent(gateway, turn);
  gateway.agent.configOptions = [selectOption('model', ['scripted-small', 'added-by-a-load'])];
  await gateway.converse(turn.thread);
  return {
    turn,
    findings: [...findings, ...(await pick(gateway, turn, 'A model that a load offered', 'added-by-a-load'))],
  };
});

const modes = picking('modes', 'modes.pick', { needs: ['optionMenu'] }, async (gateway) => {
  const { command, category } = gateway.features.require('optionMenu');
  const turn = await offering(
    gateway,
    selectOption('model', ['scripted-small']),
    selectOption(category, ['build', 'plan']),
  );
  return { turn, findings: await pick(gateway, turn, `A choice in /${command}`, 'plan', command) };
});

const busy = defineScriptedScenario<{ menu: CommandOutcome }>(
  'busy-menu',
  'models.mid-turn',
  {},
  async (gateway, record) => {
    const opened = await open(gateway);
    record('menu', await gateway.chat.command(opened.turn.thread, modelsCommand(gateway)));
    await close(opened);
  },
);

function reaches(scenario: Scenario<Picking>, advice: string): Check {
  return async ({ observation }) => {
    const { turn, findings } = await observation(scenario, 'picks');
    const explained = findings.map((finding) => ({
      ...finding,
      cause: { explainedBy: ['models.menu', 'models.pick'] },
    }));
    return judge(explained, advice, 'The menu offered the choice, and the pick reached the agent.', turn);
  };
}

export const menus = defineTopic({
  scenarios: [many, grouped, legacy, updated, modes, busy],
  checks: {
    'models.many': reaches(many, 'Give the menu pages of 25, and cut each label and description to 100 characters.'),
    'models.grouped': reaches(grouped, 'An entry of `options` may be a group that has `options` of its own.'),
    'models.legacy': reaches(legacy, 'Read `models.availableModels` when there are no `configOptions`.'),
    'models.updated': reaches(
      updated,
      'Take the options from each `config_option_update`, and from the result of a load.',
    ),
    'modes.pick': reaches(modes, "Offer the option of the command's category, and send the pick to the agent."),
    'models.mid-turn': async ({ observation }) => {
      const { ok, text } = await observation(busy, 'menu');
      if (ok) return pass('The command was answered during the turn.', observed('answer', text));
      return fail(
        `During a turn: ${text}`,
        'Answer the command without waiting for the turn.',
        observed('answer', text),
      );
    },
  },
});
