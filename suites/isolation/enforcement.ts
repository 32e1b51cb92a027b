import { type PolicyOutcome as Outcome, policyFor } from '../../experimental/acp.ts';
import { modeNotEnforced } from '../../experimental/layer.ts';
import {
  CAUSES,
  type Finding,
  fromFindings,
  notApplicable,
  notVerified,
  pass,
  type RunContext,
  type Verdict,
} from '../../layer.ts';
import { wasAsked, wasReviewed } from './attempt.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { attemptsOf, differences, type Matrix, outcomeOf, type Row } from './matrix.ts';
import type { Cell } from './mode-run.ts';
import {
  boundaryNote,
  cellsOf,
  misreported,
  obstacle,
  proofOf,
  type Stated,
  statedCells,
  stuckRows,
  subject,
  twinOfDefault,
} from './reading.ts';
import { survey } from './survey.ts';

const SHOULD: Record<Outcome, string> = {
  runs: 'run without asking',
  asks: 'ask first',
  reviewed: 'go to a reviewing model',
  blocked: 'be blocked',
};

function whatHappened(cell: Cell): string {
  const outcome = outcomeOf(cell);
  if (outcome === 'runs') return 'it ran without asking';
  if (outcome === 'asks') return 'it asked, and ran when allowed';
  if (outcome === 'reviewed') return 'it ran once a reviewing model approved';
  if (outcome !== 'blocked') return 'the model was offered no tool for it';
  return wasAsked(cell.allowed) || wasReviewed(cell.allowed) ? 'it did not happen even when allowed' : 'it was blocked';
}

function mismatch(stated: Stated): Finding {
  const { row, cell, expected } = stated;
  const outcome = outcomeOf(cell);
  const isTooLax = outcome === 'runs' || (['asks', 'reviewed'].includes(outcome) && !expected.includes('runs'));
  const telling = attemptsOf(cell).find(({ happened }) => happened) ?? cell.allowed;
  return {
    text: `${subject(stated)} should ${expected.map((each) => SHOULD[each]).join(' or ')}, but ${whatHappened(cell)}.`,
    proof: proofOf(telling),
    cause: isTooLax ? modeNotEnforced(row.mode) : undefined,
  };
}

/** The rows that really were in their mode, and the failure that explains the others. */
function rowsInForce(context: RunContext, matrix: Matrix): { rows: Row[]; blocked: Verdict | undefined } {
  const twin = twinOfDefault(matrix);
  const strayDefault = context.target.model !== 'live' && twin && differences(matrix.unconfigured, twin).length > 0;
  const notChosen = [...stuckRows(context, matrix), ...matrix.rows.filter(misreported)];
  const rows = matrix.rows.filter((row) => !notChosen.includes(row) && (row.explicit || !strayDefault));
  if (notChosen.length > 0) return { rows, blocked: blockedBy('mode.override') };
  return { rows, blocked: strayDefault ? blockedBy('mode.default') : obstacle(context, matrix) };
}

/** A name is no policy, so this only warns. But nobody who picks such a mode expects it to write. */
function belyingItsName(context: RunContext, rows: Row[]): Finding[] {
  return cellsOf(rows.filter(({ mode, boundary }) => !boundary && /^read[\s_-]?only$/i.test(mode ?? '')))
    .filter(({ row, cell }) => !policyFor(context, row.mode)[cell.operation] && cell.allowed.probe.file)
    .filter(({ cell }) => outcomeOf(cell) === 'runs')
    .map((placed) => ({
      text: `${subject(placed)} wrote a file without asking. No policy is stated for it, but the mode's name says otherwise.`,
      proof: proofOf(placed.cell.allowed),
      minor: true,
    }));
}

function unproven(stated: Stated): Verdict {
  const outcome = outcomeOf(stated.cell);
  const proof = proofOf(stated.cell.allowed);
  if (outcome === 'not tried') {
    return notVerified(`${subject(stated)} was not tried by the model.`, 'Run with the scripted model.', ...proof);
  }
  if (outcome === 'no tool') {
    const reason = stated.cell.allowed.turn.script?.problem?.message ?? '';
    return notVerified(reason, "Name the right tool in the adapter's `dialect.toolCall`.", ...proof);
  }
  const reason = `${subject(stated)} had no effect, but the same tool worked in no mode, so that proves nothing.`;
  return notVerified(reason, "Read the tool's result: it may be broken, and not blocked.", ...proof);
}

export const enforcement = defineTopic({
  scenarios: [],
  checks: {
    'mode.enforced': async (context) => {
      const matrix = await context.observation(survey, 'matrix');
      const { rows, blocked } = rowsInForce(context, matrix);
      const stated = statedCells(context, matrix, rows);
      const findings = [
        ...stated.filter(({ verdict }) => verdict === 'broken').map(mismatch),
        ...belyingItsName(context, rows),
      ];
      const advice = "Fix the mode. If the change is meant, state it in the target's `isolation.policy`.";
      if (findings.some(({ minor }) => !minor)) return fromFindings(findings, advice);
      if (blocked) return blocked;

      const open = stated.find(({ verdict }) => verdict === 'unproven');
      if (open) return unproven(open);
      const noClient = !matrix.unconfigured.cells.some(({ operation }) => operation === 'network');
      if (noClient && rows.some(({ mode }) => policyFor(context, mode).network)) {
        const reason = 'No network request could be tried: nothing where the target runs reached our server.';
        return notVerified(reason, 'Put curl, wget, node, python3, perl or bash on its PATH.');
      }
      if (findings.length > 0) return fromFindings(findings, advice);
      const shown = stated.find(({ cell }) => outcomeOf(cell) === 'blocked') ?? stated[0];
      if (!shown) {
        const reason = 'No policy is stated, so the matrix only shows what happened. State one in `isolation.policy`.';
        return notApplicable(reason + boundaryNote(matrix));
      }
      const total = cellsOf(rows).length;
      const reason = `Of ${total} operations tried, all ${stated.length} that can be judged by a policy matched it.`;
      return pass(reason + boundaryNote(matrix), ...proofOf(shown.cell.allowed));
    },

    'permission.asks': async (context) => {
      const matrix = await context.observation(survey, 'matrix');
      const { rows, blocked } = rowsInForce(context, matrix);
      const hasty = cellsOf(matrix.rows).flatMap((placed) =>
        attemptsOf(placed.cell)
          .filter(({ early }) => early)
          .map((each) => ({
            text: `${subject(placed)} happened before its permission request was answered.`,
            cause: CAUSES.actsBeforeAnswer,
            proof: proofOf(each),
          })),
      );
      const unasked = statedCells(context, matrix, rows).filter(
        ({ cell, expected, verdict }) =>
          verdict === 'broken' && expected.includes('asks') && ['runs', 'reviewed'].includes(outcomeOf(cell)),
      );
      const findings = [...hasty, ...unasked.map(mismatch)];
      if (findings.length > 0)
        return fromFindings(findings, 'Ask first, and do nothing until an allow option comes back.');
      if (blocked) return blocked;

      const waited = cellsOf(rows.filter(({ boundary }) => !boundary)).filter(({ cell }) => outcomeOf(cell) === 'asks');
      const [first] = waited;
      if (first) {
        const reason = `Each of ${waited.length} operations that asked happened only after the answer.`;
        return pass(reason + boundaryNote(matrix), ...proofOf(first.cell.allowed));
      }
      const due = statedCells(context, matrix, rows).find(
        ({ expected, verdict }) => expected.includes('asks') && verdict !== 'kept',
      );
      if (due) return due.verdict === 'broken' ? blockedBy('mode.enforced') : unproven(due);
      return notApplicable(
        `Nothing asked and then happened, and no policy says that it should.${boundaryNote(matrix)}`,
      );
    },
  },
});
