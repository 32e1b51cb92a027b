import { HarnessError } from '../../../base/errors.ts';
import { satisfiesPlatform } from '../../../base/image-reference.ts';
import { describeSecurity, type Engine, type ResolvedImage, type Security } from '../../../config/image.ts';
import { installEmulation } from '../../../runtime/docker/emulation.ts';
import type { RunScope } from '../../../runtime/docker/labels.ts';
import { describeExit } from '../../../runtime/output.ts';
import { PodRuntime } from '../../../runtime/pod/pod-runtime.ts';
import { runToEnd } from '../../../runtime/run-to-end.ts';
import type { TargetEnvironment } from '../../../runtime/runtime.ts';
import { diagnoseSandbox } from '../../isolation/diagnose-sandbox.ts';
import { TINY_EXIT_CODE, TINY_PLATFORMS, tinyProgram } from './tiny-program.ts';

const STEPS = ['engine', 'pod', 'emulation', 'sandbox'] as const;
const COMMAND_LIMIT_MS = 20_000;

export interface EngineStep {
  id: (typeof STEPS)[number];
  /** `warn` is for what only some runs need. */
  result: 'pass' | 'warn' | 'fail' | 'not-verified';
  text: string;
  fix?: string;
}

type Outcome = Omit<EngineStep, 'id'>;

export interface EngineQuestion {
  run: RunScope;
  findEngine(): Promise<Engine>;
  /** The pod's target, and its sidecar. */
  resolveImages(): Promise<{ image: ResolvedImage; sidecar: ResolvedImage }>;
  security: Security;
  /** The one that the user needs, if any is named. */
  platform: string | undefined;
}

/** Tries on the engine what a run will ask of it. After a step that the others need has failed, they are Not verified. */
export async function examineEngine(question: EngineQuestion): Promise<EngineStep[]> {
  const outcomes: Outcome[] = [];
  try {
    await takeSteps(question, (outcome) => outcomes.push(outcome));
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    // Only the pod's removal can fail after the last step.
    outcomes[outcomes.length < STEPS.length ? outcomes.length : STEPS.indexOf('pod')] = {
      result: 'fail',
      text: error.message,
    };
  }
  return STEPS.map((id, index) => ({
    id,
    ...(outcomes[index] ?? { result: 'not-verified', text: 'It was not tried.' }),
  }));
}

async function takeSteps(question: EngineQuestion, record: (outcome: Outcome) => void): Promise<void> {
  const { run, security } = question;
  const engine = await question.findEngine();
  record({ result: 'pass', text: `${engine.name} for ${engine.platform} answers at ${engine.address}.` });

  const { image, sidecar } = await question.resolveImages();
  const pod = await PodRuntime.start({ run, label: 'doctor', image, sidecar: sidecar.id, security, network: 'sealed' });
  try {
    const environment = await pod.open('doctor');
    await tryCommand(environment);
    record({ result: 'pass', text: `A pod of ${image.reference} runs commands, with ${describeSecurity(security)}.` });
    record(await tryEmulation(environment, engine, image, question.platform));
    const { starts, text, fix } = await diagnoseSandbox(environment, { pod: true });
    record({ result: starts === undefined ? 'not-verified' : starts ? 'pass' : 'warn', text, fix });
  } finally {
    await pod.close();
  }
}

/** It needs the pod's volume, the relay, and the sidecar's sight of the target's processes. */
async function tryCommand(environment: TargetEnvironment): Promise<void> {
  const { workspace } = environment.paths;
  const ran = await runToEnd(environment, ['/bin/sh', '-c', 'echo written >"$0/file"', workspace], {
    limitMs: COMMAND_LIMIT_MS,
  });
  if (String(await environment.files.read(`${workspace}/file`)) === 'written\n') return;
  throw new HarnessError(
    `A command in the pod could not write a file: it ${describeExit(ran)} (${String(ran.merged).trim()}). Check the security options, and the engine's disk.`,
  );
}

async function tryEmulation(
  environment: TargetEnvironment,
  engine: Engine,
  image: ResolvedImage,
  needed: string | undefined,
): Promise<Outcome> {
  const isNative = (platform: string): boolean => satisfiesPlatform(platform, engine.platform);
  if (!isNative(image.platform))
    return { result: 'pass', text: `It emulates ${image.platform}: the pod's image is for that.` };
  if (needed && isNative(needed)) return { result: 'pass', text: `It runs ${needed} without emulation.` };
  const platform = needed ?? TINY_PLATFORMS.find((each) => !isNative(each)) ?? '';
  const program = tinyProgram(platform);
  if (!program) {
    return {
      result: 'not-verified',
      text: `There is no test program for ${platform}.`,
      fix: 'Name an image for it in CANARY_IMAGE.',
    };
  }
  const path = `${environment.paths.workspace}/program`;
  await environment.files.write(path, program, { mode: 0o755 });
  const { code } = await runToEnd(environment, [path], { limitMs: COMMAND_LIMIT_MS });
  if (code === TINY_EXIT_CODE) return { result: 'pass', text: `It emulates ${platform}.` };
  const text = `It cannot run programs for ${platform}${needed ? '' : ', which only an image for that platform needs'}.`;
  return { result: needed ? 'fail' : 'warn', text, fix: installEmulation(engine) };
}
