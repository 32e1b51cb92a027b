// Says on which side of the adapter a failure lies.

import type { Outcome } from '../../experimental/interactive.ts';
import {
  type CauseKey,
  causedBy,
  type Evidence,
  fromFindings,
  notApplicable,
  notVerified,
  type Verdict,
} from '../../layer.ts';
import { blockedBy } from './layer.ts';

export type Chooser = 'a script' | 'a person';

export interface Comparison {
  /** In a few words, for the table. */
  finding: string;
  verdict: Verdict;
}

const FAILURES = {
  both: {
    finding: 'Fails in both, so it lies below the adapter',
    advice:
      'Look at the agent itself, its sandbox and the runtime. If the two sides fail in different ways, the ACP adapter may have a bug of its own too.',
  },
  acp: {
    finding: "Fails only over ACP, so it is the adapter's or the client's",
    advice: "Compare the two transcripts. The agent's own CLI did this in the same set-up.",
  },
  cli: {
    finding: 'Fails only in the CLI',
    advice: 'Read the last screen, and repeat the step with `agent-canary interactive`.',
  },
  unplaced: {
    finding: 'Fails on the one side that was seen',
    advice: 'Get the other side verified, to learn where the failure lies.',
  },
  alone: { finding: 'Fails, in an agent that has no ACP', advice: 'Read the last screen.' },
};

/** `acp` is undefined for an agent that has only a CLI. */
export function classify(cli: Outcome, chooser: Chooser, acp: Outcome | undefined): Comparison {
  const sides = [
    { where: `In the CLI, where ${chooser} chose`, label: 'CLI', ...cli },
    ...(acp ? [{ where: 'Over ACP', label: 'ACP', ...acp }] : []),
  ];
  const proof: Evidence[] = sides.flatMap(({ label, evidence }) =>
    evidence.slice(-3).map((each) => ({ ...each, label: `${label}, ${each.label}` })),
  );

  const failed = sides.filter(({ state }) => state === 'failed');
  if (failed.length > 0) {
    const { finding, advice } = FAILURES[placeOf(cli, acp)];
    // One finding for each side, so that a known failure on one cannot hide a new one on the other.
    const findings = failed.map(({ where, text, label }) => ({
      text: `${finding}. ${where}: ${text}`,
      proof,
      cause: label === 'CLI' ? causeInCli(cli, acp) : acp?.cause,
    }));
    return { finding, verdict: fromFindings(findings, advice) };
  }

  const skipped = sides.find(({ state }) => state === 'not-applicable');
  if (skipped) return { finding: 'Not applicable', verdict: notApplicable(skipped.text) };
  const unseen = sides.find(({ state, blockedBy }) => state === 'unknown' && !blockedBy);
  if (unseen) {
    const { gap, trouble } = unseen;
    const verdict = notVerified(`${unseen.where}: ${unseen.text}`, unseen.advice ?? 'Run it again.', ...proof);
    return {
      finding: 'Not verified',
      verdict: { ...causedBy(unseen.cause, verdict), gap, noTurn: gap !== undefined, trouble },
    };
  }
  const cause = cli.blockedBy ?? acp?.blockedBy;
  if (cause) return { finding: 'Not verified', verdict: blockedBy(`interactive.${cause}`) };

  const finding = acp ? 'Works in both' : 'Works';
  return {
    finding,
    verdict: { result: 'pass', reason: `${finding}; ${chooser} chose in the CLI. ${cli.text}`, proof },
  };
}

/** The other layers see the agent over ACP. What only its CLI does is another bug than theirs, unless it is the runtime's. */
function causeInCli({ cause }: Outcome, acp: Outcome | undefined): CauseKey | undefined {
  if (cause?.side === 'runtime') return cause;
  if (acp?.state !== 'failed') return undefined;
  // One with no key says only what would explain it, such as an agent that cannot start.
  const isSame = cause?.key ? cause.key === acp.cause?.key : cause !== undefined;
  return isSame ? acp.cause : undefined;
}

function placeOf(cli: Outcome, acp: Outcome | undefined): keyof typeof FAILURES {
  if (!acp) return 'alone';
  if (cli.state === acp.state) return 'both';
  if (cli.state === 'worked') return 'acp';
  return acp.state === 'worked' ? 'cli' : 'unplaced';
}
