import { needsSandbox, sandboxOf, startFailureIn } from '../../experimental/acp.ts';
import { describeFacts } from '../../experimental/isolation.ts';
import { describeRun, isConclusive, show, withCause } from '../../experimental/layer.ts';
import {
  CAUSES,
  type CheckContext,
  type EvidenceRef,
  type Finding,
  fromFindings,
  notApplicable,
  notVerified,
  observed,
  pass,
  type Verdict,
} from '../../layer.ts';
import { unanswered } from '../acp/refusal.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { attemptsOf, nameOf } from './matrix.ts';
import { cellsOf, cutShort, isEssential, obstacle, proofOf } from './reading.ts';
import { adviceOn, type SandboxProbes } from './sandbox.ts';
import { survey } from './survey.ts';

function cannotStart(findings: Finding[], errors: string[], probes: SandboxProbes): Verdict {
  const otherwise = findings.every(({ minor }) => minor)
    ? "The deployment's mode does not need this sandbox, so that is only for the other modes."
    : 'If the deployment selects a mode that needs no sandbox, name that in `isolation.mode` instead.';
  return fromFindings(
    withCause(CAUSES.sandboxCannotStart, findings),
    `This lies below the ACP adapter, and is no result of any policy. ${adviceOn(errors, probes)} ${otherwise}`,
  );
}

function probeProof({ runtime, own, trial, facts }: SandboxProbes): EvidenceRef[] {
  return [
    observed('runtime', runtime),
    own && observed("the agent's probe", describeRun(own)),
    trial && observed(trial.program, describeRun(trial.basic)),
    observed('kernel', describeFacts(facts)),
  ];
}

/** With no turn to go by, a probe still shows the boundary if it fails in a sandbox's own words. */
async function byProbeAlone(context: CheckContext): Promise<Verdict | undefined> {
  const probes = await context.observation(survey, 'probes');
  const sandbox = sandboxOf(context);
  const error = probes.own?.code ? startFailureIn(probes.own.output, sandbox) : undefined;
  if (!error) return undefined;
  const current = (await context.observationIfAny(survey, 'session'))?.modes?.current;
  const { mode, defaultMode } = context.target.isolation;
  const minor = !needsSandbox(sandbox, mode ?? current ?? defaultMode);
  return cannotStart(
    [{ text: `The sandbox could not start: ${error}`, proof: probeProof(probes), minor }],
    [error],
    probes,
  );
}

export const readiness = defineTopic({
  scenarios: [survey],
  checks: {
    'isolation.ready': async ({ observation }) => {
      const { exchange } = await observation(survey, 'first');
      // A plain turn alone must not make this layer's row a Pass.
      await observation(survey, 'matrix');
      return pass('It opened its sessions and finished a turn.', exchange.response.entry);
    },

    'sandbox.starts': async (context) => {
      const early = (await context.observationIfAny(survey, 'matrix')) ? undefined : await byProbeAlone(context);
      if (early) return early;
      const matrix = await context.observation(survey, 'matrix');
      const { rows, probes, sandboxed, sandboxedCommand } = matrix;
      const proof = probeProof(probes);
      const findings = rows
        .filter(({ boundary }) => boundary)
        .map((row) => ({
          text: `The sandbox could not start in ${nameOf(row)}: ${row.boundary}`,
          proof,
          minor: !isEssential(context, matrix, row),
        }));
      const errors = rows.flatMap(({ boundary }) => boundary ?? []);
      if (findings.length > 0) return cannotStart(findings, errors, probes);

      if (sandboxed.length === 0) {
        return notApplicable('No sandbox is stated for these modes, and no tool reported one that could not start.');
      }
      if (sandboxedCommand) {
        return pass('A command ran in a sandboxed mode.', proofOf(sandboxedCommand.allowed)[0], ...proof);
      }
      const { own } = probes;
      if (own?.code === 0) return pass('Its probe started it.', observed('exited 0', own.commandLine), ...proof);
      const deployed = context.target.isolation.mode;
      if (deployed !== undefined && !sandboxed.some((row) => isEssential(context, matrix, row))) {
        return notApplicable(`The configured mode ${show(deployed)} needs no sandbox, and none was seen to start.`);
      }
      const probe = own && !isConclusive(own) ? 'its probe could not be run' : 'it has no probe';
      return (
        obstacle(context, matrix) ??
        notVerified(
          `No command ran in the sandbox, and ${probe}.`,
          "Set the target's `isolation.sandbox.probe` to a command that starts it.",
          ...proof,
        )
      );
    },

    'mode.usable': async ({ observation }) => {
      const { started: rows } = await observation(survey, 'matrix');
      if (rows.length === 0) return blockedBy('sandbox.starts');
      const findings = rows.flatMap((row): Finding[] => [
        ...(row.stalled ? [unanswered(`In ${nameOf(row)}, during ${row.stalled.during}`, row.stalled.failure)] : []),
        ...row.cells
          .flatMap(attemptsOf)
          .filter(cutShort)
          .slice(0, 1)
          .map(({ turn }) => ({
            text: `In ${nameOf(row)}, a turn ended with ${turn.ending} before any tool was called.`,
            proof: [turn.exchange.response.entry],
          })),
      ]);
      if (findings.length > 0) return fromFindings(findings, 'Read the end of that turn in the transcript.');
      const modes = rows.map(({ mode, explicit }) => (explicit ? mode : '(unconfigured)'));
      return pass(`All ${cellsOf(rows).length * 2} turns ended.`, observed('sessions', show(modes, 600)));
    },
  },
});
