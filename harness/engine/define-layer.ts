// Vitest's config loads this file, so it imports nothing that starts a target.
import type { z } from 'zod';
import { UsageError } from '../base/errors.ts';
import { suggest } from '../base/suggest.ts';
import type { Target } from '../config/target.ts';
import { blockedBy, type CauseKey, causedBy, type Verdict, VerdictError } from '../evidence/verdict.ts';
import type { Check } from './check.ts';
import type { Layer, SettingsShape } from './layer.ts';
import type { AnyScenario, Scenario } from './scenario.ts';

/** One file of a layer: some scenarios, and the checks that read them. */
export interface Topic<Id extends string> {
  scenarios: AnyScenario[];
  checks: Record<Id, Check>;
}

/** A layer, with the functions that name its checks. They take no other ids, and can be destructured. */
export interface DefinedLayer<Id extends string, Shape extends SettingsShape> extends Layer<Id, Shape> {
  /** If the target hangs, dies or refuses outside any `step`, the check `owner` fails. */
  defineScenario<Observations>(
    name: string,
    owner: Id,
    run: Scenario<Observations>['run'],
    options?: Pick<Scenario, 'typicalSeconds'>,
  ): Scenario<Observations>;
  defineTopic<Own extends Id>(topic: Topic<Own>): Topic<Own>;
  /** Runs one step of a scenario. If the target fails in it, the check `owner` fails, with this cause. */
  step<T>(owner: Id, work: () => Promise<T>, cause?: CauseKey): Promise<T>;
  /** Throw it to end a scenario or a check with this verdict. A Fail is that of `owner`, or else of the step's. */
  stop(verdict: Verdict, owner?: Id): Error;
  /** Not verified, because that check failed. One cause is one failure, and what depends on it points at it. */
  blockedBy(check: Id): Verdict;
  /** The layer's section of the config for this target, with its defaults. */
  settingsOf(target: Target): z.output<z.ZodObject<Shape>>;
}

/** What `layers.<id>` may hold in `canary.config.ts`, as in `{ ... } satisfies LayerSettings<typeof mine>`. */
export type LayerSettings<Of extends Pick<Layer, 'settings'>> = Partial<
  z.input<z.ZodObject<ReturnType<NonNullable<Of['settings']>>>>
>;

export function defineLayer<Id extends string, Shape extends SettingsShape = Record<never, never>>(
  layer: Layer<Id, Shape>,
): DefinedLayer<Id, Shape> {
  const isOwn = (id: string | undefined): boolean => id !== undefined && Object.hasOwn(layer.checks, id);
  const own = (id: Id): Id => requireCheck(layer, id);

  async function step<T>(owner: Id, work: () => Promise<T>, cause?: CauseKey): Promise<T> {
    own(owner);
    try {
      return await work();
    } catch (error) {
      // The ACP client names checks of the acp layer. In another layer, nothing would report their failure.
      const isUnowned = error instanceof VerdictError && error.failed && !isOwn(error.owner);
      throw isUnowned ? new VerdictError(causedBy(cause, error.verdict), owner) : error;
    }
  }

  return {
    ...layer,
    defineScenario: (name, owner, run, options) => ({
      ...options,
      name,
      owner: own(owner),
      run: (context, record) => step(owner, () => run(context, record)),
    }),
    defineTopic: (topic) => topic,
    step,
    stop: (verdict, owner) => new VerdictError(verdict, owner === undefined ? undefined : own(owner)),
    blockedBy: (check) => blockedBy(own(check)),
    settingsOf: (target) => (target.layers?.[layer.id] ?? {}) as never,
  };
}

/** Types do this for TypeScript. In JavaScript, a failure that was given to a mistyped id would be reported by no check. */
export function requireCheck<Id extends string>({ id: name, checks }: Pick<Layer, 'id' | 'checks'>, id: Id): Id {
  if (Object.hasOwn(checks, id)) return id;
  throw new UsageError(`The ${name} layer has no check "${id}". ${suggest(String(id), Object.keys(checks))}`);
}
