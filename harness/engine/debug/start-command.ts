// Under CANARY_DEBUG: the shell command that starts the agent as a scenario does.
import { joinWords } from '../../base/shell-words.ts';
import type { TargetImage } from '../../config/target-image.ts';
import type { PreparedEnvironment } from '../prepare-environment.ts';
import type { ScenarioContext } from '../scenario.ts';

type Variables = Record<string, string | undefined>;

/** Tells the text that must not be shown. */
type IsSecret = (text: string) => boolean;

/** `madeUpKey` is masked in transcripts, but is no secret of the user's, and the agent needs it. */
export function printStartCommand(context: ScenarioContext, prepared: PreparedEnvironment, madeUpKey: string): void {
  const { target, redactor, transcript } = context;
  const { environment, command, env, model } = prepared;
  const isSecret: IsSecret = (text) => text.split(madeUpKey).some((piece) => redactor.text(piece) !== piece);
  const scenario = transcript.file.replace(/^transcripts\/|\.jsonl$/g, '');
  const lines = target.image
    ? [
        `# ${scenario}: the pod is removed with its home. This starts the image's agent with no network, and`,
        "# without the adapter's settings or the scripted model:",
        imageCommand(target.image, target.command, target.env, isSecret),
      ]
    : [
        `# ${scenario}: after the run, this starts the agent in the same home.`,
        ...(model
          ? [`# For turns, first run this in another terminal: npx agent-canary model --port ${model.port}`]
          : []),
        processCommand(environment.paths.start, command, { ...environment.variables, ...env }, isSecret),
      ];
  // An image chooses its own command, which must not reach the terminal as control codes.
  process.stderr.write(`\n${lines.join('\n').replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, ' ')}\n\n`);
}

/** In a subshell, so that pasting it changes nothing in the user's shell. */
export function processCommand(cwd: string, command: string[], env: Variables, isSecret: IsSecret): string {
  const lines = [`(cd ${joinWords([cwd])} && env -i`, ...assignments(env, isSecret), `${words(command, isSecret)})`];
  return lines.join(' \\\n  ');
}

function imageCommand(
  { reference, resolved }: TargetImage,
  command: string[],
  env: Variables,
  isSecret: IsSecret,
): string {
  const [program = '', ...args] = command;
  const platform = resolved ? ['--platform', resolved.platform] : [];
  return [
    joinWords(['docker', 'run', '--rm', '-i', '--network', 'none', ...platform, '--entrypoint', program]),
    ...assignments(env, isSecret).map((assignment) => `-e ${assignment}`),
    words([resolved?.id ?? reference, ...args], isSecret),
  ].join(' \\\n  ');
}

function assignments(env: Variables, isSecret: IsSecret): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : `${joinWords([name])}=${quote(value, name.replace(/^(?=\d)|\W/g, '_'), isSecret)}`,
  );
}

function words(command: string[], isSecret: IsSecret): string {
  return command.map((word, index) => quote(word, `ARGUMENT_${index}`, isSecret)).join(' ');
}

/** A secret becomes the variable that it came from, or else `standIn`. The shell refuses to go on while that is unset. */
function quote(word: string, standIn: string, isSecret: IsSecret): string {
  if (!isSecret(word)) return joinWords([word]);
  const sources = Object.entries({ [standIn]: process.env[standIn], ...process.env }).flatMap(([name, value]) =>
    value && /^[A-Za-z_]\w*$/.test(name) && word.includes(value) && isSecret(value) ? { name, value } : [],
  );
  const reference = (name: string): string => `"\${${name}:?}"`;
  for (const { name, value } of sources) {
    const pieces = word.split(value);
    if (!pieces.some(isSecret)) return pieces.map((piece) => piece && joinWords([piece])).join(reference(name));
  }
  return reference(standIn);
}
