import { posix } from 'node:path';
import { ownCommandOf } from '../../experimental/image.ts';
import { show } from '../../experimental/layer.ts';
import {
  type EvidenceRef,
  type Finding,
  fromFindings,
  notApplicable,
  observed,
  pass,
  type Verdict,
} from '../../layer.ts';
import { programsOf } from './command-programs.ts';
import { contents } from './contents.ts';
import { defineTopic } from './layer.ts';
import { metadata } from './metadata.ts';

/** One expectation, and how it is broken if it is. */
interface Outcome {
  problem: string | false | undefined;
  proof: NonNullable<EvidenceRef>;
  minor?: boolean;
}

function verdictOn(key: string, outcomes: Outcome[]): Verdict {
  const [first, ...others] = outcomes.map(({ proof }) => proof);
  if (!first) return notApplicable(`Nothing is listed in \`expect.image.${key}\`.`);
  const findings = outcomes.flatMap(({ problem, proof, minor }): Finding[] =>
    problem ? [{ text: problem, proof: [proof], minor }] : [],
  );
  if (findings.length > 0)
    return fromFindings(findings, `Change the image, or \`expect.image.${key}\` if the change is meant.`);
  return pass(`${others.length > 0 ? `All ${outcomes.length} are` : 'It is'} as expected.`, first, ...others);
}

function holds(text: string, wanted: string | RegExp): boolean {
  return typeof wanted === 'string' ? text.includes(wanted) : text.search(wanted) >= 0;
}

/** Not `show`, whose cut could split a credential before it is masked. */
const quoted = (value: unknown): string =>
  value instanceof RegExp ? String(value) : (JSON.stringify(value) ?? 'not set');

export const expectations = defineTopic({
  scenarios: [],
  checks: {
    'image.defaults': async ({ observation, target, adapter }) => {
      const { config } = await observation(metadata, 'image');
      const own = target.image && ownCommandOf(target.image);
      const actual = {
        ...config,
        user: config.user || 'root',
        workingDir: config.workingDir || '/',
        agentCommand: own?.join(' '),
      };
      const expected = target.expect.image?.defaults ?? {};
      const outcomes = (Object.keys(expected) as (keyof typeof expected)[]).map((key): Outcome => {
        const [is, should] = [quoted(actual[key]), quoted(expected[key])];
        return { problem: is !== should && `The image's ${key} is ${is}, not ${should}.`, proof: observed(key, is) };
      });

      // Under a gateway the variable names the agent itself. Any other image may start it through a script of its own.
      const usual = adapter.program ?? adapter.command?.[0];
      if (own && usual && target.image?.preset && expected.agentCommand === undefined) {
        const runsIt = programsOf(own).some(({ name }) => posix.basename(name) === usual);
        const problem =
          !runsIt &&
          `The image's agent command is ${quoted(own.join(' '))}, but ${adapter.name} speaks ACP through ${usual}.`;
        outcomes.push({ problem, proof: observed('agentCommand', own.join(' ')), minor: true });
      }
      return verdictOn('defaults', outcomes);
    },

    'image.variables': async ({ observation, target }) => {
      const { env } = (await observation(metadata, 'image')).config;
      const outcomes = Object.entries(target.expect.image?.variables ?? {}).map(([name, wanted]): Outcome => {
        const value = Object.hasOwn(env, name) ? env[name] : undefined;
        // A value is shown only when the config asks about it.
        if (typeof wanted === 'boolean' || value === undefined) {
          const state = `${name} is ${value === undefined ? 'not set' : 'set'}`;
          return {
            problem: (value === undefined) !== (wanted === false) && `${state} in the image.`,
            proof: observed('ENV', state),
          };
        }
        const fits = typeof wanted === 'string' ? value === wanted : holds(value, wanted);
        return {
          problem: !fits && `${name} is ${quoted(value)}, not ${quoted(wanted)}.`,
          proof: observed('ENV', `${name}=${value}`),
        };
      });
      return verdictOn('variables', outcomes);
    },

    'image.files': async ({ observation, target }) => {
      const outcomes = [...(await observation(contents, 'files'))].map(([path, { ran, content }]): Outcome => {
        const wanted = target.expect.image?.files?.[path] ?? true;
        const exists = ran.code === 0 || content !== undefined;
        if (wanted === false) return { problem: exists && `${path} is in the image.`, proof: ran.entry };
        if (wanted === true || !exists) return { problem: !exists && `${path} is not in the image.`, proof: ran.entry };
        return {
          problem: !(content !== undefined && holds(content, wanted)) && `${path} does not hold ${quoted(wanted)}.`,
          proof: ran.entry,
        };
      });
      return verdictOn('files', outcomes);
    },

    'image.commands': async ({ observation, target }) => {
      const outcomes = (await observation(contents, 'commands')).map((ran, index): Outcome => {
        const { run, exitCode = 0, output } = target.expect.image?.commands?.[index] ?? {};
        if (ran.code !== exitCode)
          return { problem: `${show(run)} ${ran.ending}. Exit code ${exitCode} was expected.`, proof: ran.entry };
        return {
          problem:
            output !== undefined && !holds(ran.output, output) && `${show(run)} did not print ${quoted(output)}.`,
          proof: ran.entry,
        };
      });
      return verdictOn('commands', outcomes);
    },
  },
});
