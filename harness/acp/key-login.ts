// Under interception, an agent that asks for a login gets one by a method that the made-up key can satisfy.
import { at, listAt, stringAt } from '../base/json.ts';
import type { Agent } from './agent.ts';
import { ERROR_CODES, type Exchange } from './frame.ts';

const TAKES_KEY = /api[\s_-]?key/i;
const NEEDS_PERSON = /oauth|browser|device|\bsso\b/i;

/** By the notes of a layer's run on a target: the method that an agent needed although it had opened its session. */
const neededForPrompts = new WeakMap<object, string>();

/** The ids of the offered login methods that take an API key and need no person. */
export function keyLogins(initialized: unknown): string[] {
  return listAt(initialized, 'authMethods').flatMap((method) => {
    const [id, type] = [stringAt(method, 'id'), stringAt(method, 'type')];
    const words = `${id} ${stringAt(method, 'name')}`;
    const isTerminal = type === 'terminal' || at(method, '_meta', 'terminal-auth') !== undefined;
    return id && !isTerminal && !NEEDS_PERSON.test(words) && (type === 'env_var' || TAKES_KEY.test(words)) ? id : [];
  });
}

/** Does the work, and again after each login while the agent asks for one. */
export async function withKeyLogin<T>(
  agent: Agent,
  work: () => Promise<T>,
  exchangeOf: (done: T) => Exchange,
): Promise<T> {
  if (!agent.prepared.traffic) return work();
  const { adapter, notes } = agent.context;
  const named = adapter.intercept?.authMethod;
  let done = await work();
  for (const methodId of named ? [named] : keyLogins(agent.initialized)) {
    const { error, method } = exchangeOf(done);
    if (error?.code !== ERROR_CODES.authRequired || agent.prepared.model?.requests.length !== 0) break;
    // A method that waits for a person after all is no failure of the agent's.
    const login = await agent.request('authenticate', { methodId }).catch(() => undefined);
    if (!login) break;
    if (login.error) continue;
    done = await work();
    if (exchangeOf(done).error) continue;
    notes.changes.push(`It was logged in with the made-up key, by the method ${methodId}`);
    if (method === 'session/prompt') neededForPrompts.set(notes, methodId);
  }
  return done;
}

/** Logs in ahead, if this target has been seen to refuse only its prompts. */
export async function logInForPrompts(agent: Agent): Promise<void> {
  const methodId = neededForPrompts.get(agent.context.notes);
  if (methodId && agent.prepared.traffic) await agent.request('authenticate', { methodId });
}
