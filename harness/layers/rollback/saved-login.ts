import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { Agent, BARE_CLIENT } from '../../acp/agent.ts';
import { marker } from '../../base/marker.ts';
import { withOnlyLogin } from '../../engine/credentials.ts';
import { type Home, prepareHome } from '../../engine/launch.ts';
import type { Lab } from '../../engine/scenario.ts';
import { fail, Halt, lacking, notApplicable, notSetUp, pass, type Verdict } from '../../evidence/verdict.ts';

/** A login that is put in the home once, and must work from then on: a made-up one, or in live mode the user's. */
export class SavedLogin {
  /** Not the key of the ordinary turns, so that nothing else can stand in for it. */
  readonly #key = marker('login').toLowerCase().replaceAll('-', '');
  #absent: Verdict | undefined;
  #worked = false;

  /** Call it before anything else runs in the place. */
  async save(lab: Lab): Promise<void> {
    const { target, adapter } = lab;
    if (target.model === 'live') {
      await prepareHome(lab);
      const hasFile = target.credentials.files.some((file) => existsSync(join(homedir(), file)));
      if (!hasFile && !target.image?.login)
        this.#absent = notApplicable('The credentials are variables, so the volumes hold none.');
      return;
    }
    const place = await lab.place();
    lab.redactor.add(this.#key);
    const login = adapter.savedLogin?.({ url: '', key: this.#key, paths: place.paths }).login;
    for (const [path, content] of Object.entries(login ?? {})) {
      await place.files.write(posix.join(place.paths.home, path), content, { mode: 0o600 });
    }
    if (login) return;
    const advice = 'Give the adapter a `savedLogin`, or run `agent-canary login` and then with CANARY_MODEL=live.';
    this.#absent = notSetUp('login', `The adapter ${adapter.name} knows no way to save a made-up login.`, advice);
  }

  /** A turn with the login as the only credential. The lab must come from `withoutLending`. */
  async use(lab: Lab, advice: string): Promise<Verdict> {
    if (this.#absent) return this.#absent;
    const verdict = await this.#turn(lab, await this.#homeOf(lab), advice).catch((error: unknown) => {
      // To the other layers, an agent that wants a login lacks one. Here it has lost it.
      if (!(error instanceof Halt && (error.failed || error.verdict.gap))) throw error;
      return fail(`The saved login gave no turn. ${error.message}`, advice, ...error.verdict.proof);
    });
    this.#worked ||= verdict.result === 'pass';
    if (this.#worked || lab.target.model !== 'live') return verdict;
    // A real login that has expired looks the same as one that was not kept.
    return lacking('login', verdict.reason, 'Log in again, and repeat the run.', ...verdict.proof);
  }

  #homeOf(lab: Lab): Promise<Home> {
    const { savedLogin } = lab.adapter;
    const adapter: Lab['adapter'] = {
      ...lab.adapter,
      scripted: savedLogin && ((world) => savedLogin({ ...world, key: this.#key })),
    };
    return prepareHome({ ...lab, adapter, target: withOnlyLogin(lab.target) });
  }

  async #turn(lab: Lab, home: Home, advice: string): Promise<Verdict> {
    const agent = await Agent.spawn(lab, { home, client: BARE_CLIENT });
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
export function withoutLending(lab: Lab): Lab {
  const { target, adapter } = lab;
  return {
    ...lab,
    adapter: { ...adapter, live: { ...adapter.live, files: {} } },
    target: {
      ...target,
      image: target.image && { ...target.image, login: undefined },
      credentials: { ...target.credentials, files: [] },
    },
  };
}
