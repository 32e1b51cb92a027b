import { Agent, BARE_CLIENT } from '../../acp.ts';
import { type ChatTurn, deploy, type GatewayDriver } from '../../experimental/discord.ts';
import type { PodEnvironment } from '../../experimental/image.ts';
import { quietPeriod } from '../../experimental/layer.ts';
import { Conversation, isPassing, Steps } from '../../experimental/rollback.ts';
import {
  attempt,
  fromFindings,
  notApplicable,
  pass,
  prepareEnvironment,
  type ScenarioContext,
  type Verdict,
  warn,
} from '../../layer.ts';
import { forgetting, recall } from '../discord/conversation.ts';
import { withCauseOfStep } from './causes.ts';
import { awaitHealthy, stockHealth } from './health.ts';
import type { RollbackCheck } from './layer.ts';
import { SavedLogin } from './saved-login.ts';

type Step = 'baseline' | 'upgrade' | 'rollback';

const ADVICE: Record<Step, string> = {
  baseline: 'The candidate had not run yet. Name a baseline that works in CANARY_BASELINE.',
  upgrade: 'Have the candidate read what the baseline left in the home, where it left it.',
  rollback: 'The candidate changed something in the home that the baseline needs. Keep the old form readable.',
};

/** What the images leave for each other: sessions, a thread and a login. Each one that visits has to take them up. */
export class Volumes {
  readonly login = new SavedLogin();
  readonly #steps = new Steps<RollbackCheck>();
  readonly #record: (id: RollbackCheck, verdict: Verdict) => void;
  readonly #sessions = { baseline: new Conversation(), upgrade: new Conversation(), rollback: new Conversation() };
  #lastDriver: GatewayDriver | undefined;
  #thread: ChatTurn | undefined;

  constructor(record: (id: RollbackCheck, verdict: Verdict) => void) {
    this.#record = record;
  }

  async visit(step: Step, context: ScenarioContext): Promise<void> {
    context.transcript.add('canary', `step ${step}: ${context.target.image?.reference}`);
    const take = async (id: RollbackCheck, needs: RollbackCheck[], work: () => Promise<Verdict>): Promise<void> =>
      this.#record(id, withCauseOfStep(id, await this.#steps.take(id, needs, work)));
    /** The candidate is not blamed for what the baseline cannot do by itself. */
    const since = (aspect: 'session' | 'thread' | 'credentials'): RollbackCheck[] =>
      step === 'baseline' ? [] : [`baseline.${aspect}`];

    const driver = context.target.gateway && (await deploy(context, { joins: this.#lastDriver }));
    this.#lastDriver = driver ?? this.#lastDriver;
    const prepared = driver?.prepared ?? (await prepareEnvironment(context));
    let agent: Agent | undefined;
    const start = async (): Promise<Agent> => {
      await agent?.stop('clean');
      agent = undefined;
      agent = await Agent.start(context, { prepared, client: BARE_CLIENT });
      return agent;
    };

    await take(`${step}.health`, [], () => health(context, driver, start));
    await take(`${step}.turn`, agent ? [] : [`${step}.health`], () => this.#sessions[step].begin(agent as Agent));
    await take(`${step}.session`, [...since('session'), `${step}.turn`], () =>
      this.#session(step, agent as Agent, start),
    );
    await (agent ? agent.stop('clean') : prepared.environment.endProcesses('kill'));

    const gatewayIsUp: RollbackCheck[] = driver?.running ? [] : [`${step}.health`];
    const threadNeeds: RollbackCheck[] = driver ? [...since('thread'), ...gatewayIsUp, `${step}.session`] : [];
    await take(`${step}.thread`, threadNeeds, () => this.#continueThread(step, driver));
    await driver?.stop('clean');

    // An agent that asks for a login may have lost it, which is the very thing to find out.
    const wantsLogin = this.#steps.verdicts.get(`${step}.turn`)?.gap === 'login';
    const turnWorks: RollbackCheck[] = wantsLogin ? [] : [`${step}.turn`];
    await take(`${step}.credentials`, [...since('credentials'), ...turnWorks], () =>
      this.login.use(context, ADVICE[step]),
    );
  }

  async #session(step: Step, agent: Agent, restart: () => Promise<Agent>): Promise<Verdict> {
    const { baseline, upgrade } = this.#sessions;
    if (step === 'baseline') return baseline.surviveRestart(agent, restart);
    const kept = await baseline.resume(agent, "the baseline's session", ADVICE[step]);
    if (step === 'upgrade' || !isPassing(kept) || !upgrade.begun) return kept;

    const resumed = await attempt(upgrade.resume(agent, "the candidate's session", ADVICE[step]));
    const newer = resumed.stopped ?? resumed.value;
    if (newer.result !== 'fail')
      return { ...newer, reason: `${kept.reason} ${newer.reason}`, proof: [...kept.proof, ...newer.proof] };
    // Everything from before the upgrade is back, which is what a rollback promises.
    return warn(
      `Going back loses the sessions that the candidate began. ${newer.reason}`,
      ADVICE[step],
      ...newer.proof,
    );
  }

  async #continueThread(step: Step, driver: GatewayDriver | undefined): Promise<Verdict> {
    if (!driver) return notApplicable('The image has no chat gateway.');
    if (!this.#thread) {
      this.#thread = await driver.converse();
      // An agent may save its session just after the response.
      await quietPeriod();
      await driver.stop('clean');
      await driver.start();
    }
    const next = await recall(driver, this.#thread);
    await quietPeriod();
    const findings = forgetting(this.#thread, next, 'The next message in the thread');
    if (findings.length > 0) return fromFindings(findings, ADVICE[step]);
    return pass('The next message in the thread was answered, and remembered the first.', ...next.proof);
  }
}

/** The agent is started whatever became of the gateway, so that a sick gateway hides nothing else. */
async function health(
  context: ScenarioContext,
  driver: GatewayDriver | undefined,
  startAgent: () => Promise<Agent>,
): Promise<Verdict> {
  const stock = async (): Promise<[string, Verdict['proof']]> => {
    const connected = await driver?.start();
    const checked = driver?.host.container
      ? await awaitHealthy(context, driver.host.container, () => driver.running, context.target.timeouts.grace)
      : await stockHealth(context, (await context.environment()) as PodEnvironment);
    const words = `${connected ? 'The gateway connected. ' : ''}${checked ? 'The healthcheck passed.' : 'No healthcheck was run.'}`;
    return [words, [connected, checked]];
  };
  const outcome = await attempt(stock());
  const { value: agent, stopped } = await attempt(startAgent());
  if (outcome.stopped) return outcome.stopped;
  if (stopped) return stopped;
  const [words, proof] = outcome.value;
  const hello = agent.connection.frames.find(({ from, kind }) => from === 'agent' && kind === 'response');
  return { result: 'pass', reason: `${words} The agent answered initialize.`, proof: [...proof, hello?.entry] };
}
