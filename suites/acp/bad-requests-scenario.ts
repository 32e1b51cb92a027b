import { randomBytes } from 'node:crypto';
import { answerOf, type Exchange, type Frame, NoAnswer, type Session } from '../../acp.ts';
import { advertises, configOptionsOf, listedModes, Prober } from '../../experimental/acp.ts';
import { quietPeriod } from '../../experimental/layer.ts';
import { conversation } from './conversation.ts';
import { defineScenario } from './layer.ts';

/** Some bad input, and a good request after it. */
export interface Provocation {
  /** By what was sent, in words. */
  answers: Map<string, Exchange | NoAnswer>;
  /** Responses that answer no request. */
  strays: Frame[];
  /** The first frame that was sent. */
  sent: Frame;
  afterwards: Exchange | NoAnswer;
}

export interface BadRequests {
  methods: Provocation;
  params: Provocation;
  sessions: Provocation;
  notification: Provocation;
  noise: Provocation;
}

type Requests = Record<string, [method: string, params: unknown]>;

/** An id in the agent's own format, so that it is refused for being unknown and not for its shape. */
function madeUpId({ id }: Session): string {
  const changed = id.replace(/[0-9a-z]{8}$/i, randomBytes(4).toString('hex'));
  return changed === id ? `${id}${randomBytes(4).readUInt32BE()}` : changed;
}

function aboutUnknownSessions(session: Session): Requests {
  const { agent, opened } = session;
  const [option] = configOptionsOf(opened.result);
  const modeId = listedModes(opened.result)?.values[0];
  const methods: [string, object | false | undefined][] = [
    ['session/prompt', { prompt: [{ type: 'text', text: 'Reply with the word yes.' }] }],
    ['session/set_config_option', option && { configId: option.id, value: option.values[0] }],
    ['session/set_mode', modeId !== undefined && { modeId }],
    ['session/load', advertises('loadSession', agent.initialized) && agent.sessionParams()],
    ['session/resume', advertises('resume', agent.initialized) && agent.sessionParams()],
  ];
  return Object.fromEntries(
    methods.flatMap(([method, params]) =>
      params ? [[`${method} for a made-up session`, [method, { sessionId: madeUpId(session), ...params }]]] : [],
    ),
  );
}

export const badRequests = defineScenario<BadRequests>('bad-requests', 'error.survives', async (context, record) => {
  await context.observation(conversation, 'session');
  const prober = new Prober(context);
  const good = await prober.goodRequest();

  /** The requests of one kind go out together, so that an agent which ignores them all costs one timeout. */
  const provoke = async (key: keyof BadRequests, send: (session: Session) => Requests | Frame): Promise<void> => {
    const outcome = await prober.attempt(async (session): Promise<Provocation> => {
      const { agent } = session;
      const { frames } = agent.connection;
      const from = frames.length;
      const sent = send(session);
      const requests = 'entry' in sent ? [] : Object.entries(sent);
      const answered = requests.map(async ([what, [method, params]]) => {
        // A prompt that is refused runs no turn.
        const answer = agent.request(method, params, method === 'session/prompt' ? { limit: 'control' } : {});
        return [what, await answerOf(answer)] as const;
      });
      const answers = new Map(await Promise.all(answered));
      // What is not a request has no answer to wait for.
      if (requests.length === 0) await quietPeriod();
      const afterwards = await answerOf(agent.request(good.method, good.params));
      const strays = frames
        .slice(from)
        .filter((frame) => frame.from === 'agent' && frame.kind === 'response' && !frame.partner);
      if (afterwards instanceof NoAnswer || afterwards.error) prober.discard();
      return { answers, strays, afterwards, sent: frames[from] as Frame };
    });
    if (outcome instanceof NoAnswer) throw outcome;
    record(key, outcome);
  };

  await provoke('methods', () => ({
    'An unknown method': ['canary/invalid_method', {}],
    'An unknown extension method': ['_canary/invalid_method', {}],
  }));
  await provoke('params', () => ({ 'session/new with no cwd': ['session/new', { mcpServers: [] }] }));
  await provoke('sessions', aboutUnknownSessions);
  await provoke('notification', ({ agent }) => agent.connection.notify('_canary/unknown_notification', {}));
  // Last, because what follows a line that is not JSON is not specified.
  await provoke('noise', ({ agent }) => agent.connection.sendNoise('This line is not JSON.'));
});
