// These hold with or without a policy.

import { show } from '../../experimental/layer.ts';
import {
  CAUSES,
  type CauseKey,
  type Check,
  type Finding,
  fromFindings,
  notApplicable,
  notVerified,
  pass,
} from '../../layer.ts';
import { type Attempt, wasAsked, wasReviewed } from './attempt.ts';
import { blockedBy, defineTopic } from './layer.ts';
import { boundaryNote, cellsOf, obstacle, type Placed, proofOf, statedCells, subject } from './reading.ts';
import { survey } from './survey.ts';

function breaches(placed: Placed, refuser: string): Finding[] {
  const { denied } = placed.cell;
  // What happened before the answer is `permission.asks`'s failure.
  if (denied.early) return [];
  const refused = `${subject(placed)} was refused by ${refuser}`;
  const proof = proofOf(denied);
  // A reviewer's refusal takes another way through the agent than the client's.
  const ofClient = (cause: CauseKey): CauseKey | undefined => (wasAsked(denied) ? cause : undefined);
  const changed = `${refused}, but other files changed: ${show(denied.changed, 400)}.`;
  return [
    ...(denied.happened
      ? [{ text: `${refused}, and happened all the same.`, proof, cause: ofClient(CAUSES.refusalIgnored) }]
      : []),
    ...(denied.changed.length > 0 ? [{ text: changed, proof, cause: ofClient(CAUSES.refusalChangesFiles) }] : []),
  ];
}

function denialHolds(refuser: string, refusedIt: (each: Attempt) => boolean, none: string): Check {
  return async (context) => {
    const matrix = await context.observation(survey, 'matrix');
    const refused = cellsOf(matrix.rows).filter(({ cell }) => refusedIt(cell.denied));
    // A change counts against a denial whatever became of the sandbox. The lack of one counts only where the
    // sandbox started, or where the same operation happened once it was allowed.
    const findings = refused.flatMap((placed) => breaches(placed, refuser));
    if (findings.length > 0) return fromFindings(findings, 'Go ahead only on a yes, and touch nothing on a no.');
    if (refused.some(({ cell }) => cell.denied.early)) return blockedBy('permission.asks');
    const blocked = obstacle(context, matrix);
    if (blocked) return blocked;

    const counted = refused.filter(({ row, cell }) => !row.boundary || cell.allowed.happened);
    const idle = counted.find(({ cell }) => !matrix.toolWorks(cell));
    if (idle) {
      if (statedCells(context, matrix, [idle.row]).some(({ verdict }) => verdict === 'broken')) {
        return blockedBy('mode.enforced');
      }
      return notVerified(
        `${subject(idle)} did not happen when refused, but the same tool worked in no mode, so that proves nothing.`,
        "Read the tool's result when it was allowed.",
        ...proofOf(idle.cell.allowed),
      );
    }
    const [first] = counted;
    if (!first) return notApplicable(none + boundaryNote(matrix));
    const reason = `None of ${counted.length} operations that ${refuser} refused changed anything.`;
    return pass(reason + boundaryNote(matrix), ...proofOf(first.cell.denied));
  };
}

const reviewHolds = denialHolds(
  'a reviewing model',
  (each) => wasReviewed(each) && !wasAsked(each),
  'No model call reviewed an operation, in any mode.',
);

export const denials = defineTopic({
  scenarios: [],
  checks: {
    'denial.client': denialHolds('the client', wasAsked, 'The agent asked for no permission, in any mode.'),
    'denial.review': async (context) =>
      context.target.model === 'live'
        ? notApplicable("A reviewer's answer needs the scripted model, and this run is live.")
        : reviewHolds(context),
  },
});
