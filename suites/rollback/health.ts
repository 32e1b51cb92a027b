import {
  type CommandResult,
  type ImageContainer,
  type PodEnvironment,
  resolvedImageOf,
  textOf,
} from '../../experimental/image.ts';
import { describeExit, duration, joinWords, QUIET_MS } from '../../experimental/layer.ts';
import { attempt, type Entry, type Exit, fail, pollUntil, type ScenarioContext, settlesWithin } from '../../layer.ts';
import { healthcheckCommand } from '../image/command-programs.ts';
import { NAME_THE_SIGN, startedUnconfigured } from '../image/unconfigured-start.ts';
import { stop } from './layer.ts';

const ADVICE = "Read its output, and compare the two images' HEALTHCHECK, CMD and USER.";

function healthcheckOf({ target }: ScenarioContext): string[] {
  return healthcheckCommand(resolvedImageOf(target).config.healthcheck);
}

/** Runs the image's HEALTHCHECK until it passes, as the engine would be too slow to. Undefined if there is none. */
export async function awaitHealthy(
  context: ScenarioContext,
  container: ImageContainer,
  isRunning: () => boolean,
  limitMs: number,
): Promise<Entry | undefined> {
  const command = healthcheckOf(context);
  if (command.length === 0) return undefined;
  let last: CommandResult | undefined;
  await pollUntil(async () => {
    last = await container.exec(command).catch(async (error: unknown) => {
      // The engine refuses a command in a container that has just stopped, and can be slow to report that it has.
      if (await pollUntil(async () => !isRunning(), limitMs)) return undefined;
      throw error;
    });
    if (last?.code === 0) return true;
    return pollUntil(async () => !isRunning(), QUIET_MS);
  }, limitMs);
  const outcome = last ? `${describeExit(last)}: ${last.stdout}${last.stderr}`.trim() : 'could not run';
  const entry = context.transcript.add('healthcheck', `${joinWords(command)} ${outcome}`);
  if (last?.code === 0) return entry;
  const text = isRunning()
    ? `The healthcheck did not pass within ${duration(limitMs)}.`
    : 'The container stopped before its healthcheck passed.';
  throw stop(fail(text, ADVICE, entry));
}

/** For an image with no gateway: its stock command, on the environment's home, for as long as its HEALTHCHECK takes. */
export async function stockHealth(context: ScenarioContext, environment: PodEnvironment): Promise<Entry | undefined> {
  if (healthcheckOf(context).length === 0) return undefined;
  const { target } = context;
  const container = await environment.createContainer({ env: target.env, openStdin: true });
  const { stdout, stderr, exited } = await container.start();
  const output = Promise.all([textOf(stdout), textOf(stderr)]).then((texts) => texts.join('').trim());
  let exit: Exit | undefined;
  void exited.then((how) => {
    exit = how;
  });
  try {
    const { value, stopped } = await attempt(awaitHealthy(context, container, () => !exit, target.timeouts.startup));
    if (!stopped) return value;
    if (!exit || !(await settlesWithin(output, target.timeouts.grace))) throw stop(stopped);
    const said = await output;
    const entry = context.transcript.add('stock start', said);
    if (startedUnconfigured(target, said)) return undefined;
    throw stop(fail(`The stock command ${describeExit(exit)} before its healthcheck passed.`, NAME_THE_SIGN, entry));
  } finally {
    await container.stop('clean', target.timeouts.grace);
  }
}
