import { Agent, BARE_CLIENT } from '../../acp/agent.ts';
import { messageOf } from '../../base/errors.ts';
import { evidenceOf } from '../../engine/check.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import { redactCheck } from '../../evidence/redact-records.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import { Transcript } from '../../evidence/transcript.ts';
import type { Verdict } from '../../evidence/verdict.ts';
import { Conversation } from '../../layers/rollback/continuity.ts';
import { Steps } from '../../layers/rollback/steps.ts';
import { clusterContext } from './cluster-context.ts';
import { Container } from './container.ts';
import { type DeployedTarget, deployedTarget, type Project } from './deployed-target.ts';
import type { Deployment, Snapshot } from './deployment.ts';
import type { Phase, RecordStore, RolloutCheck } from './record.ts';

export type CheckId = 'rollout' | 'agent' | 'connected' | 'turn' | 'session' | 'discord' | 'stable' | 'logs' | 'image';

/** What the steps of a post-merge canary work with. */
export interface Job {
  deployment: Deployment;
  store: RecordStore;
  /** One for all phases: a release can crash, and be quoted, before anything is learned from it. */
  redactor: Redactor;
  /** Asked for late, so that a broken config cannot keep a rollback from happening. */
  project(): Promise<Project>;
  /** For a rollout to finish. */
  timeoutMs: number;
  /** How long the pods must then stay up. */
  watchMs: number;
  say(line: string): void;
}

/** The agent and the gateway of a running pod, ready to be tried. */
export interface Subject extends DeployedTarget {
  context: ScenarioContext;
  /** That of the first pod, where the flow runs. */
  container: Container;
  /** Those of all the pods. */
  containers: Container[];
}

/** The checks of one image in the cluster, with one transcript. Each result is printed as it comes. */
export class RolloutVerifier {
  readonly checks: RolloutCheck[] = [];
  readonly redactor: Redactor;
  readonly transcript: Transcript;
  readonly #job: Job;
  readonly #steps = new Steps<CheckId>();
  #close = async (): Promise<string[]> => [];

  constructor(job: Job, phase: Phase) {
    this.#job = job;
    this.redactor = job.redactor;
    this.transcript = new Transcript(`transcripts/${phase}.jsonl`, this.redactor);
  }

  async take(id: CheckId, needs: CheckId[], work: () => Promise<Verdict>): Promise<void> {
    const verdict = await this.#steps.take(id, needs, work);
    const { result, reason, advice } = verdict;
    const check = redactCheck({ id, result, reason, advice, evidence: evidenceOf(verdict) }, this.redactor);
    const same =
      isGood(check) || verdict.blockedBy ? undefined : this.checks.find((each) => each.reason === check.reason);
    this.checks.push(check);
    this.#job.say(`  ${result.padEnd(16)}${id.padEnd(11)}${same ? `As for ${same.id}.` : check.reason}`);
    if (isGood(check) || verdict.blockedBy || same) return;
    for (const { label, text } of check.evidence.slice(0, 3)) this.#job.say(`${' '.repeat(29)}${label}: ${text}`);
    if (check.advice) this.#job.say(`${' '.repeat(29)}Next: ${check.advice}`);
  }

  async meet(now: Snapshot): Promise<Subject> {
    const { kubectl, address } = this.#job.deployment;
    const containers = now.pods.map(({ metadata }) => new Container(kubectl, metadata.name, address.container));
    const container = containers[0] as Container;
    const deployed = await deployedTarget(await this.#job.project(), container, now);
    const { context, close } = clusterContext(deployed, container, this);
    this.#close = close;
    return { ...deployed, context, container, containers };
  }

  /** The critical flow: a turn, and its session loaded by another process. */
  async converse(needs: CheckId[], subject: () => Subject): Promise<void> {
    const conversation = new Conversation();
    let agent: Agent;
    await this.take('turn', needs, async () => {
      agent = await Agent.start(subject().context, { client: BARE_CLIENT });
      return conversation.begin(agent);
    });
    await this.take('session', ['turn'], () => conversation.surviveRestart(agent, () => agent.restart('clean')));
  }

  /** Takes the second agent and its home out of the container. */
  async leave(): Promise<void> {
    for (const problem of await this.#close()) this.#warn(problem);
  }

  /** Never throws: what is decided from the checks must still be done. */
  async close(): Promise<RolloutCheck[]> {
    await this.leave();
    await this.transcript.save(this.#job.store.folder).catch((error: unknown) => this.#warn(messageOf(error)));
    return this.checks;
  }

  #warn(problem: string): void {
    this.#job.say(`warning: ${this.redactor.text(problem)}`);
  }
}

/** What is not verified is no reason to keep an image. */
export function isGood({ result }: RolloutCheck): boolean {
  return result !== 'fail' && result !== 'not-verified';
}
