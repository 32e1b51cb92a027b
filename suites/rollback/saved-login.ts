import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { Agent, BARE_CLIENT } from '../../acp.ts';
import { withOnlyLogin } from '../../experimental/image.ts';
import { lacking, notSetUp } from '../../experimental/layer.ts';
import {
  attempt,
  fail,
  marker,
  notApplicable,
  type PreparedEnvironment,
  pass,
  prepareEnvironment,
  type ScenarioContext,
  type Verdict,
} from '../../layer.ts';

/** A login that is put in the home once, and must work from then on: a made-up one, or in live mode the user's. */
export class SavedLogin {
  /** Not the key of the ordinary turns, so that nothing else can stand in for it. */
  readonly #key = marker('login').toLowerCase().replaceAll('-', '');
  #absent: Verdict | undefined;
  #worked = false;

  /** Call it before anything else runs in the environment. */
  async save(context: ScenarioContext): Promise<void> {
    const { target, adapter } = context;
    if (target.model === 'live') {
      await prepareEnvironment(context);
      const hasFile = target.credentials.files.some((file) => existsSync(join(homedir(), file)));
      if (!hasFile && !target.image?.login)
        this.#absent = notApplicable('The credentials are variables, so the volumes hold none.');
      return;
    }
    const environment = await context.environment();
    context.redactor.add(this.#key);
    const login = adapter.savedLogin?.({ url: '', key: this.#key, paths: environment.paths }).login;
    for (const [path, content] of Object.entries(login ?? {})) {
      await environment.files.write(posix.join(environment.paths.home, path), content, { mode: 0o600 });
    }
    if (login) return;
    const advice = 'Give the adapter a `savedLogin`, or run `agent-canary login` and then with CANARY_MODEL=live.';
    this.#absent = notSetUp('login', `The adapter ${adapter.name} knows no way to save a made-up login.`, advice);
  }

  /** A turn with the login as the only credential. The context must come from `withoutLending`. */
  async use(context: ScenarioContext, advice: string): Promise<Verdict> {
    if (this.#absent) return this.#absent;
    const { value, stopped } = await attempt(this.#turn(context, await this.#prepare(context), advice));
    // To the other layers, an agent that wants a login lacks one. Here it has lost it.
    if (stopped && stopped.result !== 'fail' && !stopped.gap) return stopped;
    const verdict = stopped ? fail(`The saved login gave no turn. ${stopped.reason}`, advice, ...stopped.proof) : value;
    this.#worked ||= verdict.result === 'pass';
    if (this.#worked || context.target.model !== 'live') return verdict;
    // A real login that has expired looks the same as one that was not kept.
    return lacking('login', verdict.reason, 'Log in again, and repeat the run.', ...verdict.proof);
  }

  #prepare(context: ScenarioContext): Promise<PreparedEnvironment> {
    const { savedLogin } = context.adapter;
    const adapter: ScenarioContext['adapter'] = {
      ...context.adapter,
      scripted: savedLogin && ((world) => savedLogin({ ...world, key: this.#key })),
    };
    return prepareEnvironment({ ...context, adapter, target: withOnlyLogin(context.target) });
  }

  async #turn(context: ScenarioContext, prepared: PreparedEnvironment, advice: string): Promise<Verdict> {
    const agent = await Agent.spawn(context, { prepared, client: BARE_CLIENT });
    try {
      agent.accepted(await agent.initialize());
      const turn = await (await agent.newSession()).say();
      const { entry } = turn.exchange.response;
      if (!turn.replied) return fail(`With the saved login alone, a turn ${turn.shortfall}.`, advice, entry);
      if (!turn.script) return pass('With the saved login alone, a turn completed.', entry);
      const sent = turn.script.requests.some(({ headers }) => JSON.stringify(headers).includes(this.#key));
      if (sent) return pass('A turn completed, and its model request had the key of the saved login.', entry);
      return fail('A turn completed, but its model request lacks the key of the saved login.', advice, entry);
    } finally {
      await agent.stop('clean');
    }
  }
}

/** Preparing a home in live mode copies the login in, which would hide that an image has lost it. */
export function withoutLending(context: ScenarioContext): ScenarioContext {
  const { target, adapter } = context;
  return {
    ...context,
    adapter: { ...adapter, live: { ...adapter.live, files: {} } },
    target: {
      ...target,
      image: target.image && { ...target.image, login: undefined },
      credentials: { ...target.credentials, files: [] },
    },
  };
}
