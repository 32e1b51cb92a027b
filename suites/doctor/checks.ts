import type { DoctorResult, RuntimeReport } from '../../experimental/doctor.ts';
import { excerpt, inTrouble, lacking } from '../../experimental/layer.ts';
import { type Check, fail, observed, pass, type Verdict } from '../../layer.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { diagnosis } from './scenario.ts';

type Name = keyof RuntimeReport['checks'];

/** The doctor has judged already. This gives one of its five results as a verdict. */
function fromDoctor(name: Name, passed: (result: DoctorResult) => Verdict): Check {
  return async ({ observation }) => {
    const result = await observation(diagnosis, 'result');
    const { checks, findings, probeStatus } = result.report;
    const [first] = findings;
    const state = (check: Name): string =>
      check === 'launch' && probeStatus === 'UNSUPPORTED_VERSION' ? 'FAIL' : checks[check];
    if (state(name) === 'PASS') return passed(result);
    if (name === 'cleanup' && state(name) === 'FAIL') return failure(name, result);
    if (first?.code === 'HARNESS_ERROR') {
      return inTrouble(`${first.summary} ${diagnosticOf(result)}`, 'Fix that, and run again.');
    }
    if (state(name) === 'FAIL') return failure(name, result);
    const broken = (Object.keys(checks) as Name[]).find((check) => state(check) === 'FAIL');
    return broken ? blockedBy(`doctor.${broken}`) : lacking('model', first?.summary ?? '', first?.action ?? '');
  };
}

function diagnosticOf({ probe, task }: DoctorResult): string {
  return excerpt(probe.diagnostic ?? task?.diagnostic ?? '');
}

function failure(name: Name, result: DoctorResult): Verdict {
  const isCleanup = name === 'cleanup';
  const findings = result.report.findings.filter(({ category }) => (category === 'cleanup') === isCleanup);
  const text = findings.map(({ code, summary }) => `${code}: ${summary}`).join(' ');
  const advice = findings[0]?.action ?? '';
  if (isCleanup) return fail(text, advice, observed('left', excerpt(result.left.join('; '))));
  const said = result.task?.cause?.line ?? result.task?.lastWords;
  return fail(
    text,
    advice,
    observed('the run', diagnosticOf(result)),
    said ? observed('it said', excerpt(said)) : undefined,
  );
}

export const fiveChecks = defineTopic({
  scenarios: [diagnosis],
  checks: {
    'doctor.discovery': fromDoctor('discovery', ({ report, probe }) =>
      pass(`${report.displayName} was found.`, observed('program', probe.command.at(-1)?.split(/[\\/]/).at(-1) ?? '')),
    ),
    'doctor.launch': fromDoctor('launch', ({ probe }) =>
      pass('`--version` exited with code 0.', observed('version', probe.version ?? '')),
    ),
    'doctor.task': fromDoctor('task', ({ task }) =>
      pass('The task ended in time.', observed('exit code', `${task?.exitCode}`)),
    ),
    'doctor.evidence': fromDoctor('evidence', ({ task }) =>
      pass("The file holds this run's token.", observed('evidence', JSON.stringify(task?.evidence))),
    ),
    'doctor.cleanup': fromDoctor('cleanup', () =>
      pass('Nothing was left.', observed('after the cleanup', 'no process and no folder of the run')),
    ),
  },
});
