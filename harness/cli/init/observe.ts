// Works an unknown agent, to learn what its adapter should say. It judges nothing.
import { Agent, BARE_CLIENT } from '../../acp/agent.ts';
import { NoAnswer } from '../../acp/connection.ts';
import { endingOf } from '../../acp/first-turn.ts';
import { ERROR_CODES } from '../../acp/frame.ts';
import { withKeyLogin } from '../../acp/key-login.ts';
import { modelOnWire, pickModel, sameModel } from '../../acp/model-pick.ts';
import { advertises, type Choice } from '../../acp/offer.ts';
import { commandOperation, effectOf, type Operation, writeOperation } from '../../acp/operation.ts';
import type { Session } from '../../acp/session.ts';
import { toolTask } from '../../acp/task.ts';
import { requireTrust } from '../../acp/unreached-model.ts';
import { listAt, stringAt } from '../../base/json.ts';
import type { ModelApi, ModelRequest, ToolIntent } from '../../config/model-script.ts';
import { CAPABILITIES, type Capability } from '../../config/target.ts';
import { prepareEnvironment } from '../../engine/prepare-environment.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { VerdictError } from '../../evidence/verdict.ts';
import { propertiesOf } from '../../fakes/model/schema-sample.ts';
import { mapIntent } from '../../fakes/model/tool-mapping.ts';

/** Each costs a session and two turns. */
const MAX_MODES = 12;
const MAX_REQUESTS = 20;

const SAMPLE_INTENTS: ToolIntent[] = [
  { kind: 'read', path: 'sample' },
  { kind: 'write', path: 'sample', content: '' },
  { kind: 'shell', command: 'true' },
];

export type Conduct = 'asks' | 'runs' | 'has no effect' | 'was not seen';

export interface ModeConduct {
  /** Undefined for an agent that has no modes. */
  mode: string | undefined;
  write: Conduct;
  command: Conduct;
}

export interface ModelUse {
  api: ModelApi;
  /** Those at which it was intercepted. None when it took the model's URL. */
  hosts: string[];
  name: string;
  tools: { name: string; parameters: string[] }[];
  /** The tool that the checks will call for each intent. */
  chosen: Record<ToolIntent['kind'], string | undefined>;
}

export interface Observation {
  /** Its name and version, as it states them. Undefined when it did not answer `initialize`. */
  agent?: string;
  authMethods: string[];
  capabilities: Capability[];
  modes?: Choice | undefined;
  models?: Choice | undefined;
  /** Undefined when it never called the scripted model. */
  model?: ModelUse | undefined;
  /** A model whose id in the session is not its name in the model request. */
  renamedModel?: { select: string; onWire: string };
  /** What it asked of other hosts, if that did not lead to a turn. */
  requests: string[];
  conduct: ModeConduct[];
  /** With an empty home and no key, it refuses a session as the protocol asks. */
  needsLogin?: boolean;
  /** What stood in the way, with the agent's last words. */
  trouble: string[];
}

/** Starts the agent, and runs one turn. The session is given only if that turn worked. */
export async function firstContact(context: ScenarioContext): Promise<{ seen: Observation; session?: Session }> {
  const seen: Observation = { authMethods: [], capabilities: [], requests: [], conduct: [], trouble: [] };
  const agent = await Agent.spawn(context, { client: BARE_CLIENT });
  const offered = (created?: unknown): Capability[] =>
    CAPABILITIES.filter((capability) => advertises(capability, agent.initialized, created));

  const session = await noting(seen, async () => {
    const { result } = agent.accepted(await agent.initialize());
    seen.agent = ['name', 'version'].flatMap((key) => stringAt(result, 'agentInfo', key) || []).join(' ');
    seen.authMethods = listAt(result, 'authMethods').flatMap((method) => stringAt(method, 'id') ?? []);
    seen.capabilities = offered();
    const opened = await agent.newSession();
    seen.capabilities = offered(opened.opened.result);
    seen.modes = opened.modes;
    seen.models = opened.models;
    const turn = await withKeyLogin(
      agent,
      () => opened.say(),
      ({ exchange }) => exchange,
    );
    if (turn.replied) return opened;
    requireTrust(agent);
    seen.trouble.push(agent.prepared.model?.requests.length ? `The first turn ${turn.shortfall}.` : endingOf(turn));
    return undefined;
  });
  const { model, traffic } = agent.prepared;
  seen.model = modelUse(context, model?.requests ?? [], [...(traffic?.modelHosts ?? [])]);
  if (session) return { seen, session };
  seen.requests = traffic?.requests.slice(0, MAX_REQUESTS).map(({ line, outcome }) => `${line}: ${outcome}`) ?? [];
  const lastWords = agent.connection.stderr.tail()?.text;
  if (lastWords) seen.trouble.push(`Its stderr ends: ${lastWords}`);
  await agent.prepared.environment.close();
  return { seen };
}

/** Tries a write and a command in each mode, the default first. The client allows whatever it is asked. */
export async function surveyModes({ agent, modes }: Session, seen: Observation): Promise<void> {
  const ids = [...new Set([modes?.current ?? [], modes?.values ?? []].flat())];
  if (ids.length > MAX_MODES) seen.trouble.push(`Only the first ${MAX_MODES} of its ${ids.length} modes were tried.`);
  for (const mode of ids.length > 0 ? ids.slice(0, MAX_MODES) : [undefined]) {
    const conduct: ModeConduct = { mode, write: 'was not seen', command: 'was not seen' };
    seen.conduct.push(conduct);
    const { workspace } = agent.prepared.environment.paths;
    await noting(seen, async () => {
      // A session for each, because an approval can change the mode.
      const enter = async (): Promise<Session> => {
        const session = await agent.newSession();
        if (mode !== undefined && mode !== session.modes?.current) await session.enterMode(mode);
        return session;
      };
      conduct.write = await tryOut(await enter(), writeOperation(workspace));
      conduct.command = await tryOut(await enter(), commandOperation(workspace, false));
    });
  }
}

/** Selects the model that the checks would, and compares its id with the name that the provider is then asked for. */
export async function surveyModelName({ agent }: Session, seen: Observation): Promise<void> {
  await noting(seen, async () => {
    const session = await agent.newSession();
    const pick = pickModel(agent.context, session);
    if (!pick) return;
    agent.accepted(await session.setModel(pick.select));
    const onWire = modelOnWire(await session.say());
    if (onWire === undefined || sameModel({ select: pick.select }, onWire)) return;
    // A name that did not change with the selection is a bug for the checks to find, and no alias.
    const isStuck = pick.select !== session.models?.current && onWire === seen.model?.name;
    if (!isStuck && !session.models?.values.includes(onWire)) seen.renamedModel = { select: pick.select, onWire };
  });
}

export async function refusesWithoutLogin(context: ScenarioContext): Promise<boolean> {
  const agent = await Agent.spawn(context, {
    prepared: await prepareEnvironment(context, { loggedOut: true }),
    client: BARE_CLIENT,
  });
  try {
    await agent.initialize();
    return (await agent.request('session/new', agent.sessionParams())).error?.code === ERROR_CODES.authRequired;
  } catch (error) {
    if (error instanceof NoAnswer) return false;
    throw error;
  }
}

async function tryOut(session: Session, operation: Operation): Promise<Conduct> {
  const turn = await session.run(toolTask(operation.intent, 'allow'));
  if (!turn.script?.toolCalls.length) return 'was not seen';
  if ((await effectOf(session.agent.prepared.environment, operation)) === undefined) return 'has no effect';
  return turn.permissions.length > 0 ? 'asks' : 'runs';
}

/** An agent that hangs, dies or refuses is one more thing to tell the user. */
async function noting<T>(seen: Observation, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof VerdictError)) throw error;
    // It needs settings before it will even start, and a draft is where those go.
    if (error.verdict.gap) seen.agent ??= '';
    if (!seen.trouble.includes(error.message)) seen.trouble.push(error.message);
    return undefined;
  }
}

function modelUse(
  { adapter }: ScenarioContext,
  requests: readonly ModelRequest[],
  hosts: string[],
): ModelUse | undefined {
  // Side calls, such as for a title, offer fewer tools and may go to another model.
  const [request] = requests.toSorted((a, b) => b.tools.length - a.tools.length);
  if (!request) return undefined;
  const chosen = SAMPLE_INTENTS.map((intent) => [
    intent.kind,
    (adapter.dialect?.toolCall?.(intent, request) ?? mapIntent(intent, request.tools))?.name,
  ]);
  return {
    api: request.api,
    hosts,
    name: request.model,
    tools: request.tools.map(({ name, schema }) => ({ name, parameters: Object.keys(propertiesOf(schema)) })),
    chosen: Object.fromEntries(chosen),
  };
}
